"""Quantized models: by hand, and as ONNX Runtime's tools make them."""

import numpy as np
import onnx
import pytest
from onnx_models import Constant, check, check_node, model_of, node, one_node, onnx_runtime
from onnxruntime import quantization
from support.arrays import floats, ints
from support.command import thimble_json


def quantizer(scale, zero_point, dtype=np.uint8):
    return Constant(scale, np.float32), Constant(zero_point, dtype)


def unsigned(*shape):
    return ints(*shape, low=0, high=256, dtype=np.uint8)


def signed(*shape):
    """Small enough that ONNX Runtime's sums of pairs do not saturate."""
    return ints(*shape, low=-63, high=64, dtype=np.int8)


def test_a_negative_scale_reverses_the_order():
    nodes = [
        node("DequantizeLinear", "x,scale,zero", "real"),
        node("MaxPool", "real", "pooled", kernel_shape=[2]),
        node("QuantizeLinear", "pooled,scale,zero", "y"),
    ]
    feeds = {"x": np.int8([[[1, 5]]])}
    check(model_of(nodes, feeds, "y", {"scale": np.float32(-1), "zero": np.int8(0)}), feeds, [np.int8([[[1]]])])


@pytest.mark.parametrize(("weight", "want"), [(127, 2_072_640), (-128, -2_088_960)])
def test_integer_sums_do_not_saturate(weight, want):
    check_node(
        "MatMulInteger",
        np.full((1, 64), 255, np.uint8),
        Constant(np.full((64, 1), weight, np.int8)),
        want=[np.int32([[want]])],
    )


def test_integer_sums_past_float32_s_precision_are_exact():
    x, weights = unsigned(2, 4000), unsigned(4000, 3)
    check_node("MatMulInteger", x, Constant(weights), want=[x.astype(np.int32) @ weights.astype(np.int32)])


@pytest.mark.parametrize("dtype", [np.int8, np.uint8, np.int16, np.uint16])
def test_constant_quantizers(dtype):
    for scale, zero_point in ((0.01, 3), ([0.01, 0.5, 0.003], [3, 0, 100])):
        check_node("QuantizeLinear", floats(2, 3, 4), *quantizer(scale, zero_point, dtype))
        check_node(
            "DequantizeLinear", ints(2, 3, 4, low=0, high=127, dtype=dtype), *quantizer(scale, zero_point, dtype)
        )


@pytest.mark.parametrize("axis", [0, 1])
@pytest.mark.parametrize(
    ("op", "x", "weights"),
    [
        ("Gemm", (2, 4), (4, 4)),
        ("MatMul", (2, 4), (4, 4, 4)),
        ("Conv", (1, 4, 5), (4, 4, 2)),
        ("ConvTranspose", (1, 4, 3, 3), (4, 4, 2, 2)),
    ],
)
def test_dequantized_weights_with_scales_along_either_axis(op, x, weights, axis):
    feeds = {"x": floats(*x)}
    constants = {"q": signed(*weights), "scales": floats(4, low=0.01, high=0.1), "zero_points": signed(4)}
    nodes = [node("DequantizeLinear", "q,scales,zero_points", "w", axis=axis), node(op, "x,w", "y")]
    check(model_of(nodes, feeds, "y", constants), feeds)


def test_layers_with_a_scale_for_each_output():
    scales = quantizer(floats(4, low=0.001, high=0.01), [0] * 4, np.int8)
    x, result = quantizer(0.02, 120), quantizer(0.05, 100)
    bias = Constant(ints(4, low=-999, high=999))
    check_node(
        "QLinearConv",
        unsigned(1, 3, 5, 5),
        *x,
        Constant(signed(4, 3, 3, 3)),
        *scales,
        *result,
        bias,
        pads=[1] * 4,
        steps=1,
    )
    check_node("QLinearConv", unsigned(1, 3, 5), *x, Constant(signed(4, 3, 2)), *scales, *result, bias, steps=1)
    check_node("QLinearMatMul", unsigned(2, 3, 7), *x, Constant(signed(7, 4)), *scales, *result, steps=1)
    weights = Constant(signed(4, 7))
    check_node("com.microsoft.QGemm", unsigned(3, 7), *x, weights, *scales, bias, *result, transB=1, steps=1)
    check_node("com.microsoft.QGemm", unsigned(3, 7), *x, weights, *scales, bias, transB=1, alpha=0.5)


@pytest.mark.parametrize(
    ("op", "attributes"),
    [
        ("QLinearSigmoid", {}),
        ("QLinearLeakyRelu", {"alpha": 0.2}),
        ("QLinearAveragePool", {"kernel_shape": [2, 2]}),
        ("QLinearGlobalAveragePool", {"channels_last": 1}),
    ],
)
def test_onnx_runtime_s_operators_on_one_tensor(op, attributes):
    check_node(
        f"com.microsoft.{op}", unsigned(1, 3, 4, 4), *quantizer(0.02, 120), *quantizer(0.01, 90), steps=1, **attributes
    )


