"""One submission's result in the terminal. Whatever comes from a student goes through `plain`."""

from rich.console import Console
from rich.text import Text

from autograder.reports import words
from autograder.results import ExerciseResult, SubmissionResult

MARKS = {"passed": ("+", "green"), "not_attempted": (".", "dim")}


def plain(text: str, style: str = "") -> Text:
    return Text(words.visible(text), style)


def say(console: Console, text: str, style: str = "") -> None:
    if text:
        console.print(plain(text, style), soft_wrap=True)


def exercise_lines(result: ExerciseResult, width: int = 0) -> list[Text]:
    """At most ten."""
    colour = MARKS.get(result.status, ("x", "red"))[1]
    score = f"{words.points(result.score)}/{words.points(result.max_score)}"
    lines = [
        Text.assemble(
            (result.name.ljust(width), "bold"),
            f"  {score:>5}  ",
            (words.LABELS[result.status], colour),
        )
    ]
    for failure in result.failures[: words.MAX_FAILURES]:
        lines += [
            Text.assemble(("  FAIL  ", "red"), plain(failure.claim)),
            plain(f"        {failure.observation}"),
        ]
    example = result.example.text.split("\n")[:2] if result.example and result.example.text else []
    rest = [(words.more_failures(result), "dim"), *((line, "dim") for line in example)]
    rest += [(result.diagnosis or "", "yellow"), (words.remark(result), "cyan")]
    return lines + [plain(f"        {text}", style) for text, style in rest if text]


def show_submission(console: Console, result: SubmissionResult) -> None:
    width = max((len(exercise.name) for exercise in result.exercises), default=0)
    for exercise in result.exercises:
        for line in exercise_lines(exercise, width):
            console.print(line, soft_wrap=True)
    for note in result.notes:
        say(console, f"Note: {note}", "dim")
