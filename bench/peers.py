"""The runtimes that Thimble is timed beside. Adding one is a class here, its place in PEERS, and its requirement."""

from collections.abc import Callable
from importlib import metadata
from pathlib import Path

import numpy as np

from bench.cases import Array
from bench.engine import Engine


class LiteRt(Engine):
    """Its interpreter applies XNNPACK by default, which also runs MediaPipe's Convolution2DTransposeBias."""

    name = "LiteRT"

    def __init__(self) -> None:
        from ai_edge_litert.interpreter import Interpreter

        self._load = Interpreter

    def version(self) -> str:
        return f"{metadata.version('ai-edge-litert')} with XNNPACK"

    def open(self, model: Path, inputs: dict[str, Array], threads: int) -> Callable[[], object]:
        self._interpreter = self._load(str(model), num_threads=threads)
        self._interpreter.allocate_tensors()
        for port in self._interpreter.get_input_details():
            self._interpreter.set_tensor(port["index"], inputs[port["name"]])
        invoke: Callable[[], object] = self._interpreter.invoke
        return invoke

    def output(self, name: str) -> Array:
        index = next(port["index"] for port in self._interpreter.get_output_details() if port["name"] == name)
        return np.asarray(self._interpreter.get_tensor(index))


PEERS: tuple[type[Engine], ...] = (LiteRt,)
