"""Elementwise operators, reductions and searches."""

from itertools import product

import numpy as np
import pytest
from support.arrays import bools, complexes, floats, ints
from support.command import run
from support.compare import assert_matches
from tflite_nets import (
    BOOL,
    FLOAT,
    INT8,
    INT16,
    INT32,
    INT64,
    NONE,
    QUANTIZED,
    RELU,
    RELU6,
    RELU_N1_TO_1,
    UINT8,
    Encoding,
    Net,
    i32,
    options,
    type_code,
)


def test_float_functions():
    net = Net()
    x = net.input(np.append(floats(40, low=-8, high=8), np.float32([0, 0.5, 1.5, -2.5])))
    names = "ABS CEIL COS ELU EXP FLOOR HARD_SWISH LOGISTIC NEG RELU RELU6 RELU_0_TO_1 RELU_N1_TO_1 ROUND SIGN SIN"
    for name in [*names.split(), "SQUARE", "TANH"]:
        net.op(name, [x])
    for name in ("LOG", "SQRT", "RSQRT"):
        net.op(name, [net.input(floats(9, low=0.1, high=9))])
    for name in ("ABS", "NEG", "SIGN"):
        net.op(name, [net.random(INT32, 9)])
    for approximate in (False, True):
        net.op("GELU", [x], options("Gelu", approximate=approximate))
    net.op("LEAKY_RELU", [x], options("LeakyRelu", alpha=0.3))
    net.op("LOGICAL_NOT", [net.random(BOOL, 9)])
    net.op("FAKE_QUANT", [x], options("FakeQuant", min=-3.1, max=5.0, numBits=6))
    net.check(reference=False)


def test_quantized_functions():
    net = Net()
    for encoding in (INT8, UINT8):
        x = net.random(encoding, 4, 64)
        lowest = np.iinfo(encoding.dtype).min
        for name in ("RELU", "RELU6", "RELU_N1_TO_1", "RELU_0_TO_1", "HARD_SWISH"):
            net.op(name, [x], to=encoding.times(0.8))
        net.op("LEAKY_RELU", [x], options("LeakyRelu", alpha=0.2), to=encoding.times(1.3))
        net.op("GELU", [x], options("Gelu"))
        net.op("LOGISTIC", [x], to=Encoding(encoding.dtype, 1 / 256, lowest))
        net.op("SOFTMAX", [x], options("Softmax", beta=2.0), to=Encoding(encoding.dtype, 1 / 256, lowest))
        net.op("LOG_SOFTMAX", [x], to=Encoding(encoding.dtype, 1 / 16, lowest + 255))
        for name in ("TANH", "L2_NORMALIZATION"):
            net.op(name, [x], to=Encoding(encoding.dtype, 1 / 128, lowest + 128))
    for name in ("ABS", "EXP", "ELU"):
        net.op(name, [net.random(INT8, 64)], to=INT8.times(2))
    positive = net.input(ints(64, low=0, high=128, dtype=np.int8), INT8)
    for name in ("RSQRT", "LOG"):
        net.op(name, [positive])
    for name in ("RELU", "RELU6", "ABS"):
        net.op(name, [net.random(INT16, 64)], to=INT16.times(1.3))
    net.check(reference=False)


def test_int16_tables():
    """LiteRT interpolates these in tables, so the exact values are the measure, and it is only nearby."""
    net = Net()
    x = net.random(Encoding(np.int16, 1 / 4096), 4, 16)
    for name, settings in (("LOGISTIC", None), ("TANH", None), ("SOFTMAX", options("Softmax", beta=1.0))):
        net.op(name, [x], settings, to=Encoding(np.int16, 1 / 32768))
    real = net.feeds[0] / 4096
    exact = [1 / (1 + np.exp(-real)), np.tanh(real), np.exp(real) / np.exp(real).sum(-1, keepdims=True)]
    assert_matches(
        run(net.file(), net.feeds), [np.rint(y * 32768).clip(None, 32767).astype(np.int16) for y in exact], steps=1
    )


@pytest.mark.parametrize("name", ["ADD", "SUB", "MUL"])
def test_fused_binary(name):
    net = Net()
    for encoding, activation in product((FLOAT, INT32, *QUANTIZED), (NONE, RELU, RELU_N1_TO_1, RELU6)):
        for other in ((2, 3, 5), (3, 1), ()):
            operands = [net.random(encoding, 2, 3, 5), net.random(encoding.times(0.7), *other)]
            net.op(name, operands, options(name.title(), fusedActivationFunction=activation), encoding.times(1.6))
    net.op(name, [net.random(INT64, 4), net.random(INT64, 4)], options(name.title()))
    net.check()


