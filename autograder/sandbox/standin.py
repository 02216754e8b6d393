"""Stand-ins for prerequisites. Their calls are answered by the reference, in another process.

A call carries everything that its answer depends on, and the backward pass repeats the call
with an upstream gradient. So the reference keeps no state, and the submission never sees it.
"""

import dataclasses
import marshal
import random
from collections.abc import Callable, Sequence
from contextlib import suppress
from types import SimpleNamespace
from typing import Any

from autograder.values.wire import map_leaves

Remote = Callable[[dict[str, Any]], Any]


class StandIns:
    """Takes the place of the student's definitions as the program runs, before anything can alias
    them, subclass them or compute a table with them."""

    def __init__(
        self, offered: dict[str, tuple[list[str], bytes, Remote]], uses_torch: bool
    ) -> None:
        """For each name: the methods that it answers, its stub's bytecode, and its callback."""
        self.offered, self.uses_torch = offered, uses_torch
        self.built: dict[str, Any] = {}

    def install(self, namespace: dict[str, Any], just_bound: frozenset[str]) -> None:
        is_main = namespace.get("__name__") == "__main__"
        for name, (methods, stub, remote) in self.offered.items():
            if is_main or name in just_bound or name in namespace:
                if name not in self.built and methods:
                    with suppress(Exception):  # its base class may be imported further down
                        exec(marshal.loads(stub), namespace)
                        self.built[name] = _module(namespace[name], methods, remote)
                elif name not in self.built:
                    self.built[name] = _function(remote, self.uses_torch)
                if name in self.built:
                    namespace[name] = self.built[name]


def _function(remote: Remote, uses_torch: bool) -> Callable[..., Any]:
    def stand_in(*args: Any, **kwargs: Any) -> Any:
        return _call(remote, {"args": args, "kwargs": kwargs}, uses_torch)

    return stand_in


def _module(stub: type[Any], methods: Sequence[str], remote: Remote) -> type:
    """The class as it was handed out, with the reference behind its unfinished methods."""
    given_init = stub.__init__

    def __init__(self: Any, *args: Any, **kwargs: Any) -> None:
        given_init(self, *args, **kwargs)
        vars(self)["_built_from"] = args, kwargs

    def forwarder(method: str) -> Callable[..., Any]:
        def forward(self: Any, *args: Any, **kwargs: Any) -> Any:
            state = self._built_from, self.state_dict(keep_vars=True), self.training
            call = {"args": args, "kwargs": kwargs, "method": method, "state": state}
            return _call(remote, call, uses_torch=True)

        return forward

    stub.__init__ = __init__
    for method in methods:
        setattr(stub, method, forwarder(method))
    return stub


def answer(target: Any, call: dict[str, Any]) -> Any:
    """The reference's end: the output of the call or, given an upstream, its gradients."""
    if "seed" not in call:
        return target(*call["args"], **call["kwargs"])
    from autograder.sandbox import remote_gradients

    return remote_gradients.answer(target, call)


def _call(remote: Remote, call: dict[str, Any], uses_torch: bool) -> Any:
    call = map_leaves(_plain, call)
    if not uses_torch:
        return remote(call)
    from autograder.sandbox import remote_gradients

    return remote_gradients.call_remotely(remote, call | {"seed": random.getrandbits(32)})


def _plain(value: Any) -> Any:
    """A configuration object crosses as its fields."""
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return SimpleNamespace(**dataclasses.asdict(value))
    return value
