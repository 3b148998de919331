"""Writes repeat.onnx, which gives each magnitude three times over."""

from pathlib import Path

import onnx

x, y = (onnx.helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, [None]) for name in "xy")
nodes = [
    onnx.helper.make_node("Repeat", ["x"], ["repeated"], name="thrice", domain="com.example", times=3),
    onnx.helper.make_node("Abs", ["repeated"], ["y"], name="magnitude"),
]
opsets = [onnx.helper.make_opsetid("", 21), onnx.helper.make_opsetid("com.example", 1)]
model = onnx.helper.make_model(onnx.helper.make_graph(nodes, "repeat", [x], [y]), opset_imports=opsets, ir_version=10)
onnx.save(model, Path(__file__).with_name("repeat.onnx"))
