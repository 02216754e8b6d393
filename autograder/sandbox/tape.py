"""The requests that a test makes of the reference, kept so that others can get them all at once.

A tape ends at the first reply in which the test sees data. A later request could depend on that
data, and so could tell a submission what the reference answered.
"""

from dataclasses import dataclass, field
from typing import Any

from autograder.values import wire


@dataclass
class Tape:
    requests: list[bytes] = field(default_factory=list)
    replies: list[bytes] = field(default_factory=list)
    ended: bool = False
    whole: bool = True  # whether the test made no other request

    def note(self, operation: str, packed: Any, reply: Any) -> None:
        if self.ended:
            self.whole = False
            return
        self.requests.append(wire.encode([operation, packed]))
        self.replies.append(wire.encode(["ok", reply]))
        # The reply to a probe goes to the comparison, and never to the test.
        is_handle = isinstance(reply, list) and reply[0] == "f"
        self.ended = not (operation == "probe" or reply is None or is_handle)

    def cut(self) -> None:
        """A request cannot be kept: it failed, or it brought a function of the test."""
        self.ended, self.whole = True, False
