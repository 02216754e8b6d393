"""A class at a glance."""

import statistics
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from autograder.results import SubmissionResult

BINS = 10


@dataclass(frozen=True)
class Summary:
    graded: int
    mean: float | None
    median: float | None
    full_marks: int
    histogram: list[int]  # by tenths of the maximum; the last includes full marks
    verdicts: dict[str, Counter[str]]  # by exercise
    mistakes: list[tuple[tuple[str, str], int]]  # (exercise, diagnosis), most common first


def summarise(results: Sequence[SubmissionResult]) -> Summary:
    scored = [(result.score, result.max_score) for result in results if result.score is not None]
    scores = [score for score, _ in scored]
    bins = Counter(min(BINS - 1, int(BINS * score / most)) for score, most in scored)
    verdicts: dict[str, Counter[str]] = {}
    mistakes: Counter[tuple[str, str]] = Counter()
    for exercise in (exercise for result in results for exercise in result.exercises):
        verdicts.setdefault(exercise.name, Counter())[exercise.status] += 1
        if exercise.diagnosis:
            mistakes[exercise.name, exercise.diagnosis] += 1
    return Summary(
        len(scores),
        statistics.fmean(scores) if scores else None,
        statistics.median(scores) if scores else None,
        sum(score == most for score, most in scored),
        [bins[index] for index in range(BINS)],
        verdicts,
        mistakes.most_common(8),
    )
