"""Commands that look at a course."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from autograder.cli.options import assignment_argument, course_option, json_option

if TYPE_CHECKING:
    from autograder.course.assignment import Course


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
@assignment_argument
@course_option
def solution(assignment: str) -> None:
    """Print the worked solution of ASSIGNMENT as one Python file."""
    click.echo(chosen_course().assignment(assignment).solution.encode(), nl=False)


@click.command()
@course_option
def doctor() -> None:
    """Check that this machine can grade, and grade safely."""
    from rich.console import Console

    from autograder.grading.doctor import examine
    from autograder.reports.terminal import plain

    healthy = True
    for ok, topic, finding in examine(chosen_course()):
        mark = plain("ok  ", "green") if ok else plain("FAIL", "red")
        Console().print(plain("") + mark + plain(f"  {topic:<12} {finding}"), soft_wrap=True)
        healthy &= ok
    raise SystemExit(0 if healthy else 1)
