"""What a test file sees: the fixtures `impl`, `rand` and `expect`, and the decorator `inside`."""

from collections.abc import Callable
from typing import Any


def inside(helper: Callable[..., Any]) -> Callable[..., Any]:
    """Make a function or class run in the submission's process instead of the test's.

    It does so when it is passed to the submission, or is called with `impl` or one of the
    submission's objects as an argument. The submission can read it, so it holds no answers.
    """
    from autograder.sandbox.proxy import Shipped  # pytest loads this package in every project

    return Shipped(helper)
