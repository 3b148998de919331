"""ONNX's own backend node tests, from the installed package. Run this file to count those that each runtime passes."""

import re
import sys
import warnings
from functools import cache
from pathlib import Path

if __name__ == "__main__":
    sys.path.append(str(Path(__file__).parents[1]))

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper
from onnx.backend.test.case.node import collect_testcases
from onnx.backend.test.runner import Runner
from onnx_models import onnx_runtime, onnxruntime, operators_in, thimble_run
from support.command import MODES

TRAINING = re.compile("training_dropout|training_mode")


def element_type(declared):
    kind = declared.WhichOneof("value")
    inner = getattr(declared, kind).elem_type
    return inner if kind == "tensor_type" else element_type(inner)


def is_counted(case):
    """In the default domain, not for training, and with no type that is float8 or narrower than 8 bits."""
    graph = case.model.graph
    types = [element_type(value.type) for value in [*graph.input, *graph.output]]
    types += [tensor.data_type for tensor in graph.initializer]
    is_default = not any("." in name for name in operators_in(graph.node))
    return is_default and not TRAINING.search(case.name) and max(types) <= TensorProto.BFLOAT16


@cache
def all_cases():
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return {case.name.removeprefix("test_"): case for case in collect_testcases(None)}


@cache
def counted_cases():
    return {name: case for name, case in all_cases().items() if is_counted(case)}


def as_numpy(value):
    if isinstance(value, TensorProto):
        return numpy_helper.to_array(value)
    return value if value is None or isinstance(value, list) else np.asarray(value)


def to_ports(name, declared, value):
    """The tensors that stand for a value, as docs/onnx.md describes them."""
    dtype = helper.tensor_dtype_to_np_dtype(element_type(declared))
    if declared.HasField("optional_type"):
        inner = declared.optional_type.elem_type
        unread = (
            []
            if inner.HasField("sequence_type")
            else np.zeros([dim.dim_value for dim in inner.tensor_type.shape.dim], dtype)
        )
        return to_ports(name, inner, unread if value is None else value) | {
            f"{name}/present": np.array(value is not None)
        }
    if declared.HasField("sequence_type"):
        rank = value[0].ndim if value else len(declared.sequence_type.elem_type.tensor_type.shape.dim)
        shapes = np.array([item.shape for item in value], np.int64).reshape(len(value), rank)
        return {name: np.concatenate([np.zeros(0, dtype), *map(np.ravel, value)]), f"{name}/shapes": shapes}
    return {name: value}


def from_ports(declared, arrays):
    """Takes a value's tensors off the front."""
    if declared.HasField("optional_type"):
        value = from_ports(declared.optional_type.elem_type, arrays)
        return value if arrays.pop(0) else None
    array = arrays.pop(0)
    if declared.HasField("sequence_type"):
        shapes = arrays.pop(0)
        pieces = np.split(array, np.cumsum(np.abs(shapes).prod(axis=1)))
        return [piece.reshape(shape[shape >= 0]) for piece, shape in zip(pieces[:-1], shapes, strict=True)]
    if array.dtype.kind == "S":
        return np.char.decode(array, "utf-8").astype(object) if array.size else array.astype(object)
    if element_type(declared) == TensorProto.BFLOAT16:
        # The command saves it as float32.
        assert not np.any(array.view(np.uint32) & 0xFFFF)
        return array.astype(helper.tensor_dtype_to_np_dtype(TensorProto.BFLOAT16))
    return array


def in_thimble(model, inputs, mode=MODES[0]):
    feeds = {}
    for declared, value in zip(model.graph.input, inputs, strict=True):
        feeds |= to_ports(declared.name, declared.type, value)
    arrays = thimble_run(model, feeds, mode=mode)
    return [from_ports(declared.type, arrays) for declared in model.graph.output]


def in_onnx_runtime(model, inputs):
    return onnx_runtime(
        model, {declared.name: value for declared, value in zip(model.graph.input, inputs, strict=True)}
    )


def check_case(case, run):
    """By ONNX's own comparison, at the case's own tolerance."""
    for inputs, outputs in case.data_sets:
        got = run(case.model, [as_numpy(value) for value in inputs])
        for own, want in zip(got, map(as_numpy, outputs), strict=True):
            pair = (want, own) if isinstance(want, list) else ([want], [own])
            Runner.assert_similar_outputs(*pair, case.rtol, case.atol)


def passes(case, run):
    try:
        check_case(case, run)
    except Exception:
        return False
    return True


def main():
    cases = counted_cases().values()
    print(f"onnx {onnx.__version__}: {len(cases)} of {len(all_cases())} tests count")
    for name, run in (("Thimble", in_thimble), (f"ONNX Runtime {onnxruntime.__version__}", in_onnx_runtime)):
        passed = sum(passes(case, run) for case in cases)
        print(f"{name}: {passed} ({passed / len(cases):.1%})")


if __name__ == "__main__":
    main()
