"""Name the known mistake that a failing answer behaves like."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from msgspec import Struct

from autograder.suite.outcome import Outcome
from autograder.suite.runner import SuiteRun
from autograder.values import wire
from autograder.values.compare import alike, error, scale
from autograder.values.mismatch import MismatchKind, Role, Tolerance

# One mistake, written in two ways, rounds in two ways.
SLACK = 3


class Symptom(Struct, frozen=True, array_like=True):
    """How a known mistake fails one test."""

    test: str
    signature: str
    value: Any  # packed


class Fingerprint(Struct, frozen=True, array_like=True):
    """All the symptoms of a known mistake, and the sentence that names it."""

    because: str
    symptoms: tuple[Symptom, ...]


def fingerprint(because: str, run: SuiteRun) -> Fingerprint:
    symptoms = (Symptom(f.test, f.signature, _packed(f)) for f in run.failures)
    return Fingerprint(because, tuple(symptoms))


def diagnose(run: SuiteRun, known: Sequence[Fingerprint]) -> str | None:
    """A sentence, if the run matches some mistakes and they all say the same."""
    causes = matches(run, known)
    return f"It behaves as if {causes[0]}." if len(causes) == 1 else None


def is_telling(run: SuiteRun) -> bool:
    """Wrong values can name a cause. Exceptions, NaN and zeros can only if they are selective."""
    failures = run.failures
    if not failures or not all(failure.signature for failure in failures):
        return False
    return len(failures) < len(run.outcomes) or any(map(_has_values, failures))


def matches(run: SuiteRun, known: Sequence[Fingerprint]) -> list[str]:
    if not is_telling(run):
        return []
    failures = run.failures
    places = [(failure.test, failure.signature) for failure in failures]
    candidates = [
        mistake
        for mistake in known
        if mistake.because and places == [(s.test, s.signature) for s in mistake.symptoms]
    ]
    for loosely in (False, True):
        causes = [
            mistake.because
            for mistake in candidates
            if all(_shows(f, s, loosely) for f, s in zip(failures, mistake.symptoms, strict=True))
        ]
        if causes:
            return list(dict.fromkeys(causes))
    return []


def _packed(failure: Outcome) -> Any:
    return wire.pack(failure.mismatch.actual if failure.mismatch else None, lambda proxy: None)


def _has_values(failure: Outcome) -> bool:
    if failure.mismatch is None:
        return False
    if (
        failure.mismatch.subject.role is Role.GRADIENT
        or failure.mismatch.kind is MismatchKind.MODIFIED
    ):
        return True  # the output was right, which is selective enough
    return any(
        bool(np.any(np.isfinite(leaf) & (leaf != 0)))
        if isinstance(leaf, np.ndarray | float | complex)
        else isinstance(leaf, int | str | bytes | set) and bool(leaf)
        for leaf in wire.leaves(failure.mismatch.actual)
    )


def _shows(failure: Outcome, symptom: Symptom, loosely: bool) -> bool:
    mismatch = failure.mismatch
    if mismatch is None:
        return True
    known, found = (wire.unpack(p, lambda _: None) for p in (symptom.value, _packed(failure)))
    tolerance = Tolerance(SLACK * mismatch.tolerance.relative, mismatch.tolerance.floor)
    if alike(known, found, tolerance):
        return True
    right = mismatch.expected
    shapes = {x.shape if isinstance(x, np.ndarray) else None for x in (known, found, right)}
    if not loosely or len(shapes) > 1 or None in shapes:
        return False
    # Whether a slip ends in NaN often hangs on a detail, such as the fill value of a mask.
    # So the finite entries may decide, provided that they are wrong themselves.
    finite = np.isfinite(known) & np.isfinite(found)
    allowed = tolerance.relative * max(scale(known), tolerance.floor)
    return error(known[finite], found[finite]) <= allowed < error(right[finite], found[finite])
