"""Commands that look at a course, and the options that commands share."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from autograder.course.assignment import Course


def _remember_course(ctx: click.Context, _: click.Parameter, value: Path | None) -> None:
    if value is not None:
        ctx.meta["course"] = value


# Accepted before the command's name and after it.
course_option = click.option(
    "--course",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    callback=_remember_course,
    expose_value=False,
    help="Use the course in this folder instead of the built-in one.",
)
jobs_option = click.option(
    "--jobs",
    "-j",
    type=click.IntRange(min=1),
    help="How many workers to use.  [default: all cores]",
)
device_option = click.option(
    "--device",
    type=click.Choice(["auto", "cpu", "cuda", "mps"]),
    default="cpu",
    show_default=True,
    help="Where submissions compute. The CPU gives the score of record.",
)
json_option = click.option(
    "--json",
    "json_file",
    type=click.Path(dir_okay=False, writable=True, path_type=Path),
    help="Also write the result to this file, as JSON.",
)


def chosen_course() -> "Course":
    from autograder.course.assignment import Course

    return Course.at(click.get_current_context().meta.get("course"))


@click.command("list")
@json_option
@course_option
def list_assignments(json_file: Path | None) -> None:
    """List the assignments and their exercises."""
    import json

    from rich import box
    from rich.console import Console
    from rich.table import Table

    from autograder.reports.terminal import plain

    table = Table(
        "assignment", "title", "exercises and points", box=box.SIMPLE_HEAD, pad_edge=False
    )
    table.columns[0].no_wrap = True
    listing = []
    for assignment in chosen_course().assignments():
        manifest = assignment.manifest
        points = {name: entry.points for name, entry in manifest.exercises.items()}
        exercises = [{"name": name, "points": points[name]} for name in points]
        listing.append({"name": assignment.name, "title": manifest.title, "exercises": exercises})
        described = ", ".join(f"{name}\N{NO-BREAK SPACE}{points[name]:g}" for name in points)
        table.add_row(plain(assignment.name), plain(manifest.title), described)
    Console().print(table)
    if json_file:
        json_file.parent.mkdir(parents=True, exist_ok=True)
        json_file.write_text(json.dumps(listing, indent=2) + "\n", encoding="utf-8")


@click.command()
@click.argument("assignment")
@course_option
def solution(assignment: str) -> None:
    """Print the worked solution of ASSIGNMENT as one Python file."""
    click.echo(chosen_course().assignment(assignment).solution.encode(), nl=False)


@click.command()
@course_option
def doctor() -> None:
    """Check that this machine can grade, and grade safely."""
    from autograder.grading.doctor import examine

    healthy = True
    for ok, topic, finding in examine(chosen_course()):
        mark = click.style("ok  ", fg="green") if ok else click.style("FAIL", fg="red")
        click.echo(f"{mark}  {topic:<12} {finding}")
        healthy &= ok
    raise SystemExit(0 if healthy else 1)