def test_binary():
    net = Net()
    for encoding in (FLOAT, INT32):
        x, divisor = net.random(encoding, 6, 4), net.input(np.array([-3, 2, 5, -1], encoding.dtype))
        for name in ("FLOOR_DIV", "FLOOR_MOD", "SQUARED_DIFFERENCE"):
            net.op(name, [x, divisor])
        for activation in (NONE, RELU):
            net.op("DIV", [x, divisor], options("Div", fusedActivationFunction=activation))
        net.op("POW", [x, np.array([0, 1, 2, 3], encoding.dtype)])
    net.op("ATAN2", [net.random(FLOAT, 9), net.random(FLOAT, 9)])
    net.op("SQUARED_DIFFERENCE", [net.random(INT8, 30), net.random(INT8.times(0.5), 30)], to=INT8.times(5))
    for name, encoding in product(("MAXIMUM", "MINIMUM"), (FLOAT, INT32, INT64, *QUANTIZED)):
        net.op(name, [net.random(encoding, 3, 4), net.random(encoding, 4)])
    for encoding in (FLOAT, INT8, UINT8):
        net.op("PRELU", [net.random(encoding, 1, 3, 3, 4), net.weights(encoding.times(0.3), 1, 1, 4)])
    for name in ("LOGICAL_AND", "LOGICAL_OR"):
        net.op(name, [net.random(BOOL, 3, 4), net.random(BOOL, 4)])
    for dtype in (np.int8, np.uint8, np.int16, np.uint16, np.int32, np.uint32):
        for name in ("BITWISE_XOR", "RIGHT_SHIFT"):
            net.op(name, [net.random(Encoding(dtype), 3, 4), np.array([0, 1, 2, 100], dtype)])
    for encoding in (FLOAT, INT32):
        net.op("ADD_N", [net.random(encoding, 2, 3) for _ in range(3)])
    net.check(reference=False)


def test_comparisons():
    net = Net()
    for name in ("EQUAL", "NOT_EQUAL", "LESS", "LESS_EQUAL", "GREATER", "GREATER_EQUAL"):
        for encoding in (FLOAT, INT32, INT64, INT8, UINT8):
            net.op(name, [net.random(encoding, 5, 8), net.random(encoding.times(2), 8)], to=BOOL)
    for name in ("EQUAL", "NOT_EQUAL"):
        net.op(name, [net.input(np.array([b"a", b"ab", b""])), np.array([b"ab"])], to=BOOL)
        net.op(name, [net.random(BOOL, 8), bools(8)], to=BOOL)
    net.check()


def test_conversions():
    net = Net()
    types = (np.float32, np.float16, np.float64, np.int16, np.int32, np.int64, np.uint8, np.bool_, np.complex64)
    for source, target in product(types, types):
        if source != np.complex64 or target in {np.float32, np.int32}:
            net.op("CAST", [net.input(floats(6, low=0, high=9).astype(source))], to=Encoding(target))
    net.op("CAST", [net.random(INT8, 6)], to=FLOAT)
    net.op("CAST", [net.constant(np.uint16(floats(6).view(np.uint32) >> 16), Encoding("BFLOAT16"))], to=FLOAT)
    for encoding in QUANTIZED:
        net.op("QUANTIZE", [net.random(FLOAT, 30)], to=encoding)
        net.op("DEQUANTIZE", [net.random(encoding, 30)], to=FLOAT)
    for source, target in ((INT8, UINT8), (UINT8, INT8), (INT8, INT8.times(2)), (INT16, INT8), (INT8, INT16)):
        net.op("QUANTIZE", [net.random(source, 30)], to=target)
    net.op("QUANTIZE", [net.random(INT16, 30)], to=Encoding(np.int32, 1e-5))
    by_channel = Encoding(np.int8, (0.1, 0.02, 0.3), axis=1)
    net.op("QUANTIZE", [net.random(FLOAT, 2, 3, 4)], to=by_channel, shape=(2, 3, 4))
    net.op("DEQUANTIZE", [net.weights(by_channel, 2, 3, 4)], to=FLOAT)
    net.op("DEQUANTIZE", [floats(7, dtype=np.float16)], to=FLOAT)
    for source, target in ((FLOAT, INT32), (INT32, Encoding(np.uint8)), (Encoding(np.int16), INT32)):
        net.op("BITCAST", [net.random(source, 3, 2)], to=target)
    net.check(reference=False)


def test_normalizations():
    net = Net()
    x = net.random(FLOAT, 2, 3, 2, 9)
    for beta in (1.0, 0.3):
        net.op("SOFTMAX", [x], options("Softmax", beta=beta))
    net.op("LOG_SOFTMAX", [x])
    net.op("L2_NORMALIZATION", [x], options("L2Norm"))
    net.op("L2_NORMALIZATION", [net.input(np.zeros((1, 4), np.float32))], options("L2Norm"))
    for radius in (0, 2, 20):
        settings = options("LocalResponseNormalization", radius=radius, bias=1.5, alpha=0.4, beta=0.75)
        net.op("LOCAL_RESPONSE_NORMALIZATION", [x], settings)
    # The reference kernel leaves the last channel of each window out, unlike the optimized one and TensorFlow.
    net.check(reference=False)


