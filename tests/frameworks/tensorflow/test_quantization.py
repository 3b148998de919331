"""Simulated quantization, and TensorFlow's quantized types. Those are compared as the integers that they hold."""

import itertools

import numpy as np
import tensorflow as tf
from support.arrays import floats, ints
from support.tf_graphs import raw_op

ops = tf.raw_ops
PLAIN = {tf.quint8: tf.uint8, tf.qint8: tf.int8, tf.quint16: tf.uint16, tf.qint16: tf.int16, tf.qint32: tf.int32}


def plain(outputs):
    return [tf.bitcast(x, PLAIN[x.dtype]) if x.dtype in PLAIN else x for x in outputs]


def quantized(cases, *shape, dtype=tf.quint8):
    stored = PLAIN[dtype]
    return tf.bitcast(cases.feed(ints(*shape, low=stored.min, high=stored.max + 1, dtype=stored.as_numpy_dtype)), dtype)


def test_fake_quantization(cases):
    x = cases.feed(floats(4, 9, 3) * 4)
    for (low, high), bits, narrow in itertools.product([(-6, 6), (0.3, 4.1), (-3.3, 1.2)], (4, 8), (False, True)):
        attrs = {"num_bits": bits, "narrow_range": narrow}
        cases.expect(ops.FakeQuantWithMinMaxArgs(inputs=x, min=low, max=high, **attrs))
        cases.expect(ops.FakeQuantWithMinMaxVars(inputs=x, min=cases.feed(np.float32(low)), max=high, **attrs))
        cases.expect(ops.FakeQuantWithMinMaxVarsPerChannel(inputs=x, min=[low, -1, 0], max=[high, 2.1, 3], **attrs))
    cases.expect(ops.FakeQuantWithMinMaxVars(inputs=x, min=0.0, max=0.0))
    cases.check()


def test_quantize_and_dequantize(cases):
    cases.allow_retired()
    x = cases.feed(floats(4, 3, 5))
    for signed, given in itertools.product((False, True), repeat=2):
        shared = {"input": x if signed else tf.abs(x), "signed_input": signed, "range_given": given}
        bounds = {"input_min": -1.1 if signed else 0.0, "input_max": 1.4}
        cases.expect(ops.QuantizeAndDequantize(**shared, **bounds))
        cases.expect(ops.QuantizeAndDequantizeV2(**shared, **bounds, num_bits=4, round_mode="HALF_UP"))
        cases.expect(ops.QuantizeAndDequantizeV3(**shared, **bounds, num_bits=5, narrow_range=True))
        by_channel = {name: bound * np.float32([1, 0.5, 2]) for name, bound in bounds.items()}
        cases.expect(ops.QuantizeAndDequantizeV4(**shared, **bounds))
        cases.expect(ops.QuantizeAndDequantizeV3(**shared, **by_channel, num_bits=8, axis=1))
    cases.check()


def test_quantize_and_back(cases):
    x = cases.feed(floats(4, 3, 5))
    for dtype, mode in itertools.product(list(PLAIN)[:4], ("MIN_COMBINED", "MIN_FIRST", "SCALED")):
        stored = quantized(cases, 4, 3, 5, dtype=dtype)
        for low, high in [(-1.3, 1.7), (0.5, 1.5), (-2.0, 0.4)]:
            cases.expect(plain(raw_op("QuantizeV2", [x, cases.feed(np.float32(low)), high], T=dtype, mode=mode)))
            cases.expect(raw_op("Dequantize", [stored, low, high], mode=mode))
        if mode != "MIN_FIRST":
            bounds, attrs = [[-1.0, -2, -0.5], [1.0, 1.5, 3]], {"mode": mode, "axis": 1, "narrow_range": True}
            cases.expect(plain(raw_op("QuantizeV2", [x, *bounds], T=dtype, **attrs)))
            cases.expect(raw_op("Dequantize", [stored, *bounds], **attrs))
    halves = cases.feed(np.arange(-5, 5, dtype=np.float32) + 0.5)
    for rounding in ("HALF_TO_EVEN", "HALF_AWAY_FROM_ZERO"):
        cases.expect(
            plain(raw_op("QuantizeV2", [halves, -128.0, 127.0], T=tf.qint8, mode="SCALED", round_mode=rounding))
        )
    cases.expect(plain(raw_op("QuantizeV2", [x, 0.0, 0.0], T=tf.quint8, ensure_minimum_range=0.7)))
    cases.check()


def test_requantize(cases):
    wide = [quantized(cases, 5, 40, dtype=tf.qint32), -30.0, 30.0]
    cases.expect(raw_op("RequantizationRange", wide))
    cases.expect(raw_op("Dequantize", wide, mode="MIN_FIRST"))
    # TensorFlow works these in fixed point.
    cases.expect(plain(raw_op("Requantize", [*wide, -11.0, 17.0], out_type=tf.quint8)), steps=1)
    cases.expect(plain(raw_op("QuantizeDownAndShrinkRange", wide, out_type=tf.quint8)), steps=1)
    cases.check()


def test_quantized_operators(cases):
    x, bounds = quantized(cases, 2, 5, 6, 3), [cases.feed(np.float32(-2.1)), 9.3]
    both = [*bounds, -0.7, 0.4]
    for steps, padding in itertools.product((1, 2), ("SAME", "VALID")):
        window = {"strides": [1, steps, steps, 1], "padding": padding}
        cases.expect(plain(raw_op("QuantizedConv2D", [x, quantized(cases, 3, 2, 3, 4), *both], **window)))
        for name in ("QuantizedMaxPool", "QuantizedAvgPool"):
            cases.expect(plain(raw_op(name, [x, *bounds], ksize=[1, 3, 2, 1], **window)))
    for flag in (False, True):
        matrices = [quantized(cases, 4, 4), quantized(cases, 4, 4), *both]
        cases.expect(plain(raw_op("QuantizedMatMul", matrices, transpose_a=flag, transpose_b=not flag)))
        # TensorFlow's weights have 7 bits, so its blend of two values 255 apart is up to 2 from the true one.
        cases.expect(plain(raw_op("QuantizedResizeBilinear", [x, [7, 9], *bounds], align_corners=flag)), steps=2)
    vector = quantized(cases, 3)
    cases.expect(plain(raw_op("QuantizedMul", [x, vector, *both])))
    cases.expect([plain(raw_op(name, [x, *bounds])) for name in ("QuantizedRelu", "QuantizedRelu6")])
    cases.expect(plain(raw_op("QuantizedReshape", [x, [10, -1], *bounds])))
    cases.expect(plain(raw_op("QuantizedConcat", [3, [x, x], both[::2], both[1::2]])))
    cases.expect(plain(raw_op("QuantizedInstanceNorm", [x, *bounds])))
    given = {"output_range_given": True, "given_y_min": -1.0, "given_y_max": 1.5, "variance_epsilon": 0.1}
    cases.expect(plain(raw_op("QuantizedInstanceNorm", [x, *bounds], **given)))
    cases.expect(plain(raw_op("QuantizedAdd", [x, vector, *both])))
    cases.expect(plain(raw_op("QuantizedBiasAdd", [x, vector, *both], out_type=tf.qint32)))
    statistics = [item for low in (-1.0, 0.5, -2.0, -1.0) for item in (quantized(cases, 3), low, 2.0)]
    for scaled in (False, True):
        attrs = {"out_type": tf.qint32, "variance_epsilon": 0.01, "scale_after_normalization": scaled}
        cases.expect(plain(raw_op("QuantizedBatchNormWithGlobalNormalization", [x, *bounds, *statistics], **attrs)))
    cases.check()
