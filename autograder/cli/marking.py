"""Commands for marking by hand, in the browser or in the terminal."""

import getpass
from pathlib import Path

import click

from autograder.cli.options import assignment_argument, course_option, out_option

author_option = click.option(
    "--author", default=getpass.getuser, help="Whose marks these are.  [default: your user name]"
)


@click.command()
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="[default: a free one]")
@author_option
@out_option
@course_option
def review(port: int, author: str, out: Path) -> None:
    """Look at results and mark by hand, in the browser."""
    from autograder.gradebook.database import open_gradebook
    from autograder.review.app import open_server

    with open_gradebook(out), open_server(out.resolve(), port, author) as (server, address):
        click.echo(
            f"Open {address}\nWhoever has this address can read and change grades. Ctrl-C stops."
        )
        server.serve_forever()


@click.command()
@assignment_argument
@click.argument("item")
@click.argument("students", metavar="STUDENT...", nargs=-1, required=True)
@click.option("--points", type=float, help="Without it, the mark is only a comment.")
@click.option("--comment", default="", help="The student reads it.")
@click.option("--rubric", "entry", type=click.IntRange(min=1), help="Use this entry of the rubric.")
@click.option("--remember", is_flag=True, help="Add the points and the comment to the rubric.")
@click.option("--group", is_flag=True, help="Also mark everybody who fails ITEM in the same way.")
@click.option("--replace", is_flag=True, help="Replace marks that are there already.")
@author_option
@out_option
def mark(
    assignment: str,
    item: str,
    students: tuple[str, ...],
    points: float | None,
    comment: str,
    entry: int | None,
    remember: bool,
    group: bool,
    replace: bool,
    author: str,
    out: Path,
) -> None:
    """Mark a written question, or override an exercise or the `total` of all exercises."""
    from autograder.errors import UserError
    from autograder.gradebook import marks, records
    from autograder.gradebook.database import open_gradebook
    from autograder.gradebook.groups import failure_groups
    from autograder.gradebook.ledger import Ledger

    if points is None and not (comment or entry or replace):
        raise UserError("Give --points, --comment or --rubric. --replace alone withdraws a mark.")
    with open_gradebook(out) as book:
        outline, ledger = records.outline_of(book, assignment), Ledger(book, with_policy=False)
        marks.check_points(outline, item, points)
        if entry:
            points, comment = marks.from_rubric(book, outline, item, entry, comment)
        chosen = {ledger.submission_of(outline.name, student) for student in students}
        for found in failure_groups(book, outline.name, item) if group else ():
            chosen |= set(found.students) if chosen.intersection(found.students) else set()
        given = marks.current_marks(book, outline.name) if replace else {}
        seen = {s: given[s][item].id if item in given.get(s, ()) else 0 for s in sorted(chosen)}
        try:
            marks.add_marks(book, outline, item, seen, points, comment, author)
        except marks.ConflictError as error:
            raise UserError(f"{error} To replace it, add --replace.") from None
        if remember and points is not None:
            marks.add_to_rubric(book, outline, item, points, comment)
    click.echo(f"Marked `{item}` in {len(seen)} submission{'s' * (len(seen) != 1)}.")


@click.command()
@assignment_argument
@click.argument("students", metavar="STUDENT...", nargs=-1, required=True)
@author_option
@out_option
@course_option
def accept(assignment: str, students: tuple[str, ...], author: str, out: Path) -> None:
    """Give work that is on hold the points that it earns on this machine as it is."""
    from autograder.gradebook import records
    from autograder.gradebook.database import open_gradebook
    from autograder.gradebook.ledger import Ledger
    from autograder.reports.publish import publish
    from autograder.reports.words import visible

    with open_gradebook(out) as book:
        outline, ledger = records.outline_of(book, assignment), Ledger(book, with_policy=False)
        chosen = {ledger.submission_of(outline.name, student) for student in students}
        with book.transaction():
            results = [records.accept(book, outline.name, one, author) for one in sorted(chosen)]
        publish(book, outline, records.current_runs(book, outline.name))
    for result in results:
        click.echo(visible(f"{result.student}: {result.score:g} of {result.max_score:g} points."))


@click.command()
@assignment_argument
@click.argument("item")
@click.option("--all", "everything", is_flag=True, help="Include the answers that are marked.")
@out_option
def answers(assignment: str, item: str, everything: bool, out: Path) -> None:
    """Print a question's unmarked answers, or an exercise's failures in groups."""
    from rich.console import Console

    from autograder.gradebook import marks, records
    from autograder.gradebook.database import open_gradebook
    from autograder.reports.marking import show_answers, show_groups

    with open_gradebook(out) as book:
        outline = records.outline_of(book, assignment)
        marks.check_points(outline, item, None)
        if any(question.name == item for question in outline.questions):
            show_answers(Console(), book, outline, item, everything)
        else:
            show_groups(Console(), book, outline, item)
