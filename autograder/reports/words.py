"""The wording that the terminal and the pages share."""

from autograder.results import ExerciseResult

MAX_FAILURES = 2
LABELS = {
    "passed": "passed",
    "failed": "failed",
    "raised": "raised an error",
    "timeout": "timed out",
    "crashed": "crashed",
    "forbidden": "used a banned shortcut",
    "not_attempted": "not attempted",
    "graded": "graded",
    "unreadable": "unreadable",
    "missing": "missing",
    "grader_error": "grader error",
}


def points(score: float | None) -> str:
    return "–" if score is None else f"{score:g}"


def remark(result: ExerciseResult) -> str:
    """How the exercise's prerequisites bear on its verdict."""
    if result.stand_ins:
        return f"Graded with a correct {_listed(result.stand_ins)}."
    if result.waits_for:
        return f"It needs {_listed(result.waits_for)}. Get that to pass first."
    return ""


def more_failures(result: ExerciseResult) -> str:
    count = len(result.failures) - MAX_FAILURES
    return (
        ""
        if count <= 0
        else "One more check fails."
        if count == 1
        else f"{count} more checks fail."
    )


def visible(text: str) -> str:
    """Text with nothing in it that a terminal would obey."""
    return "".join(c if c.isprintable() or c == "\n" else repr(c)[1:-1] for c in text)


def _listed(names: tuple[str, ...]) -> str:
    *others, last = [f"`{name}`" for name in names]
    return f"{', '.join(others)} and {last}" if others else last