def test_complex_numbers():
    net = Net()
    for name in ("REAL", "IMAG", "COMPLEX_ABS"):
        net.op(name, [net.input(complexes(3, 4))], to=FLOAT)
    net.op("MUL", [net.input(complexes(3, 4)), net.input(complexes(4))], options("Mul"))
    for lengths in ((4, 8), (2, 16), (8, 4)):
        net.op("RFFT2D", [net.random(FLOAT, 2, 4, 8), i32(*lengths)], to=Encoding(np.complex64))
    net.op("RFFT2D", [net.random(FLOAT, 3, 1, 12), i32(1, 16)], to=Encoding(np.complex64))
    net.check(reference=False)


def test_reductions():
    net = Net()
    for axes, keep in product((i32(1, 2), i32(-1, 0, 0), np.int32(2), i32()), (False, True)):
        settings = options("Reducer", keepDims=keep)
        for name, encoding in product(("MEAN", "SUM", "REDUCE_MAX", "REDUCE_MIN"), (FLOAT, INT32, INT64, INT8, UINT8)):
            factor = {"MEAN": 0.6, "SUM": 3}.get(name, 1) if axes.size else 1
            net.op(name, [net.random(encoding, 2, 3, 4, 5), axes], settings, encoding.times(factor))
        for name, encoding in (("REDUCE_PROD", FLOAT), ("REDUCE_ANY", BOOL), ("REDUCE_ALL", BOOL), ("MEAN", INT16)):
            net.op(name, [net.random(encoding, 2, 3, 2, 2), axes], settings)
    net.op("SUM", [net.random(FLOAT, 2, 3), net.input(i32(1))], options("Reducer"))
    for exclusive, reverse, encoding in product((False, True), (False, True), (FLOAT, INT32, INT64)):
        settings = options("Cumsum", exclusive=exclusive, reverse=reverse)
        net.op("CUMSUM", [net.random(encoding, 2, 4, 3), np.int32(-2)], settings)
    net.check()


def test_segments():
    net = Net()
    for encoding in (FLOAT, INT32):
        x = net.random(encoding, 5, 3)
        net.op("SEGMENT_SUM", [x, net.input(i32(0, 0, 1, 2, 2))])
        for kind in ("SUM", "PROD", "MIN", "MAX"):
            net.op(f"UNSORTED_SEGMENT_{kind}", [x, net.input(i32(2, 0, -1, 2, 0)), i32(4)])
    net.check(reference=False)


def test_reduce_window():
    net = Net()
    window = [np.int64([2, 3]), np.int64([1, 2]), np.int64([2, 1])]
    for function, encoding in enumerate((FLOAT, FLOAT, INT32, FLOAT, BOOL, BOOL), 1):
        operands = [net.random(encoding, 5, 8), net.weights(encoding, 1), *window]
        net.op("REDUCE_WINDOW", operands, options("ReduceWindow", reduceFunction=function))
    net.check(reference=False)


def test_searches():
    net = Net()
    for encoding in (FLOAT, INT32, INT8, UINT8):
        x = net.random(encoding, 3, 4, 9)
        for kind, axis, to in product(("Max", "Min"), (0, -1), (INT32, INT64)):
            net.op(f"ARG_{kind.upper()}", [x, i32(axis)], options(f"Arg{kind}", outputType=type_code(to.dtype)), to)
        net.op("TOPK_V2", [x, np.int32(4)], to=[encoding, INT32])
    net.op("TOPK_V2", [net.random(INT64, 9), net.input(i32(3))], to=[INT64, Encoding(np.int16)])
    for encoding, to in product((FLOAT, INT32, INT64), (INT32, INT64)):
        x = net.input(ints(20, low=0, high=6).astype(encoding.dtype))
        net.op("UNIQUE", [x], options("Unique", idxOutType=type_code(to.dtype)), [encoding, to])
        net.op("BUCKETIZE", [x], options("Bucketize", boundaries=[1.0, 2.5, 4.0]), INT32)
    for encoding in (BOOL, INT32):
        net.op("WHERE", [net.random(encoding, 3, 4, 2)], to=INT64)
    net.check(reference=False)


@pytest.mark.parametrize("name", ["RANDOM_UNIFORM", "RANDOM_STANDARD_NORMAL", "MULTINOMIAL"])
def test_seeded_random_numbers(name):
    net = Net()
    settings = options("Random", seed=7, seed2=11)
    if name == "MULTINOMIAL":
        net.op(name, [net.random(FLOAT, 3, 5), np.int32(8)], settings, INT64)
    else:
        net.op(name, [net.input(i32(3, 7))], settings, FLOAT)
    net.check(reference=False)
