"""Makes small ONNX models, and runs them in Thimble and in ONNX Runtime."""

import os

os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import numpy as np
import onnx
import onnxruntime
from onnx import helper, numpy_helper
from support import coverage
from support.command import MODES, run
from support.compare import TOLERANCE, assert_matches

onnxruntime.disable_telemetry_events()

MICROSOFT = "com.microsoft"
IR_VERSION = 10


class Constant:
    """Marks a node's input as an initializer."""

    def __init__(self, value, dtype=None):
        self.array = np.asarray(value, dtype)


def described(name, array, is_open=False):
    """With `is_open`, only the rank is declared."""
    shape = [None] * array.ndim if is_open else array.shape
    return helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(array.dtype), shape)


def node(op, inputs, outputs, **attributes):
    """Names are separated by commas. An operator of another domain has that before it."""
    domain, _, name = op.rpartition(".")
    return helper.make_node(name, inputs.split(",") if inputs else [], outputs.split(","), domain=domain, **attributes)


def graph(nodes, inputs, outputs, constants=None):
    """The inputs are ValueInfoProtos, and the outputs names separated by commas."""
    results = [onnx.ValueInfoProto(name=name) for name in outputs.split(",")]
    stored = [numpy_helper.from_array(np.asarray(value), name) for name, value in (constants or {}).items()]
    return helper.make_graph(nodes, "graph", inputs, results, stored)


def model_of(nodes, feeds, outputs, constants=None, opset=21, is_open=False, functions=()):
    inputs = [described(name, array, is_open) for name, array in feeds.items()]
    opsets = [helper.make_opsetid(*pair) for pair in (("", opset), (MICROSOFT, 1), ("local", 1))]
    return helper.make_model(
        graph(nodes, inputs, outputs, constants), opset_imports=opsets, ir_version=IR_VERSION, functions=functions
    )


def one_node(op, *inputs, outputs=1, opset=21, is_open=False, **attributes):
    """A model and its feeds. An input is an array, a Constant or None."""
    names = ["" if given is None else f"x{place}" for place, given in enumerate(inputs)]
    given = dict(zip(names, inputs, strict=True))
    constants = {name: value.array for name, value in given.items() if isinstance(value, Constant)}
    feeds = {name: np.asarray(value) for name, value in given.items() if name and name not in constants}
    results = ",".join(f"y{place}" for place in range(outputs))
    return model_of(
        [node(op, ",".join(names), results, **attributes)], feeds, results, constants, opset, is_open
    ), feeds


def onnx_runtime(model, feeds):
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.intra_op_num_threads = 1
    options.log_severity_level = 4
    return onnxruntime.InferenceSession(model.SerializeToString(), options).run(None, feeds)


def operators_in(nodes):
    for one in nodes:
        yield f"{one.domain}.{one.op_type}".lstrip(".")
        for attribute in one.attribute:
            yield from operators_in(attribute.g.node)


def thimble_run(model, feeds, outputs=(), mode=MODES[0]):
    results = run(model.SerializeToString(), feeds, outputs, mode)
    coverage.record("onnx", operators_in(model.graph.node))
    return results


def check(model, feeds, want=None, tolerance=TOLERANCE, steps=0):
    """In every mode, against ONNX Runtime unless the answers are given."""
    want = onnx_runtime(model, feeds) if want is None else want
    for mode in MODES:
        assert_matches(thimble_run(model, feeds, mode=mode), want, tolerance, steps)


def check_node(op, *inputs, want=None, tolerance=TOLERANCE, steps=0, **options):
    """With the inputs' shapes declared, and then with them open."""
    for is_open in (False, True):
        check(*one_node(op, *inputs, is_open=is_open, **options), want, tolerance, steps)
