"""Which global names a top-level statement binds, alters and reads."""

import ast
import symtable
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
DEFINITIONS = (*FUNCTIONS, ast.ClassDef)
MUTATORS = frozenset(
    {"add", "append", "clear", "discard", "extend", "fill", "insert", "pop"}
    | {"register", "remove", "reverse", "setdefault", "sort", "update"}
)


@dataclass(frozen=True)
class Names:
    binds: frozenset[str]
    reads: frozenset[str]  # now, or later when a function that it defines is called
    assigns: frozenset[str]  # later, under a `global` declaration


@lru_cache(maxsize=1024)
def names_in(text: str) -> Names:
    top = symtable.symtable(text, "<statement>", "exec")
    binds: set[str] = set()
    reads: set[str] = set()
    assigns: set[str] = set()
    for symbol in top.get_symbols():
        if symbol.is_assigned() or symbol.is_imported():
            binds.add(symbol.get_name())
        if symbol.is_referenced():
            reads.add(symbol.get_name())
    scopes = top.get_children()
    while scopes:
        scope = scopes.pop()
        scopes += scope.get_children()
        for symbol in scope.get_symbols():
            if symbol.is_global():
                reads.add(symbol.get_name())
                if symbol.is_declared_global() and symbol.is_assigned():
                    assigns.add(symbol.get_name())
    return Names(frozenset(binds), frozenset(reads), frozenset(assigns))


def run_now(node: ast.AST) -> Iterator[ast.AST]:
    """The nodes that run with the statement itself: not the bodies of what it defines."""
    pending = [node]
    while pending:
        current = pending.pop()
        yield current
        if isinstance(current, DEFINITIONS):
            pending += (ast.Call(decorator, [], []) for decorator in current.decorator_list)
        elif not isinstance(current, ast.Lambda):
            pending += ast.iter_child_nodes(current)


def altered(nodes: list[ast.AST]) -> set[str]:
    """The names whose objects these nodes change in place."""
    targets: list[ast.expr] = []
    for node in nodes:
        match node:
            case ast.Attribute(ctx=ast.Store()) | ast.Subscript(ctx=ast.Store()):
                targets.append(node)
            case ast.Call(func=ast.Name(id="setattr"), args=[target, *_]):
                targets.append(target)
            case ast.Call(func=ast.Attribute(value=target, attr=method)):
                if method in MUTATORS or (method.endswith("_") and not method.endswith("__")):
                    targets.append(target)
    roots = set()
    for target in targets:
        while isinstance(target, ast.Attribute | ast.Subscript):
            target = target.value
        if isinstance(target, ast.Name):
            roots.add(target.id)
    return roots


def called(nodes: list[ast.AST]) -> list[tuple[str, list[ast.expr]]]:
    """The plain names that these nodes call, each with its positional arguments."""
    return [
        (node.func.id, node.args)
        for node in nodes
        if isinstance(node, ast.Call) and isinstance(node.func, ast.Name)
    ]
