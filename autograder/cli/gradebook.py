"""Commands that read the gradebook, or say whose work is whose."""

from pathlib import Path

import click

from autograder.cli.options import FILE, FOLDER, assignment_argument, out_option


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
@assignment_argument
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
@assignment_argument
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
