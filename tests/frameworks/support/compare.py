"""Compares Thimble's answers with a framework's."""

import numpy as np

from support.command import as_array

TOLERANCE = 1e-5


def mismatch(got, want, tolerance=TOLERANCE, steps=0):
    """How `got` falls short of `want`, or None.

    Floats may be off by `tolerance` times the largest finite magnitude in `want`, and integers by `steps`.
    """
    got, want = as_array(got), as_array(want)
    if got.shape != want.shape:
        return f"shape {got.shape}, expected {want.shape}"
    if got.dtype != want.dtype and not got.dtype.kind == want.dtype.kind == "S":
        return f"type {got.dtype}, expected {want.dtype}"
    if want.dtype.kind in "fc":
        limit = tolerance * float(np.abs(want[np.isfinite(want)]).max(initial=0))
        close = np.isclose(got.astype("c16"), want.astype("c16"), rtol=0, atol=limit, equal_nan=True)
    elif steps:
        close = np.abs(got.astype("i8") - want.astype("i8")) <= steps
    else:
        close = got == want
    if np.all(close):
        return None
    wrong = np.flatnonzero(~close)
    shown = wrong[:6]
    return f"{wrong.size} of {want.size} differ; at {shown}: {got.ravel()[shown]}, expected {want.ravel()[shown]}"


def assert_matches(got, want, tolerance=TOLERANCE, steps=0):
    """For two lists of arrays."""
    assert len(got) == len(want), f"{len(got)} outputs, expected {len(want)}"
    faults = [mismatch(one, other, tolerance, steps) for one, other in zip(got, want, strict=True)]
    assert not any(faults), "\n".join(f"output {index}: {fault}" for index, fault in enumerate(faults) if fault)
