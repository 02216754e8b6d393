"""Results in the terminal. Whatever comes from a student goes through `plain`."""

from collections.abc import Sequence

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from autograder.reports import words
from autograder.reports.summary import summarise
from autograder.results import ExerciseResult, SubmissionResult

MAX_ROWS = 50
MARKS = {"passed": ("+", "green"), "not_attempted": (".", "dim")}


def plain(text: str, style: str = "") -> Text:
    return Text(words.visible(text), style)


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
        console.print(plain(f"Note: {note}", "dim"), soft_wrap=True)


def show_class(console: Console, results: Sequence[SubmissionResult]) -> None:
    """In a large class, only the students who need a person's attention get a row."""
    shown = [r for r in results if len(results) <= MAX_ROWS or r.status != "graded" or r.flags]
    students = Table(box=box.SIMPLE_HEAD, pad_edge=False)
    students.add_column("student", overflow="fold")
    students.add_column("score", justify="right", no_wrap=True)
    students.add_column("exercises", no_wrap=True)
    students.add_column("first problem", overflow="fold")
    for result in shown:
        marks = Text.assemble(*(MARKS.get(e.status, ("x", "red")) for e in result.exercises))
        status = marks if result.exercises else Text(words.LABELS[result.status], "yellow")
        students.add_row(
            plain(result.student), words.points(result.score), status, plain(_first_problem(result))
        )
    if shown:
        console.print(students)
    summary = summarise(results)
    if len(shown) < len(results):
        exercises = Table(
            "exercise", "passed", "not attempted", "other", box=box.SIMPLE_HEAD, pad_edge=False
        )
        for name, counts in summary.verdicts.items():
            known = counts["passed"], counts["not_attempted"]
            exercises.add_row(name, *map(str, (*known, counts.total() - sum(known))))
        console.print(exercises)
    line = f"{summary.graded} of {len(results)} graded."
    if summary.mean is not None:
        line += f" Mean {summary.mean:.1f}, median {summary.median:g}"
        line += f", of {results[0].max_score:g} points."
    console.print(plain(line, "bold"))


def _first_problem(result: SubmissionResult) -> str:
    if result.problem or result.flags:
        return result.problem or result.flags[0]
    failed = [e for e in result.exercises if e.status != "passed"]
    if not failed:
        return ""
    first = next((e for e in failed if e.status != "not_attempted"), failed[0])
    return f"{first.name}: {first.diagnosis or words.LABELS[first.status]}"
