"""What a marker needs to see, in the terminal."""

from rich.console import Console

from autograder.gradebook import marks, records
from autograder.gradebook.database import Gradebook
from autograder.gradebook.groups import failure_groups
from autograder.gradebook.ledger import Ledger
from autograder.gradebook.records import Outline, Run
from autograder.gradebook.work import load_work
from autograder.reports import words
from autograder.reports.terminal import exercise_lines, say, show_submission

NO_ANSWER = "No answer was found."


def show_student(console: Console, ledger: Ledger, outline: Outline, run: Run) -> None:
    result, book = run.result, ledger.book
    show_submission(console, result)
    say(console, result.problem or "", "yellow")
    for exercise in result.exercises:
        say(
            console,
            exercise.staff_only and f"\nOutput of {exercise.name}:\n{exercise.staff_only}",
            "dim",
        )
    for question in outline.questions:
        say(console, f"\n{question.name}: {result.answers.get(question.name, NO_ANSWER)}")
    say(console, "\nHistory", "bold")
    for past in records.history(book, outline.name, result.student):
        say(
            console,
            f"{words.moment(past.time)}  {words.points(past.result.score):>5}  "
            f"{words.describe_run(past)}",
        )
    for mark in marks.mark_history(book, outline.name, result.student):
        say(
            console,
            f"{words.moment(mark.time)}  {words.points(mark.points):>5}  {mark.author} marked "
            f"{mark.item}. {mark.comment}",
        )
    say(console, f"Seed: {run.conditions.seed}\n", "dim")
    for line in ledger.lines_of(outline.name, result.student):
        say(console, f"{line.person.name or line.person.id}: {words.standing(line)}", "bold")
        say(console, "\n".join(line.remarks), "yellow")


def show_answers(
    console: Console, book: Gradebook, outline: Outline, question: str, everything: bool
) -> None:
    say(console, next(q.prompt for q in outline.questions if q.name == question), "bold")
    say(console, f"Model answer: {outline.model_answers[question]}", "dim")
    for number, (points, comment) in enumerate(marks.rubric(book, outline, question), start=1):
        say(console, f"--rubric {number}: {points:g} points. {comment}")
    runs = records.current_runs(book, outline.name)
    for student, work in load_work(book, outline.name).items():
        given = work.points_for(question)
        if work.status == "graded" and (everything or given is None):
            say(
                console,
                f"\n{student} ({'unmarked' if given is None else f'{given:g} points'})",
                "bold",
            )
            # Indented, so that an answer cannot pose as the next student's heading.
            answer = runs[student].result.answers.get(question, NO_ANSWER)
            say(console, "    " + answer.replace("\n", "\n    "))


def show_groups(console: Console, book: Gradebook, outline: Outline, exercise: str) -> None:
    groups = failure_groups(book, outline.name, exercise)
    for group in groups:
        say(console, f"{len(group.students)} alike: {', '.join(group.students)}", "bold")
        for line in exercise_lines(group.example)[1:]:
            console.print(line, soft_wrap=True)
    say(console, "" if groups else "Nobody who attempted it has failed.")
