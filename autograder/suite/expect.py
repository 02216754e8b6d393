"""The `expect` fixture."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

from autograder.errors import GraderError
from autograder.sandbox.faults import RemoteError
from autograder.sandbox.transport import NONSENSE
from autograder.suite import properties, statistics
from autograder.suite.slopes import confirm_gradient
from autograder.values import draws, observe, wire
from autograder.values.compare import Mismatch, Tolerance, compare, plain, scale

if TYPE_CHECKING:
    from autograder.suite.context import TestContext

# A gradient that is zero on paper is rounding noise, so it is judged on its neighbours' scale.
NEIGHBOUR_SHARE = 0.1
LARGE_INPUT = 15


class Expect:
    rates = staticmethod(statistics.rates)
    support = staticmethod(statistics.support)
    reaches = staticmethod(statistics.reaches)
    budget = staticmethod(statistics.budget)
    no_look_ahead = staticmethod(properties.no_look_ahead)
    ignores_padding = staticmethod(properties.ignores_padding)
    independent_rows = staticmethod(properties.independent_rows)
    random_only_in_training = staticmethod(properties.random_only_in_training)

    def __init__(self, context: "TestContext", tolerance: Tolerance | None = None) -> None:
        self._context = context
        self._tolerance = tolerance or Tolerance()

    def within(
        self, relative: float = Tolerance.relative, floor: float = Tolerance.floor
    ) -> "Expect":
        """The same checks with another tolerance."""
        return Expect(self._context, Tolerance(relative, floor))

    def __call__(self, value: Any, what: str = "the result") -> None:
        """`value` is what the reference gives here. `what` names it for the student."""
        __tracebackhide__ = True
        value = plain(value)
        self._compare(self._context.reference(value), value, what)

    def call(self, function: Any, /, *args: Any, **kwargs: Any) -> None:
        """The call returns what the reference returns, and treats its arguments as it does."""
        __tracebackhide__ = True
        self._probe(function, args, kwargs, None)

    def with_gradients(self, function: Any, /, *args: Any, **kwargs: Any) -> None:
        """As `call`, and so is the gradient of every float tensor and every parameter."""
        __tracebackhide__ = True
        if not self._context.session.spec.uses_torch:
            raise GraderError(
                f"{self._context.test} calls `with_gradients`, but the reference does not import "
                "torch. For NumPy, use `expect.value_and_gradient`."
            )
        self._probe(
            function, args, kwargs, draws.derive(self._context.seed, "up", self._context.checks)
        )

    def value_and_gradient(self, function: Any, /, **kwargs: Any) -> None:
        """For NumPy: the call returns a number, and its gradient by the first argument."""
        __tracebackhide__ = True
        match function(**kwargs):
            case (value, gradient):
                name, at = next(iter(kwargs.items()))
            case _:
                raise Mismatch("The output is not a pair of a value and a gradient.")
        if self._context.recording:
            confirm_gradient(
                lambda x: function(**kwargs | {name: x})[0], at, gradient, self._context.test
            )
        self(value, "the value")
        try:
            self(gradient, f"the gradient of `{name}`")
        except Mismatch as mismatch:
            mismatch.observation = f"The value is right, but t{mismatch.observation[1:]}"
            raise

    @staticmethod
    def that(condition: object, otherwise: str) -> None:
        """Like `assert`, but the student reads `otherwise`. It must not quote the submission."""
        __tracebackhide__ = True
        if not condition:
            raise Mismatch(otherwise)

    @staticmethod
    def raises(kind: type[Exception], function: Any, /, *args: Any, **kwargs: Any) -> None:
        """The call raises the built-in exception `kind`, or a subclass of the student's own."""
        __tracebackhide__ = True
        try:
            function(*args, **kwargs)
        except RemoteError as error:
            if error.fault.kind != "raised" or error.fault.type != kind.__name__:
                raise
        except kind as error:  # the code runs in this process
            if next(c for c in type(error).__mro__ if c.__module__ == "builtins") is not kind:
                raise
        else:
            raise Mismatch(f"No {kind.__name__} was raised.")

    def _compare(self, expected: Any, actual: Any, what: str, floor: float = 0.0) -> None:
        __tracebackhide__ = True
        tolerance = self._tolerance
        if floor > tolerance.floor:
            tolerance = Tolerance(tolerance.relative, floor)
        self._context.margin = max(self._context.margin, compare(expected, actual, what, tolerance))

    def _probe(
        self, function: Callable[..., Any], args: Any, kwargs: Any, seed: str | None
    ) -> None:
        __tracebackhide__ = True
        match reply := self._context.session.ask(
            "probe", function, args, kwargs, seed, tensors=False
        ):
            case (output, dict(changed), dict(inputs), dict(parameters)):
                right_output, right_changed, right_inputs, right_parameters = (
                    self._context.reference(reply)
                )
            case _:
                raise Mismatch(NONSENSE)
        if missing := [name for name in right_parameters if name not in parameters]:
            raise Mismatch(
                f"The module has no parameter `{missing[0]}`. Keep `__init__` as it was given."
            )
        given = dict(enumerate(args)) | kwargs
        try:
            self._compare(right_output, output, "the output")
        except Mismatch as mismatch:
            if "NaN" in mismatch.observation and _largest(plain(given)) >= LARGE_INPUT:
                mismatch.observation += " The inputs here are large."
            raise
        for name, value in given.items():
            if name in right_changed:
                after = changed[name] if name in changed else plain(value)
                self._compare(right_changed[name], after, f"{_argument(name)} after the call")
            elif name in changed:
                raise Mismatch(
                    f"The output is right, but the call modifies {_argument(name)}. Work on a copy."
                )
        floor = NEIGHBOUR_SHARE * _largest([right_inputs, right_parameters])
        for name, gradient in right_inputs.items():
            self._gradient(gradient, inputs.get(name), _argument(name), floor)
        for name, gradient in right_parameters.items():
            self._gradient(gradient, parameters[name], f"`{name}`", floor)

    def _gradient(self, expected: Any, actual: Any, of: str, floor: float) -> None:
        __tracebackhide__ = True
        what = f"the gradient of {of}"
        rights, founds = wire.leaves(expected), wire.leaves(actual)
        if len(rights) != len(founds):
            raise Mismatch(NONSENSE)
        for right, found in zip(rights, founds, strict=True):
            # No gradient and a gradient of zero mean the same.
            if right is None and not isinstance(found, np.ndarray):
                continue
            right = np.zeros(found.shape) if right is None else right
            try:
                self._compare(right, np.zeros_like(right) if found is None else found, what, floor)
            except Mismatch as mismatch:
                wrong = mismatch.observation[0].lower() + mismatch.observation[1:]
                wrong = wrong.replace(observe.JUST_WRONG, "is wrong")  # its shape is a given
                if found is None:
                    wrong = f"{what} is missing: the output is cut off from it."
                mismatch.observation = f"The output is right, but {wrong}"
                raise


def _argument(name: int | str) -> str:
    return f"`{name}`" if isinstance(name, str) else f"argument {name + 1}"


def _largest(value: Any) -> float:
    floats = (x for x in wire.leaves(value) if isinstance(x, np.ndarray) and x.dtype.kind == "f")
    return max(map(scale, floats), default=0.0)
