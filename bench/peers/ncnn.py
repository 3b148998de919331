"""ncnn, converted by pnnx."""

import subprocess
from importlib import metadata
from pathlib import Path

import numpy as np

from bench.cases import Array, Case
from bench.engine import Engine, Run
from bench.peers.onnxruntime import OnnxRuntime

HALF_PRECISION = ("use_fp16_packed", "use_fp16_storage", "use_fp16_arithmetic", "use_bf16_packed", "use_bf16_storage")


class Ncnn(Engine):
    name = package = "ncnn"
    modules = ("ncnn",)
    converter_modules = OnnxRuntime.converter_modules

    @staticmethod
    def convert(case: Case, folder: Path) -> Path:
        if case.is_quantized:
            raise ValueError("pnnx takes no quantized model")
        source = case.find(".pt") if case.framework == "PyTorch" else OnnxRuntime.convert(case, folder)
        link = folder / f"source{source.suffix}"  # pnnx writes beside its input
        link.symlink_to(source)
        samples = [f"input_{index}.npy" for index in range(len(case.inputs))]
        for sample, array in zip(samples, case.inputs.values(), strict=True):
            np.save(folder / sample, array)
        pnnx = str(metadata.distribution("pnnx").locate_file("pnnx/pnnx"))
        if subprocess.run([pnnx, link.name, f"input={','.join(samples)}", "fp16=0"], cwd=folder).returncode:
            raise ValueError("pnnx fails")
        return folder / "source.ncnn.param"

    def open(self, model: Path, case: Case, threads: int) -> Run:
        import ncnn

        net = ncnn.Net()
        net.opt.num_threads = threads
        for option in HALF_PRECISION:
            setattr(net.opt, option, False)
        if net.load_param(str(model)) or net.load_model(str(model.with_suffix(".bin"))):
            raise ValueError("it cannot load what pnnx wrote")
        unbatched = (array[0] if array.shape[:1] == (1,) else array for array in case.inputs.values())
        inputs = {f"in{index}": ncnn.Mat(array).clone() for index, array in enumerate(unbatched)}
        names = [f"out{index}" for index in range(len(case.outputs))]

        def run() -> None:
            with net.create_extractor() as extractor:
                for name, tensor in inputs.items():
                    extractor.input(name, tensor)
                self._results = [extractor.extract(name) for name in names]

        return run

    def outputs(self, case: Case) -> list[Array]:
        if any(status for status, _ in self._results):
            raise ValueError("the run fails")
        return [np.array(tensor) for _, tensor in self._results]
