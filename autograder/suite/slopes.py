"""Check a gradient that was derived by hand against central differences."""

from collections.abc import Callable

import numpy as np

from autograder.errors import GraderError
from autograder.values.compare import error, scale

STEP = 1e-5
ALLOWED = 1e-4


def confirm_gradient(
    value: Callable[[np.ndarray], float], at: np.ndarray, gradient: np.ndarray, test: str
) -> None:
    """For the reference, which nothing else would check."""
    measured = np.zeros(at.shape)
    for index in np.ndindex(at.shape):
        step = np.zeros(at.shape)
        step[index] = STEP
        measured[index] = (value(at + step) - value(at - step)) / (2 * STEP)
    is_shaped = np.shape(gradient) == at.shape
    if not is_shaped or error(measured, gradient) > ALLOWED * max(scale(measured), 1e-2):
        raise GraderError(
            f"In {test}, the reference's gradient is not the slope of its value. "
            "Mend it, or move the inputs away from a kink."
        )
