"""Operators with weights or windows, in each kind of quantization."""

from itertools import product

import numpy as np
import pytest
from ai_edge_litert import schema_py_generated as schema
from support.arrays import floats, ints
from support.command import MODES, run
from support.compare import assert_matches
from tflite_nets import (
    FLOAT,
    INT8,
    INT16,
    INT32,
    NONE,
    QUANTIZED,
    RELU,
    RELU6,
    SAME,
    UINT8,
    VALID,
    Encoding,
    Net,
    i32,
    interpreter_for,
    options,
)

ENCODINGS = pytest.mark.parametrize("encoding", [FLOAT, *QUANTIZED], ids=["float", "int8", "uint8", "int16"])
WINDOWS = [
    {"padding": SAME, "strideH": 1, "strideW": 1},
    {"padding": SAME, "strideH": 2, "strideW": 3, "fusedActivationFunction": RELU6},
    {"padding": VALID, "strideH": 2, "strideW": 1, "fusedActivationFunction": RELU},
]
DILATED = {"padding": SAME, "strideH": 1, "strideW": 1, "dilationHFactor": 2, "dilationWFactor": 3}


def parameters(net, x, shape, axis=0):
    """Weights and a bias for activations encoded like `x`."""
    outputs = shape[axis]
    if x == FLOAT:
        return [net.weights(FLOAT, *shape), floats(outputs)]
    scales = floats(outputs, low=0.002, high=0.005)
    weights = Encoding(np.uint8, 0.004, 131) if x == UINT8 else Encoding(np.int8, scales, axis=axis)
    bias = Encoding(np.int64 if x == INT16 else np.int32, weights.scale * np.float32(x.scale))
    return [net.weights(weights, *shape), net.constant(ints(outputs, low=-9000, high=9000, dtype=bias.dtype), bias)]


