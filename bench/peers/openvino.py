"""OpenVINO, from its own format with the shapes fixed."""

from functools import partial
from pathlib import Path

from bench.cases import Array, Case
from bench.engine import Engine, Run


class OpenVino(Engine):
    name = "OpenVINO"
    package = "openvino"
    modules = converter_modules = ("openvino",)

    @staticmethod
    def convert(case: Case, folder: Path) -> Path:
        import openvino

        shapes = [openvino.PartialShape(array.shape) for array in case.inputs.values()]
        model = openvino.convert_model(case.find(".onnx", ".tflite"), input=shapes)
        openvino.save_model(model, folder / "model.xml", compress_to_fp16=False)
        return folder / "model.xml"

    def __init__(self) -> None:
        import openvino

        self._core = openvino.Core()
        self._core.get_versions("CPU")  # loads the plug-in

    def open(self, model: Path, case: Case, threads: int) -> Run:
        import openvino

        settings = {
            "PERFORMANCE_HINT": "LATENCY",
            "INFERENCE_NUM_THREADS": threads,
            "ENABLE_HYPER_THREADING": True,  # or it may use fewer threads than asked
            "INFERENCE_PRECISION_HINT": "f32",  # the default is bf16 where the CPU has it
            "DYNAMIC_QUANTIZATION_GROUP_SIZE": 0,
        }
        self._request = self._core.compile_model(model, "CPU", settings).create_infer_request()
        for index, array in enumerate(case.inputs.values()):
            self._request.set_input_tensor(index, openvino.Tensor(array))
        # The Python class's infer() also sorts out inputs and copies outputs.
        return partial(openvino._pyopenvino.InferRequest.infer, self._request, {}, True, False)

    def outputs(self, case: Case) -> list[Array]:
        return [tensor.data for tensor in self._request.output_tensors]
