"""What `verify` prints for an assignment."""

from collections.abc import Sequence

from rich import box
from rich.console import Console
from rich.table import Table

from autograder.authoring.mutants import Mutant
from autograder.authoring.mutate import Mutation
from autograder.authoring.verify import Soundness
from autograder.engine.grader import Grader
from autograder.mistakes import Edit
from autograder.reports.terminal import plain

HEADERS = ("tests", "mis-\ntakes", "least\nerror", "vari-\nants", "most\nerror")


def show_soundness(
    grader: Grader, findings: dict[str | None, Soundness], mutation: Mutation | None, seeds: int
) -> bool:
    """Print the table and the faults, and return whether there are none."""
    console = Console()
    console.print(plain(grader.spec.name, "bold"))
    console.print(_table(grader, findings, mutation))
    console.print(plain(f"Errors are in units of the tolerance, over {seeds} seeds."))
    faults = [
        f"{name}: " * bool(name) + fault + f" [seed: {seed}]" * bool(seed)
        for name, found in findings.items()
        for fault, seed in found.faults.items()
    ]
    if mutation and mutation.total:
        faults += mutation.faults
        caught, excused = len(mutation.caught), len(mutation.equivalent)
        rate = f"{caught} of {mutation.total} mutants caught ({caught / mutation.total:.1%})"
        console.print(plain(f"{rate}, {excused} listed as equivalent."))
    for fault in faults:
        console.print(plain("FAULT ", "red") + plain(fault), soft_wrap=True)
    verdict = f"not sound ({len(faults)})" if faults else "sound"
    console.print(plain(f"{grader.spec.name}: {verdict}.\n", "bold"))
    return not faults


def _table(
    grader: Grader, findings: dict[str | None, Soundness], mutation: Mutation | None
) -> Table:
    assignment = grader.key.assignment
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    table.add_column("exercise", no_wrap=True)
    for header in (*HEADERS, *(["mutants\ncaught"] if mutation else []), ""):
        table.add_column(header, justify="right")
    for name, tests in grader.suite.tests.items():
        found = findings[name]
        mistakes = _count(assignment.mistakes, name)
        least = f"{found.narrowest_mistake:.0f}" if found.narrowest_mistake < 1e5 else ">1e5"
        row = [name, len(tests), mistakes, least if mistakes else ""]
        row += [_count(assignment.variants, name), f"{found.closest_variant:.3f}"]
        survivors = _count(mutation.survivors, name) if mutation else 0
        if mutation:
            caught = _count(mutation.caught, name)
            row.append(f"{caught}/{caught + _count(mutation.equivalent, name) + survivors}")
        mark = plain("FAULT", "red") if found.faults or survivors else plain("ok", "green")
        table.add_row(*map(str, row), mark)
    return table


def _count(changes: Sequence[Edit | Mutant], exercise: str) -> int:
    return sum(change.exercise == exercise for change in changes)
