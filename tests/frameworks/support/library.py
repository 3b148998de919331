"""Calls the C ABI, for tests that need several runs of one session."""

import ctypes as c
import os
from functools import cache
from pathlib import Path

import numpy as np

from support.command import CommandError

# By thimble_type; NumPy has no bfloat16.
TYPES = ["f4", "f2", "f8", None, "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "?", "c8"]


class Tensor(c.Structure):
    _fields_ = [
        ("type", c.c_int),
        ("rank", c.c_int32),
        ("dims", c.POINTER(c.c_int64)),
        ("data", c.c_void_p),
        ("bytes", c.c_size_t),
    ]


class ModelOptions(c.Structure):
    """The first fields of thimble_model_options."""

    _fields_ = [
        ("struct_size", c.c_size_t),
        ("signature", c.c_char_p),
        ("inputs", c.POINTER(c.c_char_p)),
        ("input_count", c.c_size_t),
    ]


@cache
def _library():
    command = Path(os.environ.get("THIMBLE", Path(__file__).parents[3] / "build/release/bin/thimble"))
    library = c.CDLL(str(command.parents[1] / "lib/libthimble.so"))
    library.thimble_status_message.restype = c.c_char_p
    library.thimble_model_output_count.restype = c.c_size_t
    return library


def _call(name, *arguments):
    function = getattr(_library(), f"thimble_{name}")
    function.restype = c.c_void_p
    if status := c.c_void_p(function(*arguments)):
        message = _library().thimble_status_message(status).decode()
        _library().thimble_status_free(status)
        raise CommandError(message)


class Session:
    """Use it in a `with` block, and call it with the inputs in order."""

    def __init__(self, path, inputs=(), signature=None):
        names = (c.c_char_p * len(inputs))(*(name.encode() for name in inputs))
        options = ModelOptions(c.sizeof(ModelOptions), signature and signature.encode(), names, len(inputs))
        model, self._session = c.c_void_p(), c.c_void_p()
        _call("model_open", os.fsencode(path), c.byref(options), c.byref(model))
        self._outputs = _library().thimble_model_output_count(model)
        _call("session_create", model, None, c.byref(self._session))
        _library().thimble_model_free(model)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        _library().thimble_session_free(self._session)

    def __call__(self, *inputs):
        arrays = [np.array(given, order="C") for given in inputs]
        for index, array in enumerate(arrays):
            kind = next(code for code, name in enumerate(TYPES) if name and array.dtype == name)
            tensor = Tensor(kind, array.ndim, (c.c_int64 * array.ndim)(*array.shape), array.ctypes.data, array.nbytes)
            _call("session_set_input", self._session, c.c_size_t(index), c.byref(tensor))
        _call("session_run", self._session)
        return [self._output(index) for index in range(self._outputs)]

    def reset(self):
        _call("session_reset", self._session)

    def _output(self, index):
        tensor = Tensor()
        _call("session_output", self._session, c.c_size_t(index), c.byref(tensor))
        elements = np.frombuffer(c.string_at(tensor.data, tensor.bytes), TYPES[tensor.type])
        return elements.reshape(tensor.dims[: tensor.rank])
