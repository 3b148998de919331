"""ExecuTorch with XNNPACK."""

import os
from pathlib import Path

import numpy as np

from bench.cases import Array, Case
from bench.engine import Engine, Run

os.environ["EXECUTORCH_PYBINDINGS_TENSOR_OUTPUT"] = "executorch"  # or its first run imports PyTorch


class ExecuTorch(Engine):
    name = "ExecuTorch"
    package = "executorch"
    modules = ("executorch.extension.pybindings.portable_lib",)
    converter_modules = ("executorch.backends.xnnpack.partition.xnnpack_partitioner",)

    @staticmethod
    def convert(case: Case, folder: Path) -> Path:
        import torch
        from executorch.backends.xnnpack.partition.xnnpack_partitioner import XnnpackPartitioner
        from executorch.exir import to_edge_transform_and_lower

        program = torch.export.load(case.find(".pt2"))
        lowered = to_edge_transform_and_lower(program, partitioner=[XnnpackPartitioner()])
        (folder / "model.pte").write_bytes(lowered.to_executorch().buffer)
        return folder / "model.pte"

    def open(self, model: Path, case: Case, threads: int) -> Run:
        from executorch.extension.pybindings import portable_lib

        portable_lib._unsafe_reset_threadpool(threads)
        self._program = portable_lib._load_program(str(model))
        self._method = method = self._program.load_method("forward")
        inputs = list(case.inputs.values())

        def run() -> None:
            method.set_inputs(inputs)  # a run may overwrite them
            method.execute()

        return run

    def outputs(self, case: Case) -> list[Array]:
        return [np.array(tensor) for tensor in self._method.get_outputs()]
