"""Commands for whoever writes a course."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import click

from autograder.cli.course import chosen_course, course_option, device_option, jobs_option

if TYPE_CHECKING:
    from autograder.authoring.mutate import Mutation
    from autograder.authoring.verify import Findings
    from autograder.grading.grader import Grader

assignments_argument = click.argument("assignments", metavar="[ASSIGNMENT]...", nargs=-1)


@click.command()
@assignments_argument
@course_option
def build(assignments: tuple[str, ...]) -> None:
    """Generate the students' files and the solution notebooks."""
    from autograder.authoring.build import build as build_one

    for grader in _graders(assignments, "cpu"):
        written = ", ".join(path.name for path in build_one(grader))
        click.echo(f"{grader.spec.name}: {f'wrote {written}' if written else 'up to date'}")


@click.command()
@assignments_argument
@click.option(
    "--mutate", is_flag=True, help="Also run the tests on every small change of the solution."
)
@click.option(
    "--seeds",
    type=click.IntRange(min=1),
    default=2,
    show_default=True,
    help="How many sets of hidden inputs to try.",
)
@jobs_option
@device_option
@course_option
def verify(
    assignments: tuple[str, ...], mutate: bool, seeds: int, jobs: int | None, device: str
) -> None:
    """Prove that the tests accept right code, and catch and name wrong code."""
    from autograder.authoring import mutate as mutating
    from autograder.authoring import verify as verifying
    from autograder.grading.pool import cores

    sound = True
    for grader in _graders(assignments, device):
        findings = verifying.verify(grader, seeds, jobs or cores())
        mutation = mutating.mutate(grader, jobs or cores()) if mutate else None
        sound &= _show(grader, findings, mutation, seeds)
    raise SystemExit(0 if sound else 1)


def _graders(names: tuple[str, ...], device: str) -> Iterator["Grader"]:
    from contextlib import ExitStack

    from autograder.grading.batch import open_grader, sandbox_for

    with ExitStack() as stack:
        sandboxes = {}  # assignments with the same libraries share a fork server
        for assignment in chosen_course().assignments(names):
            libraries = assignment.spec.libraries
            if libraries not in sandboxes:
                sandboxes[libraries] = stack.enter_context(sandbox_for(assignment, None, device))
            with open_grader(assignment, sandboxes[libraries], "verify 1", device) as grader:
                yield grader


def _show(
    grader: "Grader",
    findings: "dict[str | None, Findings]",
    mutation: "Mutation | None",
    seeds: int,
) -> bool:
    import math

    from rich import box
    from rich.console import Console
    from rich.table import Table

    from autograder.reports.terminal import plain

    assignment = grader.job.assignment
    table = Table(
        "exercise",
        box=box.SIMPLE_HEAD,
        pad_edge=False,
        collapse_padding=True,
        title=plain(assignment.name, "bold"),
        title_justify="left",
    )
    table.columns[0].no_wrap = True
    for header in (
        "tests",
        "mis-\ntakes",
        "least\nerror",
        "vari-\nants",
        "most\nerror",
        *(["mutants\ncaught"] if mutation else []),
        "",
    ):
        table.add_column(header, justify="right")
    table.caption, table.caption_justify = (
        f"Errors are in units of the tolerance, over {seeds} seeds.",
        "left",
    )
    for name, tests in grader.suite.tests.items():
        found = findings[name]
        mistakes, variants = (
            sum(e.exercise == name for e in edits)
            for edits in (assignment.mistakes, assignment.variants)
        )
        least = f"{found.narrowest_mistake:.0f}" if found.narrowest_mistake < 1e5 else ">1e5"
        row = [
            name,
            len(tests),
            mistakes,
            least if mistakes else "",
            variants,
            f"{found.closest_variant:.3f}",
        ]
        faulty = bool(found.faults)
        if mutation:
            caught, excused, alive = (
                sum(m.exercise == name for m in group)
                for group in (mutation.caught, mutation.equivalent, mutation.survivors)
            )
            row.append(f"{caught}/{caught + excused + alive}")
            faulty |= alive > 0
        table.add_row(*map(str, row), plain("FAULT", "red") if faulty else plain("ok", "green"))
    console = Console()
    console.print(table)
    # The same fault on many seeds is shown once.
    faults = {
        (name, fault.partition(" [seed: ")[0]): fault
        for name, found in findings.items()
        for fault in found.faults
    }
    lines = [f"{name}: {fault}" if name else fault for (name, _), fault in faults.items()]
    if mutation:
        lines += mutation.faults
        share = len(mutation.caught) / mutation.total if mutation.total else math.nan
        console.print(
            f"{len(mutation.caught)} of {mutation.total} mutants caught ({share:.1%}), {len(mutation.equivalent)} listed as equivalent.",
            highlight=False,
        )
    for line in lines:
        console.print(plain("FAULT ", "red") + plain(line), soft_wrap=True)
    console.print(
        plain(f"{assignment.name}: {f'{len(lines)} faults' if lines else 'sound'}.\n", "bold")
    )
    return not lines
