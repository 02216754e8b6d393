"""The command that students run."""

from pathlib import Path

import click


@click.command()
@click.argument("exercises", metavar="[EXERCISE]...", nargs=-1)
@click.option(
    "--file",
    type=click.Path(path_type=Path),
    help="The file to check, if not the one that the grader would pick.",
)
@click.option(
    "--html",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Also write a page with pictures of what differs.",
)
def check(exercises: tuple[str, ...], file: Path | None, html: Path | None) -> None:
    """Run the public tests on your work. Run it in the assignment's folder."""
    from rich.console import Console

    from autograder.grading import local
    from autograder.reports.terminal import plain, show_submission

    workplace = local.Workplace.at(Path.cwd(), file)
    result = local.check(workplace, exercises)
    console = Console()
    show_submission(console, result)
    total = f"{result.file}: {result.score:g} of {result.max_score:g} points on the public tests."
    console.print(plain(total, "bold"), soft_wrap=True)
    if html:
        from autograder.reports.pages import feedback_page

        html.write_text(feedback_page(workplace.snapshot.spec.title, result), encoding="utf-8")
    raise SystemExit(0 if result.score == result.max_score else 1)
