"""The `autograder` command. Commands import what they need when they run, so help is instant."""

import os
import sys
from typing import Any

import click

from autograder import __version__
from autograder.cli import author, course, grade, marking, options, student, term
from autograder.errors import GraderError, UserError


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except (UserError, GraderError, OSError) as error:
            if isinstance(error, BrokenPipeError):
                raise
            from autograder.reports.words import visible

            click.echo(f"Error: {visible(str(error))}", err=True)
            raise SystemExit(2) from None


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__)
@options.course_option
def cli() -> None:
    """Grade programming assignments by comparing outputs and gradients with a reference.

    To see it work, run `autograder demo`.
    """


for _command in (
    *(grade.demo, grade.grade, student.check, marking.review, marking.mark, marking.answers),
    *(term.roster, term.match, term.show, term.export),
    *(
        course.list_assignments,
        course.solution,
        course.doctor,
        author.build,
        author.release,
        author.verify,
    ),
):
    cli.add_command(_command)


def main() -> None:
    try:
        cli()
    except SystemExit as done:
        if "torch" not in sys.modules or not isinstance(done.code, int):
            raise
        # Everything is written and closed by now, and unloading torch takes a third of a second.
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(done.code)
