"""Grade a class on this machine."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from autograder.engine.grader import Grader
from autograder.grading.pool import cores, spread
from autograder.results import Status, SubmissionResult

LOST = "The grader's process died more than once on this submission."
GPU_JOBS = 4  # for each device; every process has its own context in the device's memory


class SubmittedFiles(NamedTuple):
    """One student's files on their way to a worker, or why there are none."""

    student: str
    files: dict[str, bytes]
    problem: str


def grade_class(
    grader: Grader, submitted: Iterable[SubmittedFiles], count: int, jobs: int | None
) -> Iterator[SubmissionResult]:
    """The results, as they become known."""
    usual = cores() if grader.job.device == "cpu" else min(cores(), GPU_JOBS * grader.job.devices)

    def lost(one: SubmittedFiles) -> SubmissionResult:
        return grader.job.ungraded(one.student, Status.GRADER_ERROR, LOST)

    for _, result in spread(grader, grade_submitted, submitted, min(jobs or usual, count), lost):
        yield result


def grade_submitted(grader: Grader, submitted: SubmittedFiles) -> SubmissionResult:
    if submitted.problem:
        return grader.job.ungraded(submitted.student, Status.UNREADABLE, submitted.problem)
    return grader.grade(submitted.files, submitted.student)
