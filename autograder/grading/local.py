"""A student's own check: the public tests, in this process, against the snapshot."""

from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from autograder.errors import UserError
from autograder.grading.feedback import exercise_result, not_attempted
from autograder.intake import files
from autograder.intake.discover import Submission, single
from autograder.intake.load import Loaded, load
from autograder.results import ExerciseResult, SubmissionResult
from autograder.sandbox.links import LocalLink
from autograder.sandbox.session import Session
from autograder.spec import Spec
from autograder.suite.diagnose import diagnose
from autograder.suite.runner import Suite
from autograder.suite.snapshot import Snapshot, read_snapshot, tests_file
from autograder.suite.trial import PUBLIC_SEED


@dataclass(frozen=True)
class Workplace:
    """An assignment's folder, as a student has it."""

    folder: Path
    snapshot: Snapshot
    loaded: Loaded

    @staticmethod
    def at(folder: Path, work: Path | None = None) -> "Workplace":
        """`work` is the file to check, if it is not the one that the grader would pick here."""
        snapshot = read_snapshot(folder)
        return Workplace(folder, snapshot, load_work(snapshot.spec, work or folder))


def load_work(spec: Spec, path: Path) -> Loaded:
    submission = single(path)
    if path.is_dir():
        # Named from inside the folder, so that a debugger finds them. Archives here are copies.
        entries = [p for p in sorted(path.iterdir()) if not files.is_litter(p.name)]
        submission = Submission(
            submission.student, tuple(partial(_code_in, entry) for entry in entries)
        )
    found = files.read_code(submission.members(), spec.limits)
    found.pop(tests_file(spec), None)
    if not found:
        raise UserError(f"{path} holds neither {spec.stem}.py nor {spec.stem}.ipynb.")
    return load(spec, found)


def _code_in(path: Path) -> list[files.Member]:
    return [member for member in files.on_disk(path) if files.is_code(member.path.name)]


def check(workplace: Workplace, only: tuple[str, ...] = ()) -> SubmissionResult:
    snapshot, program = workplace.snapshot, workplace.loaded.program
    spec, records = snapshot.spec, snapshot.records
    suite = Suite(spec, workplace.folder / tests_file(spec))
    if unknown := [name for name in only if name not in suite.tests]:
        raise UserError(
            f"There is no exercise {unknown[0]!r}. Choose from: {', '.join(suite.tests)}."
        )
    wanted = {
        name for e in spec.exercises if not only or e.name in only for name in (e.name, *e.needs)
    }
    results: list[ExerciseResult] = []
    with closing(Session(LocalLink(transparent=False), spec)) as session:
        session.load(program)
        for exercise in (e for e in spec.exercises if e.name in wanted):
            if exercise.name in program.blank:
                results.append(not_attempted(exercise))
                continue
            broken = program.prerequisites(
                exercise, [r.name for r in results if r.status != "passed"]
            )
            looping = any(r.status == "timeout" for r in results if r.name in broken)
            seconds = exercise.seconds / 10 if looping else None
            tests = suite.public(exercise)
            attempt = suite.attempt(
                session, program, exercise, tests, PUBLIC_SEED, records, seconds
            )
            failures = attempt.failures
            # There is no reference here to stand in, so a dependent's failure says nothing yet.
            diagnosis = None if broken else diagnose(attempt, snapshot.fingerprints[exercise.name])
            shown = failures[0] if failures and not broken else None
            results.append(
                exercise_result(
                    exercise, attempt, diagnosis, shown, waits_for=broken if failures else ()
                )
            )
    return SubmissionResult(
        "you",
        "graded",
        sum(result.score for result in results),
        sum(result.max_score for result in results),
        tuple(results),
        workplace.loaded.file,
        notes=workplace.loaded.notes,
    )
