"""ONNX Runtime, with its inputs and outputs bound once."""

import platform
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from bench.cases import Array, Case
from bench.engine import Engine, Run

# On x86 it runs many layers with int8 activations in float. Its fast kernels take uint8.
WANTS_UNSIGNED = platform.machine() == "x86_64"


def _is_shifted(array: Array) -> bool:
    return WANTS_UNSIGNED and array.dtype == np.int8


def _shift(array: Array, to: type[np.integer]) -> Array:
    """Between int8 and uint8, by 128."""
    return np.asarray(array.view(np.uint8) ^ 0x80).view(to)


def _make_activations_unsigned(graph: Any) -> None:
    """Shifts them with their zero points, which changes no real value."""
    from onnx import TensorProto, numpy_helper

    constants = {tensor.name: tensor for tensor in graph.initializer}
    for index, node in enumerate(graph.node):
        is_activation = node.op_type in ("QuantizeLinear", "DequantizeLinear") and node.input[0] not in constants
        if is_activation and (zero_point := constants[node.input[2]]).data_type == TensorProto.INT8:
            node.input[2] = f"unsigned_zero_point_{index}"
            shifted = _shift(numpy_helper.to_array(zero_point), np.uint8)
            graph.initializer.append(numpy_helper.from_array(shifted, node.input[2]))
    for value in (*graph.input, *graph.output, *graph.value_info):
        if value.type.tensor_type.elem_type == TensorProto.INT8 and value.name not in constants:
            value.type.tensor_type.elem_type = TensorProto.UINT8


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
        model, _ = tf2onnx.convert.from_tflite(str(source), opset=18)
        if WANTS_UNSIGNED:
            _make_activations_unsigned(model.graph)
        (folder / "model.onnx").write_bytes(model.SerializeToString())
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
        self._inputs = [_shift(array, np.uint8) if _is_shifted(array) else array for array in case.inputs.values()]
        for port, array in zip(session.get_inputs(), self._inputs, strict=True):
            self._binding.bind_cpu_input(port.name, array)
        for port in session.get_outputs():
            self._binding.bind_output(port.name)
        return partial(session.run_with_iobinding, self._binding)

    def outputs(self, case: Case) -> list[Array]:
        pairs = zip(self._binding.copy_outputs_to_cpu(), case.outputs.values(), strict=True)
        return [_shift(answer, np.int8) if _is_shifted(expected) else answer for answer, expected in pairs]
