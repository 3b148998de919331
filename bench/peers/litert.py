"""LiteRT. Its interpreter applies XNNPACK by default, which also runs MediaPipe's Convolution2DTransposeBias."""

from pathlib import Path
from typing import Any

from bench.cases import Array, Case
from bench.engine import Engine, Run


class LiteRt(Engine):
    name = "LiteRT"
    package = "ai-edge-litert"
    modules = ("ai_edge_litert.interpreter",)

    @staticmethod
    def convert(case: Case, folder: Path) -> Path:
        return case.find(".tflite")

    def delegates(self) -> list[Any]:
        return []

    def open(self, model: Path, case: Case, threads: int) -> Run:
        from ai_edge_litert.interpreter import Interpreter

        self._interpreter = Interpreter(str(model), experimental_delegates=self.delegates(), num_threads=threads)
        self._interpreter.allocate_tensors()
        for port, array in zip(self._interpreter.get_input_details(), case.inputs.values(), strict=True):
            self._interpreter.set_tensor(port["index"], array)
        invoke: Run = self._interpreter.invoke
        return invoke

    def outputs(self, case: Case) -> list[Array]:
        return [self._interpreter.get_tensor(port["index"]) for port in self._interpreter.get_output_details()]
