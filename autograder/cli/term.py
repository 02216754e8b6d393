"""Commands that read the gradebook, or say whose work is whose."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from autograder.cli.options import FILE, FOLDER, course_option, out_option

if TYPE_CHECKING:
    from autograder.exports.platforms import Upload
    from autograder.gradebook.ledger import Ledger
    from autograder.gradebook.records import Outline

FORMATS = ("csv", "xlsx", "canvas", "moodle", "brightspace", "feedback", "totals")
GAPS = ("missing", "unreadable", "grader_error", "unmarked")


@click.command()
@click.argument("file", type=FILE)
@click.option("--replace", is_flag=True, help="Remove everybody who is not in FILE.")
@out_option
def roster(file: Path, replace: bool, out: Path) -> None:
    """Add the students in FILE, a CSV or xlsx file, to the roster."""
    from autograder.gradebook.database import open_gradebook
    from autograder.gradebook.roster_file import read_roster, save_roster

    people = read_roster(file)
    with open_gradebook(out, create=True) as book:
        new, total = save_roster(book, people, replace)
    click.echo(f"{len(people)} students read, {new} of them new. The roster has {total}.")


@click.command()
@click.argument("assignment")
@click.argument("submission")
@click.argument("students", metavar="STUDENT...", nargs=-1, required=True)
@out_option
def match(assignment: str, submission: str, students: tuple[str, ...], out: Path) -> None:
    """Say which students on the roster a SUBMISSION belongs to."""
    from autograder.gradebook import records
    from autograder.gradebook import roster as rosters
    from autograder.gradebook.database import open_gradebook
    from autograder.reports.words import visible

    with open_gradebook(out) as book:
        people = rosters.match(
            book, records.outline_of(book, assignment).name, submission, students
        )
    click.echo(visible(f"{submission} is the work of {', '.join(p.name or p.id for p in people)}."))


@click.command()
@click.argument("assignment")
@click.argument("student")
@click.option(
    "--extract", type=FOLDER, help="Write what is needed to repeat the run to this new folder."
)
@click.option("--run", "run_id", type=int, help="An earlier run from the history.")
@out_option
def show(
    assignment: str, student: str, extract: Path | None, run_id: int | None, out: Path
) -> None:
    """Explain one STUDENT's grade: verdicts, answers, marks, penalty and history."""
    from rich.console import Console

    from autograder.gradebook import records
    from autograder.gradebook.database import open_gradebook
    from autograder.gradebook.extract import extract_run
    from autograder.gradebook.ledger import Ledger
    from autograder.reports.marking import show_student

    with open_gradebook(out) as book:
        ledger, outline = Ledger(book), records.outline_of(book, assignment)
        student = ledger.submission_of(outline.name, student)
        run = records.find_run(book, outline.name, student, run_id)
        show_student(Console(), ledger, outline, run)
        if extract:
            click.echo(f"To repeat it, in {extract}: {extract_run(book, outline, run, extract)}")


@click.command()
@click.argument("format", type=click.Choice(FORMATS), metavar="FORMAT")
@click.argument("assignment", required=False)
@click.option(
    "--to",
    required=True,
    type=click.Path(dir_okay=False, path_type=Path),
    help="The file to write.",
)
@click.option("--template", type=FILE, help="Canvas's gradebook export, or Moodle's worksheet.")
@click.option("--column", help="The assignment's name in Canvas or Brightspace, if not its title.")
@click.option("--as-zero", multiple=True, type=click.Choice(GAPS), help="Count this as zero.")
@out_option
@course_option
def export(
    format: str,
    assignment: str | None,
    to: Path,
    template: Path | None,
    column: str | None,
    as_zero: tuple[str, ...],
    out: Path,
) -> None:
    """Write grades, with marks and policy applied.

    FORMAT is csv, xlsx, canvas, moodle, brightspace, feedback (a zip of pages), or totals (of the
    whole term, without an ASSIGNMENT).
    """
    from rich.console import Console

    from autograder.errors import UserError
    from autograder.exports.sheets import total_rows
    from autograder.gradebook import records
    from autograder.gradebook.database import FILE as GRADEBOOK
    from autograder.gradebook.database import open_gradebook
    from autograder.gradebook.ledger import Ledger
    from autograder.reports import class_terminal, tables, terminal

    if (format == "totals") == bool(assignment):
        raise UserError("`totals` takes no ASSIGNMENT, and every other format needs one.")
    if format in ("canvas", "moodle") and not template:
        raise UserError(f"Give --template with the file that {format.title()} exported.")
    if to.resolve() in (path.resolve() for path in (out / GRADEBOOK, template) if path):
        raise UserError(f"--to {to} would overwrite a file that the export reads.")
    console = Console()
    with open_gradebook(out) as book:
        ledger = Ledger(book, as_zero)
        if assignment:
            outline = records.outline_of(book, assignment)
            upload = _upload(format, ledger, outline, template, column)
            data, written, notes = upload.data, upload.written, upload.notes
            class_terminal.show_open_cases(console, ledger.lines(outline.name), with_marks=True)
        else:
            rows = total_rows(ledger)
            data = tables.as_xlsx(rows) if to.suffix.lower() == ".xlsx" else tables.as_csv(rows)
            written, blank = len(rows) - 1, sum(row[2] is None for row in rows)
            notes = [f"{blank} totals are blank. The column `open` says why."] if blank else []
        notes += [
            f"policy.toml has terms for {name!r}, which is not in the gradebook."
            for name in ledger.policy.assignments
            if name not in ledger.outlines
        ]
    to.parent.mkdir(parents=True, exist_ok=True)
    tables.write_atomically(to, data)
    for note in [*notes, f"Wrote {written} to {to}."]:
        terminal.say(console, note)


def _upload(
    format: str, ledger: "Ledger", outline: "Outline", template: Path | None, column: str | None
) -> "Upload":
    from autograder.exports import feedback, platforms, sheets
    from autograder.reports import tables

    if format == "canvas" and template:
        return platforms.canvas(ledger, outline, template, column)
    if format == "moodle" and template:
        return platforms.moodle(ledger, outline, template)
    if format == "brightspace":
        return platforms.brightspace(ledger, outline, column)
    if format == "feedback":
        return feedback.feedback_zip(ledger, outline)
    rows = sheets.assignment_rows(ledger, outline)
    return platforms.Upload(
        (tables.as_xlsx if format == "xlsx" else tables.as_csv)(rows), len(rows) - 1
    )
