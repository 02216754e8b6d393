"""One file as a list of top-level statements, each with the names that it touches."""

import __future__

import ast
import marshal
import warnings
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace

from autograder.intake.cells import Cell
from autograder.intake.names import DEFINITIONS, FUNCTIONS, altered, called, names_in, run_now
from autograder.intake.parse import PARSE_ERRORS, Broken, Parsed, broken, parse_cell
from autograder.program import Statement


@dataclass(frozen=True, eq=False)
class Step:
    file: str
    line: int
    node: ast.stmt | None  # None after a syntax error
    text: str = ""
    binds: tuple[str, ...] = ()
    changes: tuple[str, ...] = ()
    reads: tuple[str, ...] = ()
    defines: tuple[str, ...] = ()  # those of `binds` that are functions or classes
    error: str = ""
    always: bool = False
    guarded: bool = False  # it stands under `if __name__ == "__main__"`

    def statement(self, code: bytes | None = None) -> Statement:
        return Statement(
            self.file,
            self.line,
            self.binds,
            self.changes,
            self.reads,
            code,
            self.error,
            self.always,
        )

    def compiled(self) -> Statement:
        if self.node is None:
            return self.statement()
        try:
            with warnings.catch_warnings(action="ignore"):
                # Annotations are never evaluated, so a type that was not imported costs nothing.
                flags = __future__.annotations.compiler_flag
                module = ast.Module([self.node], [])
                return self.statement(
                    marshal.dumps(compile(module, self.file, "exec", flags, True))
                )
        except PARSE_ERRORS as error:
            line = getattr(error, "lineno", None) or self.line
            return _broken_step(broken(self.file, line, error, self.binds)).statement()


def read_script(
    cells: list[Cell], graded: Collection[str], own_modules: Collection[str] = ()
) -> list[Step]:
    steps = [step for cell in cells for item in parse_cell(cell) for step in _steps(item)]
    return _with_changes(steps, graded, own_modules)


def import_step(file: str, line: int, module: str | None, alias: ast.alias) -> Step:
    """`import alias` or `from module import alias`, alone, so that it can fail alone."""
    alias = ast.alias(alias.name, alias.asname)
    node = ast.ImportFrom(module, [alias], 0) if module else ast.Import([alias])
    node.lineno = node.end_lineno = line
    ast.fix_missing_locations(node)
    return Step(file, line, node, binds=() if alias.name == "*" else (_bound_by(alias),))


def _bound_by(alias: ast.alias) -> str:
    return alias.asname or alias.name.partition(".")[0]


def _steps(item: Parsed | Broken) -> Iterator[Step]:
    if isinstance(item, Broken):
        yield _broken_step(item)
        return
    file, node = item.file, item.node
    match node:
        case ast.ImportFrom(module="__future__") | ast.Expr(value=ast.Constant()):
            pass
        case ast.Import() | ast.ImportFrom():
            for alias in node.names:
                yield import_step(file, node.lineno, getattr(node, "module", None), alias)
        case ast.If(test=ast.Compare(left=ast.Name(id="__name__"), ops=[ast.Eq()])):
            for inner in node.body:
                for step in _steps(Parsed(file, inner, ast.unparse(inner))):
                    yield replace(step, guarded=True)
        case _:
            yield _step(item)


def _step(item: Parsed) -> Step:
    node = item.node
    nodes = [node] if isinstance(node, DEFINITIONS) else list(run_now(node))
    defines = tuple(inner.name for inner in nodes if isinstance(inner, DEFINITIONS))
    try:
        with warnings.catch_warnings(action="ignore"):
            names = names_in(item.text)
    except PARSE_ERRORS as error:
        line = node.lineno + (getattr(error, "lineno", None) or 1) - 1
        return _broken_step(broken(item.file, line, error, defines))
    # Recursive answers lean on this call without naming anything that it binds.
    always = isinstance(node, ast.Expr) and "setrecursionlimit(" in item.text
    binds, reads = tuple(sorted(names.binds)), tuple(sorted(names.reads))
    return Step(item.file, node.lineno, node, item.text, binds, (), reads, defines, always=always)


def _broken_step(item: Broken) -> Step:
    binds = item.defines + item.assigns
    return Step(item.file, item.line, None, binds=binds, defines=item.defines, error=item.message)


def _libraries(running: dict[Step, list[ast.AST]], own_modules: Collection[str]) -> set[str]:
    """The names that only ever stand for a library, or for something imported from one."""
    imported: set[str] = set()
    others: set[str] = set()
    for step, nodes in running.items():
        here = {
            _bound_by(alias)
            for node in nodes
            if isinstance(node, ast.Import | ast.ImportFrom)
            for alias in node.names
            if (getattr(node, "module", None) or alias.name).partition(".")[0] not in own_modules
        }
        imported |= here
        others |= set(step.binds) - here
    return imported - others


def _with_changes(
    steps: list[Step], graded: Collection[str], own_modules: Collection[str]
) -> list[Step]:
    """Fill in what each statement alters, itself or through a helper function that it calls."""
    helpers = {
        step.node.name: step
        for step in steps
        if isinstance(step.node, FUNCTIONS) and step.node.name not in graded
    }
    effects: dict[str, tuple[set[str], set[int]]] = {}
    running = {step: list(run_now(step.node)) if step.node else [] for step in steps}
    libraries = _libraries(running, own_modules)
    result = []
    for step, nodes in running.items():
        changes = altered(nodes)
        for name, arguments in called(nodes):
            if name in helpers:
                if name not in effects:
                    effects[name] = _effects(helpers[name])
                names, positions = effects[name]
                changes |= names
                changes |= {
                    argument.id
                    for position, argument in enumerate(arguments)
                    if position in positions and isinstance(argument, ast.Name)
                }
        # `nn.utils.clip_grad_norm_(...)` leaves `nn` as it was. A library that really is patched
        # would be patched for the checks too, and no answer needs that.
        changes -= libraries
        result.append(replace(step, changes=tuple(sorted(changes))) if changes else step)
    return result


def _effects(helper: Step) -> tuple[set[str], set[int]]:
    """The globals that a call of this function changes, and the positions of such arguments."""
    assert isinstance(helper.node, FUNCTIONS)
    names = names_in(helper.text)
    roots = altered(list(ast.walk(helper.node)))
    positions = {i for i, parameter in enumerate(helper.node.args.args) if parameter.arg in roots}
    return (roots & names.reads) | names.assigns, positions
