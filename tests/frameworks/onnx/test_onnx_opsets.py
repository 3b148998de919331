"""The forms that operators had in older opsets, against ONNX Runtime."""

import numpy as np
import pytest
from onnx_models import Constant, check_node, one_node, thimble_run
from support.arrays import floats, ints
from support.command import CommandError

WITH_ONE_IMAGE = [
    ("Clip", 7, {"min": -0.5, "max": 1.0}),
    ("Clip", 10, {"max": 1.0}),
    ("Dropout", 7, {"ratio": 0.3}),
    ("Flatten", 7, {"axis": 2}),
    ("Hardmax", 11, {}),
    ("LogSoftmax", 7, {"axis": 2}),
    ("Softmax", 7, {}),
    ("Softmax", 11, {"axis": -2}),
    ("Pad", 7, {"pads": [0, 1, 2, 0, 0, 0, 1, -1], "value": 1.5}),
    ("Pad", 10, {"pads": [0, 0, 2, 1, 0, 0, 1, 1], "mode": "reflect"}),
    ("ReduceL2", 7, {"axes": [1, 3], "keepdims": 0}),
    ("ReduceLogSumExp", 13, {"axes": [-1]}),
    ("ReduceMean", 17, {"axes": [2, 3]}),
    ("ReduceSum", 11, {}),
    ("Slice", 7, {"starts": [1, -3], "ends": [1000, -1], "axes": [1, 3]}),
    ("Slice", 9, {"starts": [0, 1], "ends": [1, 3]}),
    ("Split", 7, {"axis": 1, "split": [1, 3], "outputs": 2}),
    ("Split", 13, {"axis": -1, "outputs": 3}),
    ("Squeeze", 7, {"axes": [0]}),
    ("Squeeze", 11, {}),
    ("Unsqueeze", 11, {"axes": [-1, 1]}),
    ("TopK", 7, {"k": 2, "axis": 1, "outputs": 2}),
    ("Upsample", 7, {"scales": [1.0, 1.0, 2.0, 1.5]}),
    ("Upsample", 8, {"scales": [1.0, 1.0, 2.0, 3.0], "mode": "linear"}),
    ("DepthToSpace", 7, {"blocksize": 2}),
    ("MeanVarianceNormalization", 9, {}),
    ("AveragePool", 7, {"kernel_shape": [2, 3], "auto_pad": "SAME_UPPER", "count_include_pad": 1}),
    ("MaxPool", 8, {"kernel_shape": [2, 2], "auto_pad": "VALID"}),
]


@pytest.mark.parametrize(("op", "opset", "attributes"), WITH_ONE_IMAGE)
def test_attributes(op, opset, attributes):
    check_node(op, floats(1, 4, 5, 6), opset=opset, **attributes)


@pytest.mark.parametrize("how", ["nearest", "linear"])
def test_resizing(how):
    x, nothing = floats(1, 2, 5, 6), Constant([], np.float32)
    check_node("Upsample", x, Constant([1, 1, 2, 1.5], np.float32), mode=how, opset=9)
    check_node("Resize", x, Constant([1, 1, 1.7, 2], np.float32), mode=how, opset=10)
    check_node("Resize", x, Constant([1, 1, 0.6, 0.7], np.float32), mode=how, opset=10)
    check_node("Resize", x, nothing, nothing, Constant([1, 2, 7, 4]), mode=how, opset=11)


def test_tensorflow_s_nearest_pixels():
    options = {"coordinate_transformation_mode": "tf_half_pixel_for_nn", "nearest_mode": "floor", "opset": 11}
    check_node(
        "Resize", floats(1, 2, 5, 6), Constant([], np.float32), Constant([1, 1, 1.5, 0.5], np.float32), **options
    )


def test_batch_normalization_of_each_element():
    statistics = [Constant(floats(3, 4, low=0.1)) for _ in range(4)]
    check_node("BatchNormalization", floats(2, 3, 4), *statistics, spatial=0, opset=7)


def test_group_normalization_with_a_scale_for_each_group():
    x, scale, bias = floats(2, 6, 3), floats(2), floats(2)
    groups = x.reshape(2, 2, 9)
    normal = (groups - groups.mean(-1, keepdims=True)) / np.sqrt(groups.var(-1, keepdims=True) + np.float32(1e-5))
    want = (normal * scale[:, None] + bias[:, None]).reshape(x.shape)
    check_node("GroupNormalization", x, Constant(scale), Constant(bias), num_groups=2, opset=18, want=[want])


def test_others():
    check_node("Scatter", floats(3, 4), np.int64([[1, 0], [2, 3]]), floats(2, 2), axis=1, opset=9)
    check_node("GridSample", floats(1, 2, 4, 5), floats(1, 3, 3, 2, low=-1.5, high=1.5), mode="bilinear", opset=16)
    check_node("DFT", floats(2, 6, 3, 1), opset=17, tolerance=1e-4)
    check_node("OneHot", ints(3, low=0, high=4, dtype=np.int64), Constant(4), Constant([0, 1], np.float32), opset=9)


def test_opsets_out_of_range_are_refused():
    with pytest.raises(CommandError, match="opset 99 is newer"):
        thimble_run(*one_node("Relu", floats(2), opset=99))
    with pytest.raises(CommandError, match="Add with the broadcast axis of opsets before 7"):
        thimble_run(*one_node("Add", floats(2, 2), floats(2), broadcast=1, axis=0, opset=6))
