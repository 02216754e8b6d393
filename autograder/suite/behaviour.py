"""Sum a failure up, so that answers which are wrong in the same way can be found."""

import numpy as np

from autograder.suite.runner import SuiteRun
from autograder.values import draws, wire
from autograder.values.compare import scale

PROJECTIONS = 2


def behaviour(run: SuiteRun) -> tuple[str, tuple[float, ...]]:
    """A key for all that must be equal, and a few numbers that must be close.

    The numbers are the scale of the wrong values, and random projections of them at scale 1.
    """
    exact: list[object] = []
    sketch: list[float] = []
    for failure in run.failures:
        raised = failure.fault and (failure.fault.type, failure.fault.name)
        exact.append((failure.test, failure.status.value, failure.signature or raised))
        if not (mismatch := failure.mismatch):
            continue
        sent = wire.unpack(wire.pack(mismatch.actual, lambda _: None), lambda _: None)
        floats = []
        for leaf in wire.leaves(sent):
            if np.iscomplexobj(leaf):
                leaf = np.stack([np.real(leaf), np.imag(leaf)])
            if np.asarray(leaf).dtype.kind == "f":
                exact.append((np.shape(leaf), np.isfinite(leaf).tobytes()))
                floats.append(np.nan_to_num(np.ravel(leaf), posinf=0, neginf=0).astype(float))
            elif isinstance(leaf, set):
                exact.append(sorted(wire.encode(wire.pack(item)) for item in leaf))
            else:
                exact.append(wire.pack(leaf.tolist() if isinstance(leaf, np.ndarray) else leaf))
        if floats and (values := np.concatenate(floats)).size:
            weights = draws.centred("sketch", (PROJECTIONS, values.size), values.size**-0.5)
            size = max(scale(values), mismatch.tolerance.floor, 1e-30)
            sketch += [
                *(weights @ (values / size)).round(6).tolist(),
                round(float(np.log(size)), 6),
            ]
    return draws.derive(repr(exact))[:12], tuple(sketch)