def test_onnx_runtime_s_other_operators():
    first, second = (unsigned(2, 5), *quantizer(0.02, 120)), (unsigned(2, 5), *quantizer(0.03, 20))
    result = quantizer(0.05, 70)
    check_node("com.microsoft.QLinearAdd", *first, *second, *result, steps=1)
    check_node("com.microsoft.QLinearMul", *first, *second, *result, steps=1)
    check_node("com.microsoft.QLinearConcat", *result, *first, *second, axis=1, steps=1)
    check_node("com.microsoft.QLinearWhere", floats(2, 5) > 0, *first, *second, *result, steps=1)
    check_node("com.microsoft.QuantizeLinear", floats(5), *result)
    check_node("com.microsoft.DequantizeLinear", *first)
    model, feeds = one_node("com.microsoft.QLinearSoftmax", *first, *quantizer(1 / 256, 0), axis=-1)
    model.graph.node[0].attribute.append(onnx.helper.make_attribute("opset", 13))
    check(model, feeds, steps=1)


def test_products_that_give_floats():
    weights, bias = Constant(signed(7, 4)), Constant(floats(4))
    scales, zero_points = quantizer(floats(4, low=0.001, high=0.01), [0] * 4, np.int8)
    check_node("com.microsoft.DynamicQuantizeMatMul", floats(3, 7), weights, scales, zero_points, bias)
    check_node(
        "com.microsoft.MatMulIntegerToFloat",
        unsigned(3, 7),
        weights,
        np.float32([0.1]),
        scales,
        np.uint8([99]),
        zero_points,
        bias,
    )


@pytest.mark.parametrize("bits", [4, 8])
def test_weights_of_a_few_bits(bits):
    inputs = floats(2, 40), Constant(unsigned(5, 3, 2 * bits)), Constant(floats(5 * 3, low=0.01, high=0.1))
    options = {"K": 40, "N": 5, "bits": bits, "block_size": 16, "accuracy_level": 4 if bits == 8 else 0}
    # ONNX Runtime has 8 bits only with its input rounded to 8 bits too.
    tolerance = 2e-2 if bits == 8 else 1e-5
    check_node("com.microsoft.MatMulNBits", *inputs, tolerance=tolerance, **options)
    check_node(
        "com.microsoft.MatMulNBits",
        *inputs,
        Constant(unsigned(5 * (3 if bits == 8 else 2))),
        tolerance=tolerance,
        **options,
    )


def test_an_lstm_with_quantized_weights_is_the_float_one():
    x, stored, scales = floats(3, 2, 4), [signed(1, 4, 12), signed(1, 3, 12)], floats(1, 12, low=0.005, high=0.01)
    real = [Constant((weights * scales).transpose(0, 2, 1)) for weights in stored]
    want = onnx_runtime(*one_node("LSTM", x, *real, hidden_size=3))
    quantizers = quantizer(scales, np.zeros((1, 12)), np.int8) * 2
    check_node(
        "com.microsoft.DynamicQuantizeLSTM",
        x,
        *map(Constant, stored),
        *[None] * 5,
        *quantizers,
        hidden_size=3,
        want=want,
    )


class Samples(quantization.CalibrationDataReader):
    def __init__(self, feeds):
        self.left = [feeds]

    def get_next(self):
        return self.left.pop() if self.left else None


@pytest.fixture
def network(tmp_path):
    """The path of a float model, and its feeds."""
    nodes = [
        node("Conv", "x,w0,b0", "t0", pads=[1] * 4),
        node("Relu", "t0", "t1"),
        node("Conv", "t1,w1", "t2", pads=[1] * 4, group=8),
        node("Add", "t1,t2", "t3"),
        node("MaxPool", "t3", "t4", kernel_shape=[2, 2]),
        node("GlobalAveragePool", "t4", "t5"),
        node("Flatten", "t5", "t6"),
        node("Gemm", "t6,w2,b2", "y", transB=1),
    ]
    shapes = {"w0": (8, 3, 3, 3), "b0": (8,), "w1": (8, 1, 3, 3), "w2": (5, 8), "b2": (5,)}
    feeds = {"x": floats(2, 3, 8, 8)}
    model = model_of(nodes, feeds, "y", {name: floats(*shape) for name, shape in shapes.items()})
    del model.opset_import[1:]
    onnx.save(onnx.shape_inference.infer_shapes(model), tmp_path / "float.onnx")
    return tmp_path / "float.onnx", feeds


@pytest.mark.parametrize("per_channel", [False, True])
@pytest.mark.parametrize("form", ["QDQ", "QOperator"])
def test_a_statically_quantized_network(network, form, per_channel):
    source, feeds = network
    path = source.with_name("quantized.onnx")
    options = {"per_channel": per_channel, "reduce_range": True, "activation_type": quantization.QuantType.QUInt8}
    quantization.quantize_static(source, path, Samples(feeds), quantization.QuantFormat[form], **options)
    # One step of the output is at most 2 / 255 of its greatest magnitude.
    check(onnx.load(path), feeds, tolerance=2.01 / 255)
    assert thimble_json("inspect", path)["compiled_operators"]["Cast"] == 2, "a layer runs in float"


def test_a_dynamically_quantized_network(network):
    source, feeds = network
    path = source.with_name("quantized.onnx")
    quantization.quantize_dynamic(source, path, weight_type=quantization.QuantType.QUInt8)
    check(onnx.load(path), feeds)
