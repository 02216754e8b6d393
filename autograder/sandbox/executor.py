"""The submission's end of a session: carry out requests on its code.

Nothing here is trusted. A submission can replace any of it, and gains only what it could have
had by returning other values.
"""

import inspect
import linecache
import marshal
import operator
import pickle
import random
import sys
import traceback
from collections.abc import Callable
from functools import partial
from types import MappingProxyType, ModuleType
from typing import Any, cast

import msgspec
import numpy as np

from autograder.program import Program
from autograder.sandbox import standin
from autograder.sandbox.bans import Bans, Forbidden
from autograder.sandbox.faults import Fault
from autograder.sandbox.namespace import Modules
from autograder.values import wire

MAX_TEXT = 4000


class Graded:
    """`impl` as the code under `@inside` sees it."""

    def __init__(self, get: Callable[[str], Any]) -> None:
        self._get = get

    def __getattr__(self, name: str) -> Any:
        return self._get(name)


class Executor:
    program: Program
    modules: Modules | None = None

    def __init__(
        self, call_back: Callable[[int, Any], Any], live: dict[str, Any] | None = None
    ) -> None:
        """With `live`, a notebook's globals, definitions come from there and not from a program."""
        self.call_back, self.live = call_back, live
        self.objects: list[Any] = []
        self.bans = Bans(())
        self.device = "cpu"
        self.tensors: ModuleType | None = None
        self.place: Callable[[np.ndarray], Any] | None = None
        self.in_backward = False
        self.recursion_limit = sys.getrecursionlimit()

    def handle(self, operation: str, packed: Any) -> Any:
        """Carry out one request. Its result is packed; its exceptions are the caller's."""
        __tracebackhide__ = True
        self.in_backward = False
        if operation in ("load", "open", "begin"):
            return getattr(self, operation)(*self.unpack(packed))
        try:
            # Naming a definition runs its statements.
            arguments = self.bans.run(partial(self.unpack, packed))
            result = self.pack(getattr(self, operation)(*arguments))
        finally:
            tripped, self.bans.tripped = self.bans.tripped, None
            if tripped:  # even if the answer caught it
                raise tripped
        return result

    def load(self, program: bytes, uses_torch: bool, device: str) -> None:
        self.program = msgspec.msgpack.decode(program, type=Program)
        self.device = device
        if uses_torch:
            from autograder.sandbox import tensors

            self.tensors, self.place = tensors, tensors.placer(device)
        for file, text in self.program.sources.items():
            linecache.cache[file] = (len(text), None, text.splitlines(keepends=True), file)

    def start_device(self, slot: int, memory_mb: int) -> None:
        assert self.tensors is not None
        self.tensors.start_device(self.device, slot, memory_mb)

    def open(self, banned: list[str], stand_ins: dict[str, tuple[list[str], Any]]) -> None:
        """Start an exercise on a fresh copy of the program."""
        self.close()
        self.modules = Modules(self.program)
        self.bans = Bans(banned, self.live)
        vars(self.modules.main.module).update(self.live or {})
        replaced: dict[str, Any] = {}
        for name, (methods, remote) in stand_ins.items():
            if methods:
                replaced[name] = standin.module(self._stub_class(name, stand_ins), methods, remote)
            else:
                replaced[name] = standin.function(remote, self.tensors is not None)
            self.modules.main.replace(replaced)

    def close(self) -> None:
        sys.setrecursionlimit(self.recursion_limit)
        self.bans.close()
        if self.modules:
            self.modules.close()

    def begin(self, seed: int) -> None:
        """Start a test."""
        self.objects.clear()
        random.seed(seed)
        np.random.seed(seed)
        if self.tensors:
            self.tensors.reset(seed, self.device)

    def call(self, target: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        __tracebackhide__ = True
        kwargs = _rename(target, args, kwargs)
        builds_module = self.tensors is not None and self.tensors.is_module_class(target)
        result = self.bans.run(partial(target, *args, **kwargs), watch_torch=not builds_module)
        return self.tensors.to_device(result, self.device) if self.tensors else result

    def operate(self, name: str, *operands: Any) -> Any:
        __tracebackhide__ = True
        builtin: dict[str, Any] = {"getattr": getattr, "setattr": setattr, "len": len, "list": list}
        return self.call(builtin.get(name) or getattr(operator, name), operands, {})

    def probe(
        self, target: Any, args: tuple[Any, ...], kwargs: dict[str, Any], seed: str | None
    ) -> Any:
        """A call's output, the arguments that it changed and, given a seed, its gradients."""
        __tracebackhide__ = True
        given: dict[Any, Any] = dict(enumerate(args)) | kwargs
        before = {name: _image(value) for name, value in given.items()}
        if seed:
            assert self.tensors is not None
            sources, given = self.tensors.track(given)
        positional = tuple(given[index] for index in range(len(args)))
        output = self.call(target, positional, {name: given[name] for name in kwargs})
        changed = {name: value for name, value in given.items() if _image(value) != before[name]}
        if not seed:
            return output, changed, {}, {}
        assert self.tensors is not None
        self.in_backward = True
        sources = {name: value for name, value in sources.items() if self.tensors.floats(value)}
        upstream = self.tensors.random_upstream(output, seed)
        gradients = self.tensors.pull_back(
            output, upstream, (sources, self.tensors.parameters(target))
        )
        self.in_backward = False
        return output, changed, *gradients

    def randomise(self, module: Any, seed: str, scale: float) -> None:
        assert self.tensors is not None
        self.tensors.randomise(module, seed, scale)

    def answer(self, target: Any, call: dict[str, Any]) -> Any:
        return standin.answer(target, call)

    def pack(self, value: Any) -> Any:
        return wire.pack(value, self._keep)

    def unpack(self, packed: Any) -> Any:
        return wire.unpack(packed, self._resolve, self.place)

    def fault(self, error: BaseException) -> Fault:
        if isinstance(error, wire.WireError):
            return Fault("unsendable", message=str(error))
        if self.modules:
            error = self.modules.main.root_cause(error)
        # Summaries read no source until asked, which matters after a runaway recursion.
        frames = [
            (f.f_code.co_filename, line) for f, line in traceback.walk_tb(error.__traceback__)
        ]
        if isinstance(error, SyntaxError):
            frames.append((str(error.filename), error.lineno or 0))
        own = [frame for frame in frames if frame[0] in self.program.sources]
        file, line = own[-1] if own else ("", 0)
        if isinstance(error, Forbidden):
            return Fault("forbidden", error.ban, file, line)
        kind = next(base for base in type(error).__mro__ if base.__module__ == "builtins")
        message = _clean(traceback.format_exception_only(error)[-1].strip())
        steps = [
            f"{file}, line {line}: {self.program.quote(file, line)}" for file, line in own[-8:]
        ]
        return Fault(
            "backward" if self.in_backward else "raised",
            kind.__name__,
            file,
            line,
            _clean(str(getattr(error, "name", None) or "")),
            message,
            _clean("\n".join([*steps, message])),
        )

    def _stub_class(self, name: str, stand_ins: dict[str, Any]) -> type:
        assert self.modules is not None
        main, stub = self.modules.main, self.program.stubs[name]
        bound = {bound for statement in main.statements for bound in statement.binds}
        for other in bound.intersection(stub.reads).difference(stand_ins):
            try:
                main.get(other)
            except Exception:  # it is reported if the class turns out to need it
                continue
        exec(marshal.loads(cast(bytes, stub.code)), vars(main.module))
        return vars(main.module)[name]

    def _keep(self, value: Any) -> list[Any]:
        self.objects.append(value)
        return ["handle", len(self.objects) - 1]

    def _use_callback(self, key: int, args: Any, kwargs: Any) -> Any:
        """What the test does in a callback is not the answer's doing, so no ban applies."""
        send = partial(self.call_back, key, self.pack((args, kwargs)))
        reply = self.bans.run(send, active=False)
        if self.tensors and self.device != "cpu" and self.tensors.are_on_the_cpu((args, kwargs)):
            return wire.unpack(reply, self._resolve, self.tensors.placer("cpu"))
        return self.unpack(reply)

    def _resolve(self, reference: list[Any]) -> Any:
        __tracebackhide__ = True
        kind, key = reference
        match kind:
            case "handle":
                return self.objects[key]
            case "callback":
                return lambda *args, **kwargs: self._use_callback(key, args, kwargs)
            case "shipped":  # from the grader, never from a submission
                return pickle.loads(key)
        assert self.modules is not None
        return self.modules.main.get(key) if kind == "name" else Graded(self.modules.main.get)


def _clean(text: str) -> str:
    return text[:MAX_TEXT].encode(errors="replace").decode()


def _image(value: Any) -> bytes:
    """Equal for equal plain data, and for all other objects."""
    return wire.encode(wire.pack(value, lambda other: None))


def _rename(target: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> dict[str, Any]:
    """Hand arguments to parameters that the student has renamed, in order."""
    function = getattr(target, "forward", target) if not isinstance(target, type) else target
    code = getattr(function, "__code__", None)
    if not kwargs or (code and kwargs.keys() <= set(code.co_varnames[: code.co_argcount])):
        return kwargs
    try:
        parameters = inspect.signature(function).parameters
    except (TypeError, ValueError):
        parameters = MappingProxyType({})
    if any(p.kind in (p.VAR_KEYWORD, p.VAR_POSITIONAL) for p in parameters.values()):
        return kwargs
    free = iter([name for name in list(parameters)[len(args) :] if name not in kwargs])
    return {name if name in parameters else next(free, name): kwargs[name] for name in kwargs}
