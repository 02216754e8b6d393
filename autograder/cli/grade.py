"""Commands that grade a class."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from autograder.cli.course import (
    chosen_course,
    course_option,
    device_option,
    jobs_option,
    json_option,
)

if TYPE_CHECKING:
    from autograder.course.assignment import Assignment

DEMO_ASSIGNMENT = "09_transformer"
FOLDER = click.Path(file_okay=False, path_type=Path)


@click.command()
@click.argument("assignment")
@click.argument(
    "paths",
    metavar="PATH...",
    nargs=-1,
    required=True,
    type=click.Path(readable=False, path_type=Path),
)
@click.option(
    "--out", type=FOLDER, default="grades", show_default=True, help="Where grades are kept."
)
@json_option
@jobs_option
@device_option
@click.option(
    "--unconfined", is_flag=True, help="Let submissions reach this machine's files and network."
)
@course_option
def grade(
    assignment: str,
    paths: tuple[Path, ...],
    out: Path,
    json_file: Path | None,
    jobs: int | None,
    device: str,
    unconfined: bool,
) -> None:
    """Grade submissions of ASSIGNMENT, which is a name or a number.

    Each PATH is a file, an archive, or a folder with one file or subfolder for each student.
    """
    _grade(
        chosen_course().assignment(assignment), paths, out, json_file, jobs, device, not unconfined
    )


@click.command()
@click.argument("assignment", required=False)
@click.option(
    "--out",
    type=FOLDER,
    default="demo",
    show_default=True,
    help="Where the class and its grades go.",
)
@json_option
@jobs_option
@device_option
@course_option
def demo(
    assignment: str | None, out: Path, json_file: Path | None, jobs: int | None, device: str
) -> None:
    """Generate a class of submissions from the reference, and grade it."""
    from autograder.authoring.demo import demo_class

    course = chosen_course()
    default = DEMO_ASSIGNMENT if DEMO_ASSIGNMENT in course.names() else course.names()[0]
    chosen = course.assignment(assignment or default)
    folder = out / "submissions" / chosen.name
    folder.mkdir(parents=True, exist_ok=True)
    files = {folder / name: text for name, text in demo_class(chosen).items()}
    for path, text in files.items():
        path.write_text(text, encoding="utf-8")
    click.echo(
        f"Generated {len(files)} submissions of {chosen.name} from its reference, in {folder}."
    )
    click.echo("They are no student's work. One loops for ever, and is stopped at its time limit.")
    _grade(chosen, tuple(files), out / "grades", json_file, jobs, device, confined=None)


def _grade(
    assignment: "Assignment",
    paths: tuple[Path, ...],
    out: Path,
    json_file: Path | None,
    jobs: int | None,
    device: str,
    confined: bool | None,
) -> None:
    from contextlib import ExitStack

    from autograder.grading.batch import grade_class, open_grader, sandbox_for
    from autograder.intake.discover import discover
    from autograder.reports.store import Store, as_json

    spec = assignment.spec
    results = []
    with ExitStack() as stack:
        submissions = discover(spec, paths, out, stack)
        if json_file:
            json_file.parent.mkdir(parents=True, exist_ok=True)
        store = Store(out, spec)
        seed = store.seed()
        private = [store.folder / "seed", out, *paths, *([json_file] if json_file else [])]
        sandbox = stack.enter_context(sandbox_for(assignment, confined, device, private))

        from rich.console import Console
        from rich.progress import MofNCompleteColumn, Progress

        from autograder.reports.terminal import show_class

        grader = stack.enter_context(open_grader(assignment, sandbox, seed, device))
        console = Console(stderr=True)
        columns = *Progress.get_default_columns(), MofNCompleteColumn()
        # No refreshing thread, because workers are forked from this process.
        progress = Progress(
            *columns,
            console=console,
            auto_refresh=False,
            transient=True,
            disable=not console.is_terminal,
        )
        try:
            with progress:
                task = progress.add_task("Grading", total=len(submissions))
                for result in grade_class(grader, submissions, jobs):
                    results.append(result)
                    progress.update(
                        task, advance=1, refresh=len(results) % (1 + len(submissions) // 200) == 0
                    )
        finally:
            if results:  # an interrupted run keeps what it has finished
                results.sort(key=lambda result: result.student)
                store.save(results)
    if json_file:
        json_file.write_bytes(as_json(spec, results))
    show_class(Console(), results)
    click.echo(f"Class page: {store.index}\nBeside it: results.csv, results.json and feedback/")
    raise SystemExit(1 if any(result.status == "grader_error" for result in results) else 0)
