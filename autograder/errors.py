"""Whose fault it is decides what happens next."""

from collections.abc import Iterator
from contextlib import contextmanager


class UserError(Exception):
    """A slip by whoever runs the command. It is shown without a traceback."""


class UnreadableError(UserError):
    """What was handed in cannot be graded. The submission gets no score, and the batch goes on."""


class GraderError(Exception):
    """A fault of the grader, the machine or the course. It never becomes a score."""


@contextmanager
def needing(extra: str) -> Iterator[None]:
    """Around an import that needs one of the package's extras."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise UserError(
            f"This needs `{error.name}`. Install the autograder with its extra `{extra}`, "
            f'as in: pip install ".[{extra}]"'
        ) from None
