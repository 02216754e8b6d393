"""The Python API: grade one submission, as `autograder grade` or `autograder check` would."""

import os
import secrets
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from autograder.engine.grader import Grader
from autograder.engine.start import open_bundle
from autograder.results import SubmissionResult


def grade(
    bundle: str | os.PathLike[str],
    files: Mapping[str, bytes],
    *,
    seed: str | None = None,
    confined: bool = True,
) -> SubmissionResult:
    """Grade `files`, by their names, with the assignment in the folder `bundle`.

    That is `solutions/NAME` in a course, or a student's kit, which has the public tests alone
    and confines nothing. The same `seed` gives the same hidden inputs; by default they are new.
    """
    with grader(bundle, seed=seed, confined=confined) as opened:
        return opened.grade(files)


@contextmanager
def grader(
    bundle: str | os.PathLike[str], *, seed: str | None = None, confined: bool = True
) -> Iterator[Grader]:
    """For many submissions: its `grade(files, student)` does not pay for the start again."""
    with open_bundle(Path(bundle), seed or secrets.token_hex(16), confined) as opened:
        yield opened
