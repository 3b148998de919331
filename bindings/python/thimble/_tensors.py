"""Inputs and outputs in NumPy's terms."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from thimble._errors import Error
from thimble._text import decode

# NumPy's kinds of number. Python's numbers are converted to their own kind or a later one.
KIND_ORDER = {"b": 0, "i": 1, "u": 1, "f": 2, "c": 3}


@dataclass(frozen=True)
class TensorInfo:
    """What a model says of an input or output."""

    name: str
    dtype: np.dtype[Any]
    """`object` for strings."""
    shape: tuple[int | None, ...] | None
    """With None for an open dimension, or None if the rank is open too."""
    scale: float
    """real = scale * (stored - zero_point); 0 unless it is quantized with one scale."""
    zero_point: int


def _dtype_named(name: str) -> np.dtype[Any]:
    if name == "bfloat16":
        import ml_dtypes  # here, so that only the models that need it pay for it

        bfloat16: np.dtype[Any] = np.dtype(ml_dtypes.bfloat16)
        return bfloat16
    return np.dtype(object if name == "string" else name)


def describe(name: bytes, type_name: str, dims: list[int] | None, scale: float, zero_point: int) -> TensorInfo:
    shape = None if dims is None else tuple(None if dim < 0 else dim for dim in dims)
    return TensorInfo(decode(name), _dtype_named(type_name), shape, scale, zero_point)


def _as_strings(value: object) -> NDArray[Any]:
    given = np.asarray(value, object)
    # A new array, which no other thread can change during the run.
    strings = np.empty(given.size, object)
    for place, text in enumerate(given.flat):
        if not isinstance(text, str | bytes):
            raise TypeError(f"the model takes str or bytes, not {type(text).__name__}")
        strings[place] = text.encode() if isinstance(text, str) else text
    return strings.reshape(given.shape)


def _is_convertible(given: NDArray[Any], dtype: np.dtype[Any]) -> bool:
    wanted = KIND_ORDER.get(dtype.kind, KIND_ORDER["f"])  # bfloat16 has no kind of its own
    return given.size == 0 or KIND_ORDER.get(given.dtype.kind, wanted + 1) <= wanted


def _as_numbers(value: object, dtype: np.dtype[Any]) -> NDArray[Any]:
    given = np.asarray(value)
    if dtype.kind == "u" and given.dtype.kind == "f" and isinstance(value, list | tuple):
        # NumPy makes floats of a list that has integers on both sides of 2**63.
        exact = np.asarray(value, object)
        given = exact.astype(dtype) if all(isinstance(each, int) for each in exact.flat) else given
    if given.dtype.name == dtype.name:
        return np.require(given, dtype, ["C_CONTIGUOUS", "ALIGNED"])
    if not isinstance(value, list | tuple | int | float | complex) or not _is_convertible(given, dtype):
        raise TypeError(f"the type is {given.dtype.name}, but the model takes {dtype.name}")
    converted = given.astype(dtype, order="C")
    if dtype.kind in "iu" and not np.array_equal(converted, given):
        raise OverflowError(f"a value is out of the range of {dtype}")
    return converted


def as_input(inputs: tuple[TensorInfo, ...], index: int, value: object) -> NDArray[Any]:
    """The value as a dense array of the input's type. It is copied only if it is not one already."""
    info = inputs[index]
    try:
        return _as_strings(value) if info.dtype.hasobject else _as_numbers(value, info.dtype)
    except (TypeError, ValueError, OverflowError) as cause:
        raise Error(f'input "{info.name}": {cause}') from None
