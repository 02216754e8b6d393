"""What one test is given for one run on one program."""

from autograder.sandbox.proxy import Impl
from autograder.sandbox.session import Session
from autograder.suite.expect import Expect
from autograder.suite.rand import Rand
from autograder.suite.recording import Recording, Records
from autograder.values import draws


class TestContext:
    """The values of the fixtures `impl`, `rand` and `expect`. Making it starts the test."""

    def __init__(self, session: Session, test: str, seed: str, records: Records | None) -> None:
        seed = draws.derive(seed, test)
        self.recording = Recording(test, records)
        self.impl = Impl(session)
        self.rand = Rand(session, seed)
        self.expect = Expect(session, self.recording, seed)
        session.begin(int(draws.derive(seed, "global")[:8], 16))
