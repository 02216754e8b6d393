"""Grade a class on this machine."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, NamedTuple

from autograder.results import SubmissionResult

if TYPE_CHECKING:
    from autograder.grading.grader import Grader


LOST = "The grader's process died more than once on this submission."
GPU_JOBS = 4  # for each device; every process has its own context in the device's memory


class Handed(NamedTuple):
    student: str
    files: dict[str, bytes]
    problem: str


def grade_class(
    grader: "Grader", handed: Iterable[Handed], count: int, jobs: int | None
) -> Iterator[SubmissionResult]:
    """The results, as they become known."""
    from autograder.grading.pool import cores, spread

    usual = cores() if grader.job.device == "cpu" else min(cores(), GPU_JOBS * grader.job.devices)

    def lost(one: Handed) -> SubmissionResult:
        return grader.job.ungraded(one.student, "grader_error", LOST)

    for _, result in spread(grader, grade_handed, handed, min(jobs or usual, count), lost):
        yield result


def grade_handed(grader: "Grader", handed: Handed) -> SubmissionResult:
    if handed.problem:
        return grader.job.ungraded(handed.student, "unreadable", handed.problem)
    return grader.grade(handed.student, handed.files)
