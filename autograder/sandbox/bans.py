"""Notice when an exercise calls a routine that it is meant to write.

A ban is a package (`scipy`), a routine (`numpy.gradient`), or a pattern of names for torch
(`torch.*softmax*`), which matches under every alias because torch reports its own calls.
What torch writes in plain Python it does not report, so that is banned as a routine, by its path.
"""

import importlib
import importlib.abc
import importlib.util
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from fnmatch import fnmatchcase
from functools import cache
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any, NoReturn

from autograder.spec import describe_ban


class Forbidden(BaseException):
    """Not an `Exception`, so that a fallback in the answer does not swallow it."""

    def __init__(self, ban: str) -> None:
        super().__init__(f"This exercise may not use {describe_ban(ban)}.")
        self.ban = ban


class Bans(importlib.abc.MetaPathFinder, importlib.abc.Loader):
    def __init__(self, bans: Sequence[str]) -> None:
        self.packages = [ban for ban in bans if "." not in ban]
        self.patterns = tuple(ban for ban in bans if ban.rpartition(".")[0] == "torch")
        self.routines = [ban for ban in bans if "." in ban and ban not in self.patterns]
        self.tripped: Forbidden | None = None
        self.active = False

    def trip(self, ban: str) -> NoReturn:
        self.tripped = Forbidden(ban)
        raise self.tripped

    @contextmanager
    def enforced(self, watch_torch: bool = True) -> Iterator[None]:
        """Watching torch slows each of its calls, so it is left off where no input is at hand."""
        if self.active:  # a callback is calling back in
            yield
            return
        with ExitStack() as stack:
            if self.packages:
                stack.enter_context(self._packages_replaced())
            for routine in self.routines:
                stack.enter_context(self._routine_replaced(routine))
            if self.patterns and watch_torch:
                stack.enter_context(_watcher()(self))
            self.active = True
            try:
                yield
            finally:
                self.active = False

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        if name.partition(".")[0] in self.packages:
            return importlib.util.spec_from_loader(name, self, is_package=True)
        return None

    def create_module(self, spec: ModuleSpec) -> ModuleType:
        return _Tripwire(spec.name, self.trip)

    def exec_module(self, module: ModuleType) -> None:
        """A tripwire has no code of its own."""

    @contextmanager
    def _packages_replaced(self) -> Iterator[None]:
        def remove() -> dict[str, ModuleType]:
            loaded = tuple(f"{name}." for name in self.packages if name in sys.modules)
            names = (
                [name for name in sys.modules if f"{name}.".startswith(loaded)] if loaded else []
            )
            return {name: sys.modules.pop(name) for name in names}

        real = remove()
        sys.meta_path.insert(0, self)
        try:
            yield
        finally:
            if self in sys.meta_path:
                sys.meta_path.remove(self)
            remove()
            sys.modules.update(real)

    @contextmanager
    def _routine_replaced(self, ban: str) -> Iterator[None]:
        module_name, _, name = ban.rpartition(".")
        module = importlib.import_module(module_name)
        real = getattr(module, name)
        # A class is caught under every name, and with its subclasses. A function is caught where
        # the ban names it and where it is defined.
        is_class = isinstance(real, type)
        places: list[tuple[Any, str]] = [(real, "__init__") if is_class else (module, name)]
        home = sys.modules.get(getattr(real, "__module__", None) or "")
        if not is_class and home not in (None, module) and vars(home).get(name) is real:
            places.append((home, name))
        originals = [getattr(*place) for place in places]
        for place in places:
            setattr(*place, lambda *args, **kwargs: self.trip(ban))
        try:
            yield
        finally:
            for place, original in zip(places, originals, strict=True):
                setattr(*place, original)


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
            if ban := _ban_for(self.bans.patterns, getattr(func, "__name__", "")):
                self.bans.trip(ban)
            return func(*args, **(kwargs or {}))

    return Watcher
