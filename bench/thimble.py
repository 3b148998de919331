"""Thimble as an Engine, through its C ABI."""

import ctypes
import json
import os
import subprocess
from collections.abc import Callable
from ctypes import POINTER, byref, c_char_p, c_int, c_int32, c_int64, c_size_t, c_void_p
from pathlib import Path

import numpy as np

from bench.cases import Array, Case
from bench.engine import Engine, Run
from bench.results import Cost

BUILD = Path(os.environ.get("THIMBLE_BUILD", Path(__file__).parent.parent / "build" / "release"))


class Tensor(ctypes.Structure):
    _fields_ = (("type", c_int), ("rank", c_int32), ("dims", POINTER(c_int64)), ("data", c_void_p), ("bytes", c_size_t))


class SessionOptions(ctypes.Structure):
    _fields_ = (("struct_size", c_size_t), ("backends", c_char_p), ("threads", c_int32), ("max_isa", c_char_p))


def command(*arguments: object) -> str:
    done = subprocess.run([BUILD / "bin" / "thimble", *map(str, arguments)], capture_output=True, text=True)
    if done.returncode:
        raise ValueError(done.stderr.strip())
    return done.stdout


def cost(case: Case) -> Cost:
    shapes = [f"--shape={name}={','.join(map(str, array.shape))}" for name, array in case.inputs.items() if array.ndim]
    facts = json.loads(command("inspect", case.model, "--json", *shapes))
    return Cost(facts["macs"] if facts["fully_planned"] else None, facts["weight_bytes"] / 1e6)


class Thimble(Engine):
    name = "Thimble"

    @classmethod
    def version(cls) -> str:
        return str(cls()._library.thimble_version().decode())

    @staticmethod
    def convert(case: Case, folder: Path) -> Path:
        return case.model

    def __init__(self) -> None:
        self._library = ctypes.CDLL(str(BUILD / "lib" / "libthimble.so"))
        for name in ("version", "status_message", "type_name"):
            getattr(self._library, f"thimble_{name}").restype = c_char_p
        self._types: list[str] = []
        while type_name := self._library.thimble_type_name(len(self._types)):
            self._types.append(type_name.decode())
        self._model, self._session = c_void_p(), c_void_p()

    def open(self, model: Path, case: Case, threads: int) -> Run:
        options = SessionOptions(struct_size=ctypes.sizeof(SessionOptions), threads=threads)
        self._bind("model_open", bytes(model), None, byref(self._model))()
        self._bind("session_create", self._model, byref(options), byref(self._session))()
        self.set_inputs(case.inputs)
        return self._bind("session_run", self._session)

    def set_inputs(self, inputs: dict[str, Array]) -> None:
        self._lent = {name: np.require(array, requirements="C") for name, array in inputs.items()}
        for name, array in self._lent.items():
            dims = (c_int64 * array.ndim)(*array.shape)
            tensor = Tensor(self._types.index(array.dtype.name), array.ndim, dims, array.ctypes.data, array.nbytes)
            self._bind("session_set_input", self._session, self._find("input", name), byref(tensor))()

    def close(self) -> None:
        self._library.thimble_session_free(self._session)
        self._library.thimble_model_free(self._model)

    def outputs(self, case: Case) -> list[Array]:
        return [self._output(name) for name in case.outputs]

    def _output(self, name: str) -> Array:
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
    def convert(case: Case, folder: Path) -> Path:
        command("compile", case.model, "-o", folder / "model.thimble")
        return folder / "model.thimble"
