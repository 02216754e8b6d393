"""Tell an answer from a stub."""

import ast
from functools import lru_cache

from autograder.loading.cells import Cell
from autograder.loading.statements import DEFINITIONS, FUNCTIONS, Statement, read_statements
from autograder.spec import Exercise

HANDOUT = "<the handout>"


@lru_cache(maxsize=32)
def handout_statements(stub: str) -> tuple[Statement, ...]:
    return tuple(read_statements([Cell(HANDOUT, stub)]))


def is_blank(statement: Statement, exercise: Exercise, stub: str) -> bool:
    """Whether this statement defines the exercise and adds nothing to the stub."""
    node = statement.node
    if not isinstance(node, DEFINITIONS) or node.name != exercise.name:
        return False
    functions = [node] if isinstance(node, FUNCTIONS) else _methods(node, exercise)
    if functions and all(all(map(_is_filler, function.body)) for function in functions):
        return True
    if "NotImplementedError" not in statement.text:
        return False
    given = next(s.node for s in handout_statements(stub) if exercise.name in s.defines)
    return given is not None and essence(node) == essence(given)


def has_code_after_raise(statement: Statement) -> bool:
    if statement.node is None or "NotImplementedError" not in statement.text:
        return False
    functions = (node for node in ast.walk(statement.node) if isinstance(node, FUNCTIONS))
    return any(_is_stub_raise(line) for function in functions for line in function.body[:-1])


def essence(node: ast.AST) -> list[object]:
    """Code without its layout, comments and docstrings, for comparing two copies."""
    parts = list(ast.walk(node))
    docstrings = {id(part.value) for part in parts if isinstance(part, ast.Expr)}
    return [
        (type(part), [v for _, v in ast.iter_fields(part) if isinstance(v, str | int | float)])
        for part in parts
        if not isinstance(part, ast.Expr)
        and not (isinstance(part, ast.Constant) and id(part) in docstrings)
    ]


def _methods(
    node: ast.ClassDef, exercise: Exercise
) -> list[ast.FunctionDef | ast.AsyncFunctionDef]:
    return [f for f in node.body if isinstance(f, FUNCTIONS) and f.name in exercise.methods]


def _is_filler(node: ast.stmt) -> bool:
    match node:
        case ast.Pass() | ast.Expr(value=ast.Constant()):
            return True
        case ast.Return(value=None | ast.Constant(value=None)):
            return True
    return _is_stub_raise(node)


def _is_stub_raise(node: ast.stmt) -> bool:
    match node:
        case ast.Raise(exc=ast.Name(id=name) | ast.Call(func=ast.Name(id=name))):
            return name == "NotImplementedError"
    return False
