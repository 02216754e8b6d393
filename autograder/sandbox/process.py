"""A place for one program at a time, whose process is started when it is needed."""

from contextlib import suppress

from autograder.errors import GraderError
from autograder.program import Program
from autograder.sandbox.launcher import Launcher, Sandbox
from autograder.sandbox.session import Session
from autograder.sandbox.transport import SocketTransport
from autograder.spec import Spec


class ChildProcess:
    def __init__(self, sandbox: Sandbox, spec: Spec, device: str = "cpu") -> None:
        self.sandbox, self.spec, self.device = sandbox, spec, device
        self.slot = 0  # seats with consecutive slots use different GPUs
        self._launcher: Launcher | None = None
        self._session: Session | None = None
        self._program: Program | None = None

    @property
    def is_fresh(self) -> bool:
        """Whether the next request goes to a process in which nothing has run."""
        return not (self._session and self._session.transport.alive and self._session.used)

    def session(self, program: Program) -> Session:
        """The running process, with `program` loaded. Call `vacate` between two students."""
        if self._session is None or not self._session.transport.alive:
            self._launcher = self._launcher or self.sandbox.launcher()
            self._session = Session(
                SocketTransport(self._launcher, self.spec.limits), self.spec, self.device
            )
            self._program = None
        if program is not self._program:
            self._session.load(program)
            if self._program is None and self.device != "cpu" and self.spec.uses_torch:
                self._session.start_device(self.slot)
            self._program = program
        return self._session

    def vacate(self) -> None:
        session, self._session = self._session, None
        if session:
            session.close()

    def close(self) -> None:
        """Give the launcher up. The next session opens another."""
        with suppress(GraderError):  # the launcher may be what is broken
            self.vacate()
        launcher, self._launcher = self._launcher, None
        if launcher:
            launcher.close()
