"""Grade one submission after another."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from autograder.course.assignment import Assignment
from autograder.errors import UnreadableError
from autograder.grading.answer_key import AnswerKey
from autograder.grading.feedback import exercise_result, not_attempted
from autograder.intake.files import in_memory, read_code
from autograder.intake.load import load
from autograder.intake.written import written_answers
from autograder.program import Program
from autograder.results import ExerciseResult, Status, SubmissionResult
from autograder.sandbox.faults import RemoteError, Stopped
from autograder.sandbox.launcher import Sandbox
from autograder.sandbox.memo import Memo
from autograder.sandbox.process import ChildProcess
from autograder.sandbox.proxy import Impl
from autograder.sandbox.transport import Refused
from autograder.spec import Exercise
from autograder.suite.context import PUBLIC_SEED
from autograder.suite.diagnose import diagnose, is_telling
from autograder.suite.outcome import Outcome
from autograder.suite.runner import Suite, SuiteRun, Test

# A process that has run other exercises gets this share of the time limit. What fails there is
# tried again in a fresh process with all of it, so an endless loop costs little more than once.
FIRST_SHARE = 0.1


@dataclass(frozen=True)
class Job:
    """All that a worker needs."""

    assignment: Assignment
    sandbox: Sandbox
    seed: str
    device: str = "cpu"
    devices: int = 1

    def ungraded(self, student: str, status: Status, problem: str) -> SubmissionResult:
        points, confined = self.assignment.spec.points, self.sandbox.settings.confined
        return SubmissionResult(
            student, status, None, points, problem=problem, device=self.device, confined=confined
        )


class Grader:
    def __init__(self, job: Job) -> None:
        self.job = job
        self.spec = spec = job.assignment.spec
        if spec.uses_torch:
            import torch

            torch.set_num_threads(1)
        self.suite = Suite(spec, *job.assignment.tests)
        self.student = ChildProcess(job.sandbox, spec, job.device)
        # Submissions choose the arguments of stand-ins, so those never share the key's process.
        self.stand_in = ChildProcess(job.sandbox, spec)
        self.memo = Memo()
        self.key = AnswerKey(job.assignment, self.suite, ChildProcess(job.sandbox, spec))

    def close(self) -> None:
        for process in (self.student, self.stand_in, self.key.process):
            process.close()

    def grade(self, student: str, files: dict[str, bytes]) -> SubmissionResult:
        if not files:
            return self.job.ungraded(student, "missing", "Nothing was handed in.")
        try:
            code = read_code(in_memory(files), self.spec.limits)
            loaded = load(self.spec, code)
            answers = written_answers(self.spec, code, loaded.file)
            exercises = self.grade_program(loaded.program)
        except UnreadableError as error:
            return self.job.ungraded(student, "unreadable", str(error))
        except Exception as error:
            self.close()  # whatever went wrong, the next student starts with new processes
            return self.job.ungraded(student, "grader_error", f"{type(error).__name__}: {error}")
        return SubmissionResult(
            student,
            "graded",
            sum(exercise.score for exercise in exercises),
            self.spec.points,
            tuple(exercises),
            loaded.file,
            notes=loaded.notes,
            flags=loaded.flags,
            answers=answers,
            device=self.job.device,
            confined=self.job.sandbox.settings.confined,
        )

    def grade_program(
        self, program: Program, only: Collection[str] | None = None
    ) -> list[ExerciseResult]:
        results: list[ExerciseResult] = []
        try:
            for exercise in self.spec.exercises:
                if only is None or exercise.name in only:
                    results.append(self._grade_exercise(program, exercise, results))
        finally:
            self.student.vacate()
        return results

    def _grade_exercise(
        self, program: Program, exercise: Exercise, earlier: Sequence[ExerciseResult]
    ) -> ExerciseResult:
        if exercise.name in program.blank:
            return not_attempted(exercise)
        failed = {result.name: result.status for result in earlier if result.status != "passed"}
        broken = program.prerequisites(exercise, list(failed))
        attempt, used, public = self._confirmed(program, exercise, broken)
        if attempt.status == "forbidden":
            # The call may belong to a prerequisite, which has bans of its own.
            everything = program.prerequisites(exercise, [result.name for result in earlier])
            if everything != broken:
                attempt, used, public = self._confirmed(program, exercise, everything)
        # The answer may be written to suit the student's own prerequisite, or use it in a way
        # that no stand-in can serve.
        if attempt.failures and broken and not {*broken} <= program.blank:
            self.student.vacate()
            loops = attempt.status == "timeout" or any(failed[n] == "timeout" for n in broken)
            share = FIRST_SHARE if loops else 1
            own, _ = self._attempt(program, exercise, (), share, until_failure=True)
            if not own.failures:
                return exercise_result(exercise, own)
        diagnosis = None
        if is_telling(attempt):
            diagnosis = diagnose(attempt, self.key.fingerprints(exercise, self.job.seed))
        return exercise_result(exercise, attempt, diagnosis, public, used)

    def _confirmed(
        self, program: Program, exercise: Exercise, replaced: Sequence[str]
    ) -> tuple[SuiteRun, list[str], Outcome | None]:
        """An attempt whose failure, if any, owes nothing to what ran before it."""
        is_final = self.student.is_fresh and (self.stand_in.is_fresh or not replaced)
        share = 1 if is_final else FIRST_SHARE
        attempt, used = self._attempt(program, exercise, replaced, share, hasty=not is_final)
        if not attempt.failures:
            return attempt, used, None
        self.student.vacate()
        if replaced:
            self.stand_in.vacate()  # it has served other exercises, and other students
        public = None
        failed = {failure.test for failure in attempt.failures}
        shown = [test for test in self.suite.public(exercise) if test.name in failed][:1]
        if shown and attempt.status in ("failed", "raised"):
            # First, while this process has no hidden input that it could pass off as output.
            example, _ = self._attempt(program, exercise, replaced, FIRST_SHARE, shown)
            public = next(iter(example.failures), None)
        if not is_final:
            attempt, used = self._attempt(program, exercise, replaced, 1)
        return attempt, used, public if attempt.failures else None

    def _attempt(
        self,
        program: Program,
        exercise: Exercise,
        replaced: Sequence[str],
        share: float,
        public: Sequence[Test] = (),
        hasty: bool = False,
        until_failure: bool = False,
    ) -> tuple[SuiteRun, list[str]]:
        """The attempt, and those of the `replaced` prerequisites that it called.

        It runs all tests on the secret inputs, or else the `public` ones on the public inputs.
        A `hasty` one uses the tapes and the memo, so only its success may count.
        """
        seed = PUBLIC_SEED if public else self.job.seed
        right, tests = self.key.recording(exercise, seed), public or self.key.tests(exercise, seed)
        asked: set[str] = set()
        stand_ins: dict[str, Callable[..., Any]] = {
            name: partial(self._answer, self.spec.exercise(name), asked) for name in replaced
        }
        session, seconds = self.student.session(program), share * exercise.seconds
        attempt = self.suite.attempt(
            *(session, program, exercise, tests, seed, right.records, seconds, stand_ins),
            tapes=right.tapes if hasty else None,
            memo=self.memo if hasty else None,
            until_failure=hasty or until_failure,
        )
        return attempt, [name for name in replaced if name in session.called]

    def _answer(self, prerequisite: Exercise, asked: set[str], call: dict[str, Any]) -> Any:
        """What the reference makes of a call to a stand-in."""
        if call.get("method") not in (prerequisite.methods or (None,)):
            raise Refused(f"the correct `{prerequisite.name}` has no such method")
        session = self.stand_in.session(self.key.program())
        if not asked or not session.used:
            session.open(Exercise("", 0, prerequisite.seconds), prerequisite.seconds)
        asked.add(prerequisite.name)
        try:
            return session.ask("answer", getattr(Impl(session), prerequisite.name), call)
        except RemoteError as error:
            raise Refused(
                f"the correct `{prerequisite.name}` raised {error.fault.type} on these arguments"
            ) from None
        except Stopped as stop:
            if session.transport.alive:
                raise  # it is the submission that was stopped, inside a callback
            raise Stopped(
                stop.status, f"The correct `{prerequisite.name}` was overwhelmed by its calls."
            ) from None
