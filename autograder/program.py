"""A submission, cut into top-level statements that can be run one by one."""

from collections.abc import Collection, Iterable, Sequence

from msgspec import Struct

from autograder.spec import Exercise


class Statement(Struct, frozen=True, array_like=True):
    file: str
    line: int
    binds: tuple[str, ...]
    changes: tuple[str, ...]  # names whose objects it alters, as `TABLE[0] = 1` does
    reads: tuple[str, ...]
    code: bytes | None  # marshalled; None if it has a syntax error
    error: str = ""
    always: bool = False  # any code may depend on it, as on a star import


class Program(Struct, frozen=True):
    name: str
    statements: tuple[Statement, ...]
    helpers: dict[str, tuple[Statement, ...]]  # the other files, by module name
    stubs: dict[str, Statement]  # the classes as handed out, from which stand-ins are made
    sources: dict[str, str]
    blank: frozenset[str]  # exercises with no answer
    left_raise: frozenset[str]  # exercises answered below the stub's `raise`

    def prerequisites(self, exercise: Exercise, among: Sequence[str]) -> list[str]:
        """Those of the earlier exercises `among` that this answer, or the reference's, uses."""
        indices = needed(self.statements, [exercise.name]) if among else []
        used = {name for index in indices for name in self.statements[index].binds}
        return [name for name in among if name in used or name in exercise.needs]

    def quote(self, file: str, line: int) -> str | None:
        """That line of the submission, if there is one."""
        lines = self.sources.get(file, "").split("\n")
        return lines[line - 1].strip() if file in self.sources and 0 < line <= len(lines) else None


def needed(
    statements: Sequence[Statement], roots: Iterable[str], without: Collection[str] = ()
) -> list[int]:
    """The indices, in order, of the statements that `roots` depend on.

    The names in `without` are provided in some other way.
    """
    providers: dict[str, list[int]] = {}
    for index, statement in enumerate(statements):
        for name in statement.binds + statement.changes:
            providers.setdefault(name, []).append(index)
    found = {index for index, statement in enumerate(statements) if statement.always}
    wanted = [*roots, *(name for index in found for name in statements[index].reads)]
    while wanted:
        name = wanted.pop()
        if name not in without:
            for index in providers.pop(name, ()):
                if index not in found:
                    found.add(index)
                    wanted += statements[index].reads
    return sorted(found)


def place(file: str, line: int) -> str:
    """`transformer.py, line 3`, or `transformer.ipynb, cell 2, line 3`."""
    return f"{file.removeprefix('<').removesuffix('>')}, line {line}"
