"""Answer the calls that a submission makes to its stand-ins, from the reference."""

from typing import Any

from autograder.engine.answer_key import AnswerKey, run_reference
from autograder.sandbox.faults import RemoteError, Stopped
from autograder.sandbox.process import ChildProcess
from autograder.sandbox.proxy import Impl
from autograder.sandbox.session import Session
from autograder.sandbox.transport import Refused
from autograder.spec import Exercise


class StandInServer:
    """A process with the reference. Submissions choose its arguments, so it is not the key's."""

    def __init__(self, key: AnswerKey, process: ChildProcess) -> None:
        self.key, self.process = key, process
        self._loaded: Session | None = None
        self._is_open = self._must_be_fresh = False

    def prepare(self, fresh: bool) -> None:
        """Before each attempt. A `fresh` process has served no other exercise or student."""
        self._must_be_fresh = fresh

    def restart_clock(self) -> None:
        self._is_open = False

    def answer(self, exercise: Exercise, call: dict[str, Any]) -> Any:
        if call.get("method") not in (exercise.methods or (None,)):
            raise Refused(f"the correct `{exercise.name}` has no such method")
        if self._must_be_fresh:
            self.process.stop()
        session, self._must_be_fresh = self.process.session(), False
        try:
            if session is not self._loaded:
                run_reference(session, self.key.program())
                self._loaded, self._is_open = session, False
            if not self._is_open:
                session.open(Exercise("", 0, exercise.seconds), exercise.seconds)
                self._is_open = True
            return session.ask("answer", getattr(Impl(session), exercise.name), call)
        except RemoteError as error:
            raise Refused(
                f"the correct `{exercise.name}` raised {error.fault.type} on these arguments"
            ) from None
        except Stopped as stop:
            if session.transport.alive:
                raise  # it is the submission that was stopped, inside a callback
            raise Stopped(
                stop.status, f"The correct `{exercise.name}` was overwhelmed by its calls."
            ) from None
