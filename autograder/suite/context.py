"""One run of one test on one program."""

from typing import Any

import numpy as np

from autograder.errors import GraderError
from autograder.sandbox.proxy import Impl
from autograder.sandbox.session import Session
from autograder.sandbox.tape import Tape
from autograder.suite.expect import Expect
from autograder.suite.rand import Rand
from autograder.values import draws, wire

PUBLIC_SEED = "public"
Records = dict[str, list[Any]]  # for each test, what the reference gave at each check


class TestContext:
    """With `records` it compares. Without, it records."""

    def __init__(self, session: Session, test: str, seed: str, records: Records | None) -> None:
        self.session = session
        self.test = test
        self.seed = draws.derive(seed, test)
        self.recording = records is None
        if records is not None and test not in records:
            raise GraderError(f"There is no record of {test}. Run `autograder build`.")
        self.record = [] if records is None else records[test]
        self.checks = 0
        self.margin = 0.0  # the closest that a passing comparison came to its tolerance
        self.impl = Impl(session)
        self.rand = Rand(session, self.seed)
        self.expect = Expect(self)
        self.tape = Tape()  # filled while recording
        session.begin(
            int(draws.derive(self.seed, "global")[:8], 16), self.tape if self.recording else None
        )

    def reference(self, actual: Any) -> Any:
        """What the reference gave at this check."""
        if self.recording:
            try:
                recorded = wire.unpack(wire.pack(actual))
            except wire.WireError as error:
                raise GraderError(
                    f"{self.test} compares what is not plain data: {error}."
                ) from None
            if any(
                isinstance(x, float | np.ndarray) and np.isnan(x).any()
                for x in wire.leaves(recorded)
            ):
                raise GraderError(f"The reference gives NaN in {self.test}.")
            self.record.append(recorded)
        elif self.checks == len(self.record):
            raise GraderError(f"{self.test} makes more checks than it made of the reference.")
        self.checks += 1
        return self.record[self.checks - 1]
