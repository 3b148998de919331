"""ONNX Runtime, with its inputs and outputs bound once."""

from functools import partial
from pathlib import Path

from bench.cases import Array, Case
from bench.engine import Engine, Run


class OnnxRuntime(Engine):
    name = "ONNX Runtime"
    package = "onnxruntime"
    modules = ("onnxruntime",)
    converter_modules = ("tf2onnx",)

    @staticmethod
    def convert(case: Case, folder: Path) -> Path:
        import tf2onnx

        source = case.find(".onnx", ".tflite")
        if source.suffix == ".onnx":
            return source
        tf2onnx.convert.from_tflite(str(source), opset=18, output_path=str(folder / "model.onnx"))
        return folder / "model.onnx"

    def __init__(self) -> None:
        import onnxruntime

        onnxruntime.disable_telemetry_events()

    def open(self, model: Path, case: Case, threads: int) -> Run:
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.inter_op_num_threads = threads, 1
        session = onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
        self._binding = session.io_binding()
        for port, array in zip(session.get_inputs(), case.inputs.values(), strict=True):
            self._binding.bind_cpu_input(port.name, array)
        for port in session.get_outputs():
            self._binding.bind_output(port.name)
        return partial(session.run_with_iobinding, self._binding)

    def outputs(self, case: Case) -> list[Array]:
        return list(self._binding.copy_outputs_to_cpu())
