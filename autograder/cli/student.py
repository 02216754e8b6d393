"""The commands that students run."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from autograder.cli.options import NEW_FILE

if TYPE_CHECKING:
    from collections.abc import Callable

    from autograder.results import SubmissionResult

file_option = click.option(
    "--file",
    type=click.Path(path_type=Path),
    help="Your work, if not the file that the grader would pick from this folder.",
)


def _exercise_names(ctx: click.Context, _: click.Parameter, start: str) -> list[str]:
    from autograder.errors import UserError
    from autograder.suite.snapshot import read_snapshot

    try:
        return [e.name for e in read_snapshot(Path()).spec.exercises if e.name.startswith(start)]
    except UserError:
        return []


@click.command()
@click.argument("exercises", metavar="[EXERCISE]...", nargs=-1, shell_complete=_exercise_names)
@file_option
@click.option("--watch", is_flag=True, help="Check again at every save, until Ctrl-C.")
@click.option("--html", type=NEW_FILE, help="Also write a page with pictures of what differs.")
@click.option("--junit", type=NEW_FILE, help="Also write the result as JUnit XML.")
def check(
    exercises: tuple[str, ...],
    file: Path | None,
    watch: bool,
    html: Path | None,
    junit: Path | None,
) -> None:
    """Run the public tests on your work. Run it in the assignment's folder."""
    from rich.console import Console

    from autograder.grading.local import Checker
    from autograder.intake.own import read_work
    from autograder.reports import progress
    from autograder.reports.junit import as_junit
    from autograder.reports.terminal import say

    checker, console, path = Checker(Path.cwd()), Console(), file or Path.cwd()

    def once() -> "SubmissionResult":
        work = read_work(checker.spec, path)
        result = checker.check(work.loaded, exercises)
        progress.show_progress(console, result)
        say(console, progress.next_step(work, result), "cyan")
        if html:
            from autograder.reports.pages import feedback_page

            html.write_text(feedback_page(checker.spec.title, result), encoding="utf-8")
        if junit:
            junit.write_bytes(as_junit(checker.spec.name, [result]))
        return result

    if watch:
        _at_every_save(once, path if path.is_dir() else path.resolve().parent)
    else:
        result = once()
        raise SystemExit(0 if result.score == result.max_score else 1)


def _at_every_save(run: "Callable[[], object]", folder: Path) -> None:
    import watchfiles
    from rich.console import Console

    from autograder.errors import UserError
    from autograder.intake.files import is_code, is_litter
    from autograder.reports.terminal import say

    def is_work(_: watchfiles.Change, path: str) -> bool:
        return is_code(path) and not any(map(is_litter, Path(path).relative_to(folder).parts))

    folder, console = folder.resolve(), Console()
    # The first tick comes once the watcher is in place, so no save can slip in before it.
    ticks = watchfiles.watch(
        folder, watch_filter=is_work, step=20, rust_timeout=50, yield_on_timeout=True
    )
    try:
        for number, changes in enumerate(ticks):
            if changes or not number:
                console.clear()
                try:
                    run()
                except UserError as error:  # the file may be half written
                    say(console, f"Error: {error}", "red")
                say(console, "Waiting for the next save. Ctrl-C stops.", "dim")
    except KeyboardInterrupt:
        return


@click.command()
@file_option
def submit(file: Path | None) -> None:
    """Pack the file to hand in, and check it as the grader will read it."""
    from rich.console import Console

    from autograder.grading.local import Checker
    from autograder.intake.own import read_work
    from autograder.reports import progress
    from autograder.reports.tables import write_atomically
    from autograder.reports.terminal import say

    checker, console = Checker(Path.cwd()), Console()
    saved = read_work(checker.spec, file or Path.cwd())
    packed = Path("hand-in") / f"{checker.spec.stem}.zip"
    packed.parent.mkdir(exist_ok=True)
    write_atomically(packed, saved.packed())
    work = read_work(checker.spec, packed)
    result = checker.check(work.loaded)
    progress.show_progress(console, result)
    doubts = [f"Warning: {note}" for note in saved.loaded.doubts if note not in result.notes]
    warnings = [*doubts, *progress.warnings(work, result)]
    for warning in warnings:
        say(console, warning, "yellow")
    say(console, f"Hand in {packed}. It holds {', '.join(work.code)}, as last saved.", "bold")
    raise SystemExit(1 if warnings else 0)
