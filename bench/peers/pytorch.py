"""PyTorch, running TorchScript that is frozen and optimized for inference, which folds batch norms and uses oneDNN."""

from pathlib import Path

from bench.cases import Array, Case
from bench.engine import Engine, Run


class PyTorch(Engine):
    name = "PyTorch"
    package = "torch"
    modules = ("torch.jit._freeze", "torch.jit._serialization")

    @staticmethod
    def convert(case: Case, folder: Path) -> Path:
        return case.find(".pt")

    def open(self, model: Path, case: Case, threads: int) -> Run:
        import torch
        from torch.jit._freeze import optimize_for_inference
        from torch.jit._serialization import load

        torch.set_num_threads(threads)
        torch.set_grad_enabled(False)
        module = optimize_for_inference(load(model))
        inputs = [torch.from_numpy(array) for array in case.inputs.values()]

        def run() -> None:
            self._result = module(*inputs)

        return run

    def outputs(self, case: Case) -> list[Array]:
        return [self._result.numpy()]