def packed(values, bits):
    fields = (values.reshape(-1, 8 // bits) & (2**bits - 1)).astype(np.uint8)
    return np.bitwise_or.reduce(fields << np.arange(0, 8, bits, dtype=np.uint8), axis=1)


@ENCODINGS
def test_convolutions(encoding):
    net = Net()
    x, to = net.random(encoding, 2, 7, 8, 4), encoding.times(3)
    for window in [*WINDOWS, DILATED]:
        for inputs in (4, 2):
            net.op("CONV_2D", [x, *parameters(net, encoding, (6, 3, 2, inputs))], options("Conv2D", **window), to)
        for multiplier in (1, 2):
            settings = options("DepthwiseConv2D", depthMultiplier=multiplier, **window)
            net.op("DEPTHWISE_CONV_2D", [x, *parameters(net, encoding, (1, 2, 3, 4 * multiplier), 3)], settings, to)
    for window, size in zip(WINDOWS, [(7, 8), (13, 24), (16, 9)], strict=True):
        weights, bias = parameters(net, encoding, (3, 3, 2, 4))
        net.op("TRANSPOSE_CONV", [i32(2, *size, 3), weights, x, bias], options("TransposeConv", **window), to)
    net.check()


def test_filters_that_are_inputs_and_a_wrong_depth_multiplier():
    net = Net()
    x = net.random(FLOAT, 1, 5, 5, 2)
    net.op("CONV_2D", [x, net.random(FLOAT, 3, 2, 2, 2), net.random(FLOAT, 3)], options("Conv2D", **WINDOWS[0]))
    settings = options("DepthwiseConv2D", depthMultiplier=1, **WINDOWS[0])
    net.op("DEPTHWISE_CONV_2D", [x, net.random(FLOAT, 1, 2, 2, 6), floats(6)], settings)
    operands = [net.input(i32(1, 5, 5, 3)), net.random(FLOAT, 3, 2, 2, 2), x]
    net.op("TRANSPOSE_CONV", operands, options("TransposeConv", **WINDOWS[0]), FLOAT)
    net.op("FULLY_CONNECTED", [x, net.random(FLOAT, 3, 10), None], options("FullyConnected"))
    net.check()


def test_3d_convolutions():
    net = Net()
    x = net.random(FLOAT, 2, 4, 5, 6, 2)
    for window in [*WINDOWS, DILATED | {"dilationDFactor": 2}]:
        net.op("CONV_3D", [x, floats(2, 3, 2, 2, 3), floats(3)], options("Conv3D", strideD=1, **window))
    for window, size in zip(WINDOWS, [(8, 5, 6), (7, 10, 18), (8, 11, 7)], strict=True):
        operands = [i32(2, *size, 3), floats(2, 3, 2, 3, 2), x, floats(3)]
        net.op("CONV_3D_TRANSPOSE", operands, options("Conv3D", strideD=2, **window), FLOAT)
    net.check()


@ENCODINGS
def test_products(encoding):
    net = Net()
    to = encoding.times(4)
    for shape, keep in (((3, 8), False), ((2, 3, 4), False), ((2, 16), False), ((2, 3, 8), True)):
        settings = options("FullyConnected", keepNumDims=keep, fusedActivationFunction=RELU if keep else NONE)
        net.op("FULLY_CONNECTED", [net.random(encoding, *shape), *parameters(net, encoding, (5, 8))], settings, to)
    for left, right in product((False, True), repeat=2) if encoding != UINT8 else ():
        x = net.random(encoding, 2, 1, *((4, 3) if left else (3, 4)))
        shape = (5, 4) if right else (4, 5)
        for y in (net.random(encoding, 3, *shape), net.weights(encoding, *shape)):
            net.op("BATCH_MATMUL", [x, y], options("BatchMatMul", adjX=left, adjY=right), to)
    net.check()


def test_products_with_wider_results():
    net = Net()
    symmetric = Encoding(np.int8, 0.02)
    operands = [net.random(symmetric, 2, 3, 4), net.random(symmetric, 2, 4, 5)]
    bare = net.op("BATCH_MATMUL", operands, options("BatchMatMul"), INT32)
    wide = Encoding(np.int16, 1 / 4096)
    operands = [
        net.random(Encoding(np.uint8, 1 / 128, 128), 4, 32),
        net.constant(ints(8, 32, low=1, high=128, dtype=np.uint8), Encoding(np.uint8, 0.004, 128)),
        net.constant(ints(8), Encoding(np.int32, 0.004 / 128)),
    ]
    plain = net.op("FULLY_CONNECTED", operands, options("FullyConnected"), wide)
    shuffled, _ = net.op(
        "FULLY_CONNECTED", operands, options("FullyConnected", weightsFormat=1), [wide, UINT8], (4, 32)
    )
    net.outputs(bare, plain, shuffled)
    net.check()


def test_dynamic_range_weights():
    """LiteRT rounds the activations to 8 bits; these are on its steps already, so that it loses nothing."""
    net = Net()

    def on_steps(*shape):
        values = ints(*shape, low=-127, high=128)
        values.reshape(-1, shape[-1])[:, 0] = 127
        return net.input((values / 64).astype(np.float32))

    whole, by_row = Encoding(np.int8, 0.01), Encoding(np.int8, floats(6, low=0.01, high=0.02))
    for encoding in (whole, by_row, Encoding(np.uint8, 0.01)):
        weights = net.constant(whole.random(6, 16), encoding)
        net.op("FULLY_CONNECTED", [on_steps(3, 16), weights, floats(6)], options("FullyConnected"))
    nibbles = net.constant(packed(ints(6, 16, low=-7, high=8), 4), Encoding("INT4", by_row.scale), (6, 16))
    net.op("FULLY_CONNECTED", [on_steps(3, 16), nibbles, floats(6)], options("FullyConnected"))
    operands = [on_steps(1, 5, 5, 4), net.weights(whole, 6, 3, 3, 4), floats(6)]
    net.op("CONV_2D", operands, options("Conv2D", **WINDOWS[1]))
    net.op("BATCH_MATMUL", [on_steps(2, 3, 16), net.weights(whole, 16, 4)], options("BatchMatMul"))
    net.check(reference=False)


def test_narrow_weights():
    net = Net()
    scales = floats(4, low=0.03, high=0.06)
    bias = net.constant(ints(4), Encoding(np.int32, scales * np.float32(INT8.scale)))

    def narrow(bits, *shape, axis=0):
        values = ints(*shape, low=1 - 2 ** (bits - 1), high=2 ** (bits - 1))
        return net.constant(packed(values, bits), Encoding(f"INT{bits}", scales, axis=axis), shape)

    x = net.random(INT8, 1, 5, 5, 4)
    net.op("CONV_2D", [x, narrow(4, 4, 3, 3, 4), bias], options("Conv2D", **WINDOWS[0]))
    settings = options("DepthwiseConv2D", depthMultiplier=1, **WINDOWS[0])
    net.op("DEPTHWISE_CONV_2D", [x, narrow(4, 1, 3, 3, 4, axis=3), bias], settings)
    for bits in (4, 2):
        net.op("FULLY_CONNECTED", [x, narrow(bits, 4, 20), bias], options("FullyConnected"))
        net.op("DEQUANTIZE", [narrow(bits, 4, 6)], to=FLOAT)
    net.check(reference=False)


def test_narrow_activations():
    net = Net()
    narrow = net.op("QUANTIZE", [net.random(FLOAT, 4, 9)], to=Encoding("INT4", 0.2, 1))
    net.outputs(net.op("DEQUANTIZE", [narrow], to=FLOAT))
    net.check(reference=False)


def test_blockwise_weights():
    net = Net()
    values, scales = ints(4, 64, low=-8, high=8), floats(4, 2, low=0.01, high=0.1, dtype=np.float16)
    weights = net.constant(packed(values, 4), Encoding("INT4"), values.shape)
    net.stored(weights).quantization = schema.QuantizationParametersT(
        detailsType=schema.QuantizationDetails.BlockwiseQuantization,
        details=schema.BlockwiseQuantizationT(scales=net.constant(scales).index, zeroPoints=-1, blockSize=32),
    )
    net.op("EMBEDDING_LOOKUP", [net.input(i32(3, 0, 3)), weights], to=FLOAT)
    net.check(reference=False)
    net.outputs(net.op("FULLY_CONNECTED", [net.random(FLOAT, 2, 64), weights, None], options("FullyConnected")))
    real = (values * np.repeat(scales.astype(np.float32), 32, axis=1)).astype(np.float32)
    assert_matches(run(net.file(), net.feeds), [net.feeds[1] @ real.T])


def test_odd_quantization():
    net = Net()
    scales = np.float32([0.004, 0, 0.003])
    weights = net.weights(Encoding(np.int8, scales), 3, 1, 1, 4)
    bias = net.constant(ints(3, low=-900, high=900), Encoding(np.int32, scales * np.float32(INT8.scale)))
    net.op("CONV_2D", [net.random(INT8, 1, 2, 2, 4), weights, bias], options("Conv2D", **WINDOWS[0]))
    net.op("ADD", [net.input(floats(4), Encoding(np.float32, 0.5, 3)), floats(4)], options("Add"), FLOAT)
    net.op("ADD", [net.input(ints(4), Encoding(np.int32, 0.5, 3)), ints(4)], options("Add"), INT32)
    bare = net.input(ints(4, low=0, dtype=np.uint8))
    net.stored(bare).quantization = schema.QuantizationParametersT(min=[0.0], max=[6.0])
    net.op("CAST", [bare], to=FLOAT)
    net.op("DEQUANTIZE", [net.random(Encoding(np.int8, 0.0), 4)], to=FLOAT)
    net.check()


@pytest.mark.parametrize("block", [None, (1, 4), (2, 2)])
def test_sparse_weights(block):
    rows, columns = block or (1, 1)
    blocks = floats(4 // rows, 8 // columns, rows, columns)
    is_kept = ints(*blocks.shape[:2]) > 0

    def compressed(values):
        return schema.Uint16VectorT(values.astype(np.uint16))

    width = schema.SparseIndexVector.Uint16Vector
    segments = compressed(np.cumsum([0, *is_kept.sum(1)]))
    levels = [
        schema.DimensionMetadataT(denseSize=4 // rows),
        schema.DimensionMetadataT(1, 0, width, segments, width, compressed(np.nonzero(is_kept)[1])),
        *(schema.DimensionMetadataT(denseSize=size) for size in block or ()),
    ]
    net = Net()
    weights = net.constant(blocks[is_kept], shape=(4, 8))
    net.stored(weights).sparsity = schema.SparsityParametersT(list(range(len(levels))), [0, 1] if block else [], levels)
    net.op("FULLY_CONNECTED", [net.random(FLOAT, 2, 8), net.op("DENSIFY", [weights]), None], options("FullyConnected"))
    net.check()


@ENCODINGS
def test_pools(encoding):
    net = Net()
    x = net.random(encoding, 2, 7, 8, 3)
    for name, window in product(["MAX_POOL_2D", "AVERAGE_POOL_2D"] + ["L2_POOL_2D"] * (encoding == FLOAT), WINDOWS):
        net.op(name, [x], options("Pool2D", filterHeight=3, filterWidth=2, **window))
    net.check()


@pytest.mark.parametrize("encoding", [FLOAT, INT8, UINT8], ids=["float", "int8", "uint8"])
def test_resizing(encoding):
    net = Net()
    # LiteRT's int8 kernel has 10 bits for a position, so it is itself more than a step out on steeper slopes.
    x = net.input(encoding.random(2, 4, 6, 3) // 4, INT8) if encoding == INT8 else net.random(encoding, 2, 4, 6, 3)
    for size, flags in product((i32(8, 12), i32(3, 7), i32(1, 1)), ({}, {"alignCorners": 1}, {"halfPixelCenters": 1})):
        net.op("RESIZE_BILINEAR", [x, size], options("ResizeBilinear", **flags))
        net.op("RESIZE_NEAREST_NEIGHBOR", [x, net.input(size)], options("ResizeNearestNeighbor", **flags))
    net.check()


@pytest.mark.parametrize("flags", [{}, {"alignCorners": 1}, {"halfPixelCenters": 1}])
def test_int8_resizing_of_steep_slopes_is_the_float_answer_rounded(flags):
    def build(array, encoding):
        net = Net()
        x = net.input(array, encoding)
        for size in (i32(9, 13), i32(3, 7)):
            net.op("RESIZE_BILINEAR", [x, size], options("ResizeBilinear", **flags))
        return net

    steep = np.where(INT8.random(2, 4, 6, 19) < 0, -128, 127).astype(np.int8)
    exact = build(np.float32(steep), FLOAT)
    interpreter = interpreter_for(exact.file(), exact.feeds)
    interpreter.invoke()
    for mode in MODES:
        for got, index in zip(run(build(steep, INT8).file(), [steep], mode=mode), exact.graph.outputs, strict=True):
            assert np.abs(got - interpreter.get_tensor(index)).max() < 0.501
