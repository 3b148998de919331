"""Writes layers.onnx, from which each version_N.thimble was compiled by a Thimble of that format version. Needs onnx.

With w[o][c] = o - c for 17 outputs and the 8 channels of `x`: `mixed` is the 1x1 convolution with w, `quantized` is the
same in int8, and `summed` is each channel's sum over 3x3 windows.
"""

from pathlib import Path

import numpy as np
from onnx import TensorProto, helper, numpy_helper, save

weights = np.subtract.outer(np.arange(17), np.arange(8)).reshape(17, 8, 1, 1)
constants = {
    "w": weights.astype(np.float32),
    "w8": weights.astype(np.int8),
    "ones": np.ones((8, 1, 3, 3), np.float32),
    "one": np.float32(1),
    "zero": np.int8(0),
}


def rounded(source, result):
    return [
        helper.make_node("QuantizeLinear", [source, "one", "zero"], [f"{result}8"]),
        helper.make_node("DequantizeLinear", [f"{result}8", "one", "zero"], [result]),
    ]


nodes = [
    helper.make_node("Conv", ["x", "w"], ["mixed"]),
    helper.make_node("Conv", ["x", "ones"], ["summed"], group=8),
    helper.make_node("DequantizeLinear", ["w8", "one", "zero"], ["whole_w"]),
    *rounded("x", "whole_x"),
    helper.make_node("Conv", ["whole_x", "whole_w"], ["sums"]),
    *rounded("sums", "quantized"),
]
graph = helper.make_graph(
    nodes,
    "layers",
    [helper.make_tensor_value_info("x", TensorProto.FLOAT, [1, 8, "height", "width"])],
    [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in ("mixed", "quantized", "summed")],
    [numpy_helper.from_array(np.asarray(value), name) for name, value in constants.items()],
)
save(helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)]), Path(__file__).with_name("layers.onnx"))
