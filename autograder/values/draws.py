"""Random numbers that are the same under every version of NumPy and torch, on every system."""

import hashlib
import math
from functools import lru_cache

import numpy as np

ROOT_THREE = math.sqrt(3)


@lru_cache(maxsize=4096)
def derive(*parts: object) -> str:
    """A seed from which the parts cannot be worked out."""
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:32]


def unit(seed: str, shape: tuple[int, ...]) -> np.ndarray:
    """Uniform between 0 and 1, never either."""
    bits = np.frombuffer(hashlib.shake_128(seed.encode()).digest(4 * math.prod(shape)), "<u4")
    return ((bits + 0.5) * 2.0**-32).reshape(shape)


def centred(seed: str, shape: tuple[int, ...], deviation: float = 1.0) -> np.ndarray:
    """Uniform with mean 0. Bounded draws keep rounding errors alike from seed to seed."""
    bits = np.frombuffer(hashlib.shake_128(seed.encode()).digest(4 * math.prod(shape)), "<i4")
    return (bits * (2.0**-31 * ROOT_THREE * deviation)).reshape(shape)
