"""A submission's module, in which a statement runs only once something needs it."""

import importlib.abc
import importlib.util
import marshal
import sys
from collections.abc import Mapping, Sequence
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

from autograder.program import Program, Statement, needed


class Namespace:
    def __init__(self, module: ModuleType, statements: Sequence[Statement]) -> None:
        self.module = module
        self.statements = statements
        self.replaced: Mapping[str, Any] = {}
        self.done: set[int] = set()
        self.loaded: set[str] = set()
        self.errors: dict[str, BaseException] = {}  # why a name has no value
        vars(module)["__getattr__"] = self._missing

    def replace(self, stand_ins: Mapping[str, Any]) -> None:
        self.replaced = stand_ins
        vars(self.module).update(stand_ins)

    def get(self, name: str) -> Any:
        if name not in self.loaded:
            self.loaded.add(name)
            for index in needed(self.statements, [name], without=self.replaced):
                self._run(index)
        values = vars(self.module)
        if name in values:
            return values[name]
        raise self.errors.get(name) or NameError(f"name {name!r} is not defined", name=name)

    def root_cause(self, error: BaseException) -> BaseException:
        """A name is usually missing because the statement that binds it failed."""
        seen: set[str | None] = set()
        while isinstance(error, NameError) and error.name in self.errors.keys() - seen:
            seen.add(error.name)
            error = self.errors[str(error.name)]
        return error

    def _missing(self, name: str) -> Any:
        if not any(name in statement.binds for statement in self.statements):
            raise AttributeError(f"module {self.module.__name__!r} has no attribute {name!r}")
        return self.get(name)

    def _run(self, index: int) -> None:
        if index in self.done:
            return
        self.done.add(index)
        statement = self.statements[index]
        values = vars(self.module)
        if statement.code is None:
            error = SyntaxError(statement.error, (statement.file, statement.line, 0, ""))
            for name in statement.binds:
                values.pop(name, None)
                self.errors[name] = error
        else:
            try:
                self._execute(statement.code)
            except (Exception, SystemExit) as error:
                self.errors.update(dict.fromkeys(statement.binds, error))
        values.update(self.replaced)

    def _execute(self, code: bytes) -> None:
        while True:
            try:
                return exec(marshal.loads(code), vars(self.module))
            except NameError as error:
                # Cells are often run out of order, so the name may be bound further down.
                waiting = set(needed(self.statements, [str(error.name)], self.replaced)) - self.done
                if not waiting:
                    raise
            for index in sorted(waiting):
                self._run(index)


class Modules(importlib.abc.MetaPathFinder, importlib.abc.Loader):
    """A fresh copy of a program's modules. Asked last, so no file can pose as a library."""

    def __init__(self, program: Program) -> None:
        self.program = program
        self.imported: list[str] = []
        # The space keeps this name, which dataclasses look up, apart from every real module.
        self.main = Namespace(ModuleType(f"graded {program.name}"), program.statements)
        self.imported.append(self.main.module.__name__)
        sys.modules[self.main.module.__name__] = self.main.module
        sys.meta_path.append(self)

    def close(self) -> None:
        if self in sys.meta_path:
            sys.meta_path.remove(self)
        for name in self.imported:
            sys.modules.pop(name, None)

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        helpers = self.program.helpers
        is_package = any(helper.startswith(f"{name}.") for helper in helpers)
        if is_package or name in helpers:
            return importlib.util.spec_from_loader(name, self, is_package=is_package)
        return None

    def exec_module(self, module: ModuleType) -> None:
        self.imported.append(module.__name__)
        statements = self.program.helpers.get(module.__name__, ())
        # Answers may live in a helper file, and call each other there.
        bound = {name for statement in statements for name in statement.binds}
        stand_ins = {name: value for name, value in self.main.replaced.items() if name in bound}
        Namespace(module, statements).replace(stand_ins)
