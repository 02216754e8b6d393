"""What stand-ins have answered. Right code makes the same calls, whoever has written it."""

import hashlib
from typing import Any

from autograder.spec import MB
from autograder.values import wire

ROOM = 16 * MB
OVERHEAD = 150  # bytes for each entry of the table


class Memo:
    def __init__(self) -> None:
        self.replies: dict[bytes, bytes] = {}
        self.size = 0

    @staticmethod
    def key(*call: Any) -> bytes:
        return hashlib.sha256(wire.encode(call)).digest()

    def keep(self, key: bytes, packed: Any) -> None:
        reply = wire.encode(packed)
        if self.size + len(reply) > ROOM:
            self.replies, self.size = {}, 0
        self.replies[key] = reply
        self.size += len(reply) + OVERHEAD
