"""Notice when an exercise calls a routine that it is meant to write.

A ban is a package (`scipy`), a routine (`numpy.gradient`), or a pattern of names for torch
(`torch.*softmax*`), which matches under every alias because torch reports its own calls.
What torch writes in plain Python it does not report, so that is banned as a routine, by its path.
"""

import importlib
import importlib.abc
import importlib.util
import sys
from collections.abc import Callable, Sequence
from contextlib import ExitStack, nullcontext
from fnmatch import fnmatchcase
from functools import cache
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any, NoReturn, TypeVar

from autograder.spec import describe_ban

T = TypeVar("T")


class Forbidden(BaseException):
    """Not an `Exception`, so that a fallback in the answer does not swallow it."""

    def __init__(self, ban: str) -> None:
        super().__init__(f"This exercise may not use {describe_ban(ban)}.")
        self.ban = ban


class Bans(importlib.abc.MetaPathFinder, importlib.abc.Loader):
    """In place from construction until `close`, and felt only while the answer is running."""

    def __init__(self, bans: Sequence[str], live: dict[str, Any] | None = None) -> None:
        """`live` holds globals that were bound before the bans were in place."""
        self.live = live or {}
        self.packages = [ban for ban in bans if "." not in ban]
        self.patterns = tuple(ban for ban in bans if ban.rpartition(".")[0] == "torch")
        self.tripped: Forbidden | None = None
        self.active = False
        self._undo = ExitStack()
        self.close = self._undo.close
        self._replace_packages()
        for ban in bans:
            if "." in ban and ban not in self.patterns:
                self._replace_routine(ban)

    def trip(self, ban: str) -> NoReturn:
        self.tripped = Forbidden(ban)
        raise self.tripped

    def run(self, function: Callable[[], T], active: bool = True, watch_torch: bool = False) -> T:
        """Watching torch slows each of its calls, so it is left off where no input is at hand."""
        __tracebackhide__ = True
        before, self.active = self.active, active
        try:
            with _watcher()(self) if watch_torch and self.patterns else nullcontext():
                return function()
        finally:
            self.active = before

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        if name.partition(".")[0] in self.packages:
            return importlib.util.spec_from_loader(name, self, is_package=True)
        return None

    def create_module(self, spec: ModuleSpec) -> ModuleType:
        return _Tripwire(spec.name, self.trip)

    def exec_module(self, module: ModuleType) -> None:
        """A tripwire has no code of its own."""

    def _replace_packages(self) -> None:
        def remove() -> dict[str, ModuleType]:
            loaded = tuple(f"{name}." for name in self.packages if name in sys.modules)
            names = [n for n in sys.modules if f"{n}.".startswith(loaded)] if loaded else []
            return {name: sys.modules.pop(name) for name in names}

        def restore() -> None:
            sys.meta_path[:] = [finder for finder in sys.meta_path if finder is not self]
            remove()
            sys.modules.update(real)

        real = remove()
        sys.meta_path.insert(0, self)
        self._undo.callback(restore)
        for name, value in list(self.live.items()):
            home = value.__name__ if isinstance(value, ModuleType) else _module_of(value)
            if home.partition(".")[0] in self.packages:
                self._rebind(name, _Tripwire(home, self.trip))

    def _rebind(self, name: str, value: Any) -> None:
        self._undo.callback(self.live.__setitem__, name, self.live[name])
        self.live[name] = value

    def _replace_routine(self, ban: str) -> None:
        module_name, _, name = ban.rpartition(".")
        module = importlib.import_module(module_name)
        real = getattr(module, name)
        # A class is caught under every name, and with its subclasses. A function is caught where
        # the ban names it and where it is defined.
        owners: list[Any] = [module]
        home = sys.modules.get(getattr(real, "__module__", None) or "")
        if isinstance(real, type):
            owners, name, real = [real], "__init__", real.__init__  # type: ignore[misc]
        elif home and home is not module and vars(home).get(name) is real:
            owners.append(home)

        def guarded(*args: Any, **kwargs: Any) -> Any:
            return self.trip(ban) if self.active else real(*args, **kwargs)

        for owner in owners:
            setattr(owner, name, guarded)
            self._undo.callback(setattr, owner, name, real)
        for alias in [alias for alias, value in self.live.items() if value is real]:
            self._rebind(alias, guarded)


def _module_of(value: Any) -> str:
    return str(getattr(value, "__module__", "")) if callable(value) else ""


class _Tripwire(ModuleType):
    """Stands for a banned package and everything in it. Importing is free; calling is not."""

    def __init__(self, name: str, trip: Callable[[str], NoReturn]) -> None:
        super().__init__(name)
        self._trip = trip

    def __getattr__(self, name: str) -> "_Tripwire":
        if name.startswith("__"):
            raise AttributeError(name)
        return _Tripwire(f"{self.__name__}.{name}", self._trip)

    def __call__(self, *args: object, **kwargs: object) -> NoReturn:
        self._trip(self.__name__.partition(".")[0])

    def __mro_entries__(self, bases: object) -> NoReturn:
        self()

    def __instancecheck__(self, instance: object) -> bool:
        return False


@cache
def _ban_for(patterns: tuple[str, ...], name: str) -> str | None:
    routine = "torch." + name.partition(".")[0]  # an operator's overload follows a dot
    return next((pattern for pattern in patterns if fnmatchcase(routine, pattern)), None)


@cache
def _watcher() -> Callable[[Bans], Any]:
    from torch.overrides import TorchFunctionMode

    class Watcher(TorchFunctionMode):
        def __init__(self, bans: Bans) -> None:
            super().__init__()
            self.bans = bans

        def __torch_function__(
            self, func: Any, types: Any, args: Any = (), kwargs: Any = None
        ) -> Any:
            __tracebackhide__ = True
            ban = _ban_for(self.bans.patterns, getattr(func, "__name__", ""))
            if ban and self.bans.active:
                self.bans.trip(ban)
            return func(*args, **(kwargs or {}))

    return Watcher
