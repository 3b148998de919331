"""MNN, through its Module interface, which alone has control flow."""

from pathlib import Path
from typing import Any

import numpy as np

from bench.cases import Array, Case
from bench.engine import Engine, Run


class Mnn(Engine):
    name = package = "MNN"
    modules = ("MNN",)
    converter_modules = ("_tools",)  # never MNN.tools; telemetry.py says why
    _results: list[Any]

    @staticmethod
    def convert(case: Case, folder: Path) -> Path:
        import _tools

        if case.is_quantized:
            # Some come out with NaN scales, and then have the right top class by chance.
            raise ValueError("its converter refuses or garbles quantized TFLite models")
        source, model = case.find(".onnx", ".tflite"), folder / "model.mnn"
        files = ["--framework", source.suffix[1:].upper(), "--modelFile", str(source), "--MNNModel", str(model)]
        _tools.mnnconvert(["mnnconvert", *files, "--optimizePrefer", "2"])  # 2 is for speed
        if not model.exists():
            raise ValueError("its converter fails")
        return model

    def open(self, model: Path, case: Case, threads: int) -> Run:
        from MNN import expr, nn

        self._runtime = nn.create_runtime_manager(({"backend": "CPU", "numThread": threads, "precision": "normal"},))
        # A converted model's only input or output may have another name, and needs none.
        names = [list(tensors) if len(tensors) > 1 else [] for tensors in (case.inputs, case.outputs)]
        settings = {"runtime_manager": self._runtime, "shape_mutable": False, "rearrange": True}
        module = nn.load_module_from_file(str(model), *names, **settings)
        arrays = (array.astype(np.int32) if array.dtype == np.int64 else array for array in case.inputs.values())
        inputs = [
            expr.const(array, array.shape, port.data_format, port.dtype)
            for port, array in zip(module.get_info()["inputs"], arrays, strict=True)
        ]

        def run() -> None:
            self._results = []  # lets it use their memory again
            self._results = module.onForward(inputs)

        return run

    def outputs(self, case: Case) -> list[Array]:
        if not self._results:
            raise ValueError("the run fails")
        return [np.array(result.read()) for result in self._results]
