"""Thimble as an Engine, through its C ABI."""

import ctypes
import os
import subprocess
from collections.abc import Callable
from ctypes import POINTER, byref, c_char_p, c_int, c_int32, c_int64, c_size_t, c_void_p
from pathlib import Path

import numpy as np

from bench.cases import Array, Case
from bench.engine import Engine

BUILD = Path(os.environ.get("THIMBLE_BUILD", Path(__file__).parent.parent / "build" / "release"))


class Tensor(ctypes.Structure):
    _fields_ = (("type", c_int), ("rank", c_int32), ("dims", POINTER(c_int64)), ("data", c_void_p), ("bytes", c_size_t))


class SessionOptions(ctypes.Structure):
    _fields_ = (("struct_size", c_size_t), ("backends", c_char_p), ("threads", c_int32), ("max_isa", c_char_p))


class Thimble(Engine):
    name = "Thimble"

    def __init__(self) -> None:
        self._library = ctypes.CDLL(str(BUILD / "lib" / "libthimble.so"))
        for name in ("version", "status_message", "type_name"):
            getattr(self._library, f"thimble_{name}").restype = c_char_p
        self._types: list[str] = []
        while type_name := self._library.thimble_type_name(len(self._types)):
            self._types.append(type_name.decode())
        self._model, self._session = c_void_p(), c_void_p()

    def version(self) -> str:
        return str(self._library.thimble_version().decode())

    def open(self, model: Path, inputs: dict[str, Array], threads: int) -> Callable[[], object]:
        options = SessionOptions(struct_size=ctypes.sizeof(SessionOptions), threads=threads)
        self._bind("model_open", bytes(model), None, byref(self._model))()
        self._bind("session_create", self._model, byref(options), byref(self._session))()
        self._lent = {name: np.require(array, requirements="C") for name, array in inputs.items()}
        for name, array in self._lent.items():
            dims = (c_int64 * array.ndim)(*array.shape)
            tensor = Tensor(self._types.index(array.dtype.name), array.ndim, dims, array.ctypes.data, array.nbytes)
            self._bind("session_set_input", self._session, self._find("input", name), byref(tensor))()
        return self._bind("session_run", self._session)

    def output(self, name: str) -> Array:
        tensor = Tensor()
        self._bind("session_output", self._session, self._find("output", name), byref(tensor))()
        elements = np.frombuffer(ctypes.string_at(tensor.data, tensor.bytes), self._types[tensor.type])
        return elements.reshape(tensor.dims[: tensor.rank])

    def _find(self, kind: str, name: str) -> c_size_t:
        index = c_size_t()
        self._bind(f"model_find_{kind}", self._model, name.encode(), byref(index))()
        return index

    def _bind(self, name: str, *arguments: object) -> Callable[[], None]:
        function = getattr(self._library, f"thimble_{name}")
        function.restype = c_void_p

        def call() -> None:
            if status := function(*arguments):
                raise RuntimeError(self._library.thimble_status_message(c_void_p(status)).decode())

        return call


class CompiledThimble(Thimble):
    name = "Thimble, compiled"

    @staticmethod
    def convert(case: Case, scratch: Path) -> Path:
        compiled = scratch / f"{case.name}.thimble"
        command = [BUILD / "bin" / "thimble", "compile", case.model, "-o", compiled]
        if (done := subprocess.run(list(map(str, command)), capture_output=True, text=True)).returncode:
            raise RuntimeError(done.stderr.strip())
        return compiled
