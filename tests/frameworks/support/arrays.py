"""Seeded test data."""

import numpy as np

_generator = np.random.default_rng(0)


def reseed():
    """Done before each test, so that one run alone sees the same data."""
    _generator.bit_generator.state = np.random.default_rng(0).bit_generator.state


def floats(*shape, low=-2.0, high=2.0, dtype=np.float32):
    return np.asarray(_generator.uniform(low, high, shape), dtype)


def ints(*shape, low=-9, high=10, dtype=np.int32):
    """In [low, high)."""
    return np.asarray(_generator.integers(low, high, shape), dtype)


def bools(*shape):
    return ints(*shape) > 0


def complexes(*shape):
    return np.asarray(floats(*shape) + 1j * floats(*shape), np.complex64)


def of_type(dtype, *shape):
    """Small values of any type, strings (`bytes`) included."""
    kind = np.dtype(dtype).kind
    if kind == "f":
        return floats(*shape, dtype=dtype)
    if kind == "c":
        return complexes(*shape)
    if kind == "b":
        return bools(*shape)
    if kind == "S":
        return ints(*shape).astype("S")
    return ints(*shape, low=0 if kind == "u" else -9, dtype=dtype)
