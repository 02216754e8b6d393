"""The entries of an assignment's `mistakes.py`: small edits of the reference."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Edit:
    """Replace `old`, which occurs once in the exercise's solution, by `new`.

    `old` and `new` may be tuples of equal length, for several replacements. If `old` is `...`,
    `new` replaces the exercise's one solution region.
    """

    exercise: str
    old: object
    new: str | tuple[str, ...]


@dataclass(frozen=True)
class Mistake(Edit):
    """Wrong code. It must lose the exercise, and its author reads "It behaves as if <because>".

    Without `because` it is only caught: some mistakes give nothing but NaN, as many others do.
    """

    because: str = ""


@dataclass(frozen=True)
class Variant(Edit):
    """Right code, written another way. It must keep every point."""


@dataclass(frozen=True)
class Equivalent:
    """A mutant that no test can catch, as `verify --mutate` prints it, and the reason."""

    exercise: str
    old: str
    new: str
    reason: str
