"""Bring an assignment's part of the gradebook up to date, doing only what has changed."""

import platform
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from importlib.metadata import version
from pathlib import Path

from autograder.course.assignment import Assignment
from autograder.errors import UnreadableError, UserError
from autograder.gradebook import records
from autograder.gradebook.database import FILE, Gradebook
from autograder.gradebook.records import Conditions, Outline, Run
from autograder.grading.batch import Handed, grade_class, open_grader, sandbox_for
from autograder.intake.discover import Submission
from autograder.intake.files import gather
from autograder.spec import Spec

BATCH = 50  # submissions to a transaction, so that others get their turn to write


@dataclass(frozen=True)
class Options:
    jobs: int | None = None
    device: str = "cpu"
    confined: bool | None = True  # None: where possible
    force: bool = False
    private: Sequence[Path] = ()


@dataclass(frozen=True)
class Update:
    outline: Outline
    before: dict[str, Run]  # the runs of record
    after: dict[str, Run]
    made: dict[str, Run]  # by this command, also on a device that is not of record


def take_in(book: Gradebook, spec: Spec, submissions: Sequence[Submission], force: bool) -> None:
    """With `force`, these count even where the gradebook knows of later ones."""
    seen: set[str] = set()
    for start in range(0, len(submissions), BATCH):
        with book.transaction():
            for submission in submissions[start : start + BATCH]:
                try:
                    files, problem = gather(submission.members(), spec.limits), ""
                except UnreadableError as error:
                    files, problem = {}, str(error)
                student, origin = submission.student, submission.origin
                insist = force and student not in seen
                records.receive(book, spec.name, student, origin, files, problem, insist)
                seen.add(student)


def update(
    book: Gradebook,
    assignment: Assignment,
    submissions: Sequence[Submission],
    options: Options,
    progress: Callable[[int, int], None],
) -> Update:
    """Take `submissions` in and grade them. If the tests have changed, grade everybody."""
    spec = assignment.spec
    if not submissions and not records.current_submissions(book, spec.name):
        raise UserError(f"There is no submission of {spec.name}. Give a PATH that holds some.")
    answers = {name: q.answer.strip() for name, q in assignment.manifest.questions.items()}
    points = {exercise.name: exercise.points for exercise in spec.exercises}
    outline = Outline(spec.name, spec.title, points, spec.questions, answers)
    suite, seed = records.register(book, outline, assignment.suite_files())
    conditions = Conditions(suite, seed, _versions(), options.device, options.confined is not False)
    before = records.current_runs(book, spec.name)
    take_in(book, spec, submissions, options.force)
    pending = _pending(book, spec.name, {s.student for s in submissions}, conditions, options)

    made = {}
    if pending:
        private = [book.folder / FILE, book.folder, *options.private]
        with (
            sandbox_for(assignment, options.confined, options.device, private) as sandbox,
            open_grader(assignment, sandbox, seed, options.device) as grader,
        ):
            # A broken course stops the run here, and the grades under the old one stay valid.
            grader.key.prepare(seed)
            records.adopt(book, outline, suite)
            conditions = replace(
                conditions, device=grader.job.device, confined=sandbox.settings.confined
            )
            progress(0, len(pending))
            for result in grade_class(grader, _handed(book, pending), len(pending), options.jobs):
                with book.transaction():
                    made[result.student] = records.record(
                        book, pending[result.student], conditions, result
                    )
                progress(len(made), len(pending))
    else:
        records.adopt(book, outline, suite)
    return Update(outline, before, records.current_runs(book, spec.name), made)


def _pending(
    book: Gradebook, name: str, given: set[str], now: Conditions, options: Options
) -> dict[str, int]:
    runs = records.current_runs(book, name)
    # Trust in one submission, or a trial on a GPU, does not extend to those that were not named.
    everybody = options.confined is True and options.device == "cpu"
    pending = {}
    for student, submission in records.current_submissions(book, name).items():
        run = runs.get(student)
        if run is None or run.result.status == "grader_error" or run.conditions.suite != now.suite:
            is_due = everybody or not given or student in given
        else:
            same = run.conditions in (now, replace(now, confined=True)) and now.device == "cpu"
            is_due = (not given or student in given) and (options.force or not same)
        if is_due:
            pending[student] = submission
    return pending


def _handed(book: Gradebook, pending: dict[str, int]) -> Iterator[Handed]:
    return (Handed(student, *records.submitted_files(book, id)) for student, id in pending.items())


def _versions() -> str:
    packages = (f"{name} {version(name)}" for name in ("dl4nlp-autograder", "torch", "numpy"))
    return f"Python {platform.python_version()}, {', '.join(packages)}"
