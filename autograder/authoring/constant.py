"""An answer that has the right shape and nothing else."""

import ast
import inspect
from typing import Any

from autograder.course.source import Definition


def flattened(function: Any) -> Any:
    """`function`, with every number that it returns replaced by 1. Runs beside the solution."""

    def flat(value: Any, depth: int = 0) -> Any:
        if isinstance(value, bool):
            return True
        if isinstance(value, str | bytes):
            return value[:0]
        if hasattr(value, "shape") and hasattr(value, "dtype"):
            return (value != value) * value + 1 if "bool" not in str(value.dtype) else value | True
        if isinstance(value, int | float):
            return type(value)(1)
        if isinstance(value, dict):
            return {key: flat(item, depth) for key, item in value.items()}
        if isinstance(value, list | tuple | set):
            kind = next(kind for kind in (list, tuple, set) if isinstance(value, kind))
            return kind(flat(item, depth) for item in value)
        if callable(value) and not hasattr(value, "forward"):
            return flattened(value)
        if hasattr(value, "__dict__") and not depth:
            vars(value).update({name: flat(item, 1) for name, item in vars(value).items()})
        return value

    return lambda *args, **kwargs: flat(function(*args, **kwargs))


def constant_answer(definition: Definition) -> str:
    """The definition, made to return constants or, if it returns nothing, to do nothing."""
    node = ast.parse(definition.solved).body[0]
    functions = [
        f for f in getattr(node, "body", []) if getattr(f, "name", None) in definition.methods
    ]
    for function in functions or [node]:
        assert isinstance(function, ast.FunctionDef)
        if any(isinstance(part, ast.Return) and part.value for part in ast.walk(function)):
            function.decorator_list.append(ast.Name(flattened.__name__))
        else:
            function.body = [ast.Return(ast.Constant(0))]
    return f"{inspect.getsource(flattened)}\n\n{ast.unparse(node)}"
