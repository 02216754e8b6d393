"""The grader's end of a session: requests to a submission, and its callbacks into a test."""

from collections import deque
from collections.abc import Callable, Mapping
from importlib import import_module
from typing import Any

import msgspec

from autograder.errors import GraderError
from autograder.program import Program
from autograder.sandbox.faults import Fault, RemoteError, Stopped
from autograder.sandbox.memo import Memo
from autograder.sandbox.proxy import Impl, Proxy, Shipped
from autograder.sandbox.tape import Tape
from autograder.sandbox.transport import NONSENSE, Refused, Transport
from autograder.spec import Exercise, Spec
from autograder.values import wire

MAX_NESTING = 16
DEVICE_SECONDS = 120


class Session:
    def __init__(self, transport: Transport, spec: Spec, device: str = "cpu") -> None:
        self.transport, self.spec, self.device = transport, spec, device
        self.callbacks: list[Callable[..., Any]] = []
        self.calls_left = self.nesting = 0
        self.stand_ins: dict[int, str] = {}  # by the key of their callback
        self.called: set[str] = set()  # those of them that this exercise has called
        self.memo: Memo | None = None
        self.seed = self.calls = self.references = 0
        self.tape: Tape | None = None
        self.played: deque[tuple[bytes, bytes]] = deque()
        self.used = False  # whether any of the submission's code has run in this process
        self.tensor = import_module("torch").from_numpy if spec.uses_torch else None

    def load(self, program: Program) -> None:
        self._tell("load", msgspec.msgpack.encode(program), self.spec.uses_torch, self.device)

    def start_device(self, slot: int) -> None:
        """Before the submission's code, so that neither the wait nor a failure is its own."""
        self.transport.allow(DEVICE_SECONDS)
        packed = wire.pack((slot, self.spec.limits.memory_mb))
        try:
            self.transport.ask("start_device", packed, self._call_back)
        except (RemoteError, Stopped) as error:
            raise GraderError(f"The device {self.device} could not be started. {error}") from None

    def open(
        self,
        exercise: Exercise,
        seconds: float,
        stand_ins: Mapping[str, Callable[..., Any]] | None = None,
        memo: Memo | None = None,
    ) -> None:
        """Start an exercise: a fresh namespace, its bans, its stand-ins and its clock."""
        self.callbacks.clear()
        self.tape, self.memo = None, memo
        self.stand_ins, self.called = dict(enumerate(stand_ins or ())), set()
        self.calls_left = self.spec.limits.callbacks
        offered = {
            name: (self.spec.exercise(name).methods, remote)
            for name, remote in (stand_ins or {}).items()
        }
        self.transport.allow(seconds)
        self._tell("open", exercise.banned, offered)

    def begin(self, seed: int, tape: Tape | None = None) -> None:
        """Start a test. Its requests are kept on `tape`."""
        self.tape, self.seed, self.calls = tape, seed, 0
        self.played.clear()
        self._tell("begin", seed)

    def play(self, tape: Tape) -> bool:
        """Make the tape's requests in one round trip. The test then finds their replies waiting.

        Returns whether these are the reference's, to the last bit, for the whole test.
        """
        self.used = True
        try:
            replies = self.transport.ask("play", tape.requests, self._call_back)
        except RemoteError:  # together they are too large, so the test asks for them one by one
            return False
        if not isinstance(replies, list) or not all(type(reply) is bytes for reply in replies):
            raise self._nonsense()
        self.played.extend(zip(tape.requests, replies, strict=False))
        return tape.whole and replies == tape.replies

    def ask(self, operation: str, *arguments: Any, tensors: bool = True) -> Any:
        """Make a request of the executor. Without `tensors`, they come back as NumPy arrays."""
        __tracebackhide__ = True
        self.used = True
        packed = wire.pack(arguments, self._refer)
        if self.played:
            request, reply = self.played.popleft()
            if request == wire.encode([operation, packed]):
                return self._unpack(self._content(reply), tensors)
            self.played.clear()
        tape = self.tape
        try:
            reply = self.transport.ask(operation, packed, self._call_back)
        except RemoteError:
            if tape:
                tape.cut()
            raise
        if tape:
            tape.note(operation, packed, reply)
        return self._unpack(reply, tensors)

    def close(self) -> None:
        self.transport.close()

    def _tell(self, operation: str, *arguments: Any) -> None:
        self.transport.tell(operation, wire.pack(arguments, self._refer))

    def _unpack(self, packed: Any, tensors: bool = True) -> Any:
        try:
            return wire.unpack(packed, self._proxy, self.tensor if tensors else None)
        except wire.WireError:
            raise self._nonsense() from None

    def _content(self, reply: bytes) -> Any:
        __tracebackhide__ = True
        try:
            kind, content = msgspec.convert(wire.decode(reply), tuple[str, Any])
            if kind == "ok":
                return content
            raise RemoteError(msgspec.convert(content, Fault))
        except (wire.WireError, msgspec.ValidationError):
            raise self._nonsense() from None

    def _nonsense(self) -> Stopped:
        self.close()
        return Stopped("crashed", NONSENSE)

    def _proxy(self, reference: Any) -> Proxy:
        self.references += 1
        match reference:
            case ["handle", int(index)]:
                return Proxy(self, ["handle", index])
        raise wire.WireError("unknown kind of reference")

    def _refer(self, value: Any) -> list[Any]:
        self.references += 1
        if isinstance(value, Impl):
            return ["impl", None]
        if isinstance(value, Proxy) and value._session is self:
            return value._reference
        if isinstance(value, Shipped):
            return ["shipped", value.pickled]
        if not callable(value):
            raise GraderError(f"A test passes a {type(value).__name__}, which cannot be sent.")
        if self.tape:
            self.tape.cut()
        self.callbacks.append(value)
        return ["callback", len(self.callbacks) - 1]

    def _call_back(self, key: Any, packed: Any) -> Any:
        self.calls_left -= 1
        if self.calls_left < 0:
            limit = self.spec.limits.callbacks
            raise Stopped("timeout", f"It made more than {limit} calls to the given functions.")
        if self.nesting >= MAX_NESTING:
            raise Refused("calls of given functions are nested too deeply")
        if type(key) is not int or key not in self.stand_ins:
            return self._serve(key, packed)
        self.called.add(self.stand_ins[key])
        self.calls += 1
        if self.memo is None:
            return self._serve(key, packed)
        # Its place in the test is part of a call, or a random function would repeat itself.
        call = self.memo.key(self.stand_ins[key], self.seed, self.calls, packed)
        if call in self.memo.replies:
            return wire.decode(self.memo.replies[call])
        references = self.references
        reply = self._serve(key, packed)
        if self.references == references:  # nothing but plain data has crossed
            self.memo.keep(call, reply)
        return reply

    def _serve(self, key: Any, packed: Any) -> Any:
        self.nesting += 1
        try:
            args, kwargs = self._unpack(packed)
            return wire.pack(self.callbacks[key](*args, **kwargs), self._refer)
        except (Refused, GraderError):
            raise
        except Exception as error:  # the arguments are the submission's, so the fault is too
            raise Refused("a given function cannot work with these arguments") from error
        finally:
            self.nesting -= 1
