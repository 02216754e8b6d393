"""Bring an assignment's part of the gradebook up to date, doing only what has changed."""

from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path
from uuid import uuid4

from autograder.course.assignment import Assignment
from autograder.engine.start import open_grader, sandbox_for, versions
from autograder.errors import UnreadableError, UserError, needing
from autograder.gradebook import records
from autograder.gradebook.database import FILE, Gradebook
from autograder.gradebook.records import Conditions, Outline, Run
from autograder.intake.discover import Submission
from autograder.intake.files import gather
from autograder.results import Status, SubmissionResult
from autograder.spec import Spec

UNSETTLED = (Status.GRADER_ERROR, Status.ON_HOLD)  # mending the machine may settle these
BATCH = 50  # submissions to a transaction, so that others get their turn to write


@dataclass(frozen=True)
class Options:
    """The options of `autograder grade`."""

    jobs: int | None = None
    device: str = "cpu"
    confined: bool | None = True  # None: where possible
    force: bool = False
    private: Sequence[Path] = ()
    scheduler: str | None = None
    tell: Callable[[str], None] = print


@dataclass(frozen=True)
class Update:
    """The runs before and after one `autograder grade`."""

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
    suite, seed = records.register(book, outline, assignment.files())
    now = Conditions(suite, seed, versions(), options.device, options.confined is not False)
    before = records.current_runs(book, spec.name)
    take_in(book, spec, submissions, options.force)
    pending = _pending(book, spec.name, {s.student for s in submissions}, now, options, before)
    made: dict[str, Run] = {}
    if not pending:
        records.adopt(book, outline, suite)
        return Update(outline, before, records.current_runs(book, spec.name, before.values()), made)
    progress(0, len(pending))
    with closing(_results(book, assignment, pending, now, options)) as results:
        for result in results:
            conditions = replace(now, device=result.device, confined=result.confined)
            with book.transaction():
                # A broken course gives no result, and the grades under the old one stay valid.
                if not made:
                    records.adopt(book, outline, suite)
                run = records.record(book, pending[result.student], conditions, result)
            made[result.student] = run
            progress(len(made), len(pending))
    return Update(
        outline,
        before,
        records.current_runs(book, spec.name, [*before.values(), *made.values()]),
        made,
    )


def _results(
    book: Gradebook,
    assignment: Assignment,
    pending: dict[str, int],
    now: Conditions,
    options: Options,
) -> Generator[SubmissionResult, None, None]:
    # This imports pytest, which an unchanged class need not wait for.
    from autograder.grading.batch import SubmittedFiles, grade_class

    submitted = (
        SubmittedFiles(student, *records.submitted_files(book, id))
        for student, id in pending.items()
    )
    if options.scheduler:
        with needing("cluster"):
            from autograder.grading.cluster import grade_on_cluster
            from autograder.grading.dask_worker import Workload
        files = assignment.files()
        workload = Workload(
            uuid4().hex, files, now.seed, now.device, options.confined, now.versions
        )
        points = assignment.spec.points
        yield from grade_on_cluster(options.scheduler, workload, submitted, points, options.tell)
        return
    private = [book.folder / FILE, book.folder, *options.private]
    with (
        sandbox_for(assignment, options.confined, options.device, private) as sandbox,
        open_grader(assignment, sandbox, now.seed, options.device) as grader,
    ):
        grader.key.prepare(now.seed)
        yield from grade_class(grader, submitted, len(pending), options.jobs)


def _pending(
    book: Gradebook,
    name: str,
    given: set[str],
    now: Conditions,
    options: Options,
    known: dict[str, Run],
) -> dict[str, int]:
    runs = records.current_runs(book, name, known.values())
    # Trust in one submission, or a context on a GPU, does not extend to those that were not named.
    is_ordinary = options.confined is True and options.device == "cpu"
    # A confined run stays good when confinement is waived. A context on a GPU is always made.
    good = (now, replace(now, confined=True)) if now.device == "cpu" and not options.force else ()
    pending = {}
    for student, submission in records.current_submissions(book, name).items():
        run = runs.get(student)
        is_named = not given or student in given
        if run is None or run.result.status in UNSETTLED or run.conditions.suite != now.suite:
            is_due = is_named or is_ordinary
        else:
            is_due = is_named and run.conditions not in good
        if is_due:
            pending[student] = submission
    return pending
