"""Where a student stands, and what to do next."""

from rich.console import Console

from autograder.intake.own import OwnWork
from autograder.program import place
from autograder.reports.terminal import say, show_submission
from autograder.results import SubmissionResult


def show_progress(console: Console, result: SubmissionResult) -> None:
    show_submission(console, result)
    passed = sum(exercise.status == "passed" for exercise in result.exercises)
    total = len(result.exercises)
    console.print()
    say(console, f"[{'#' * passed:.<{total}}] {passed} of {total} exercises pass.")
    points = f"{result.score:g} of {result.max_score:g} points"
    say(console, f"{result.file}: {points} on the public tests.", "bold")


def next_step(work: OwnWork, result: SubmissionResult) -> str:
    for exercise in result.exercises:
        if exercise.status != "passed":
            verb = "write" if exercise.status == "not_attempted" else "mend"
            program = work.loaded.program
            own = [
                f" ({place(statement.file, statement.line)})"
                for statement in program.statements
                if exercise.name in statement.binds
            ]
            return f"Next: {verb} `{exercise.name}`{own[-1] if own else ''}."
    if len(result.exercises) < len(work.spec.exercises):
        return "Next: run `autograder check`, for all exercises."
    if questions := unanswered_questions(work):
        return f"Next: answer the written question `{questions[0]}`."
    return "Next: run `autograder submit`."


def unanswered_questions(work: OwnWork) -> list[str]:
    answers = work.answers
    return [question.name for question in work.spec.questions if question.name not in answers]


def warnings(work: OwnWork, result: SubmissionResult) -> list[str]:
    """What a student should know before handing in."""
    blank = [e.name for e in result.exercises if e.status == "not_attempted"]
    failing = [e.name for e in result.exercises if e.status not in ("passed", "not_attempted")]
    return [
        f"Warning: {what}: {', '.join(names)}."
        for what, names in (
            ("exercises with no answer", blank),
            ("exercises that fail", failing),
            ("written questions with no answer", unanswered_questions(work)),
        )
        if names
    ]
