"""Convolution and pooling. TensorFlow's CPU kernels lack channels-first, so those cases go by its channels-last."""

import itertools

import numpy as np
import pytest
import tensorflow as tf
from support.arrays import floats, ints
from support.command import CommandError
from support.tf_graphs import raw_op

ops = tf.raw_ops
PADDINGS = ("SAME", "VALID")
EXPLICIT = {"padding": "EXPLICIT", "explicit_paddings": [0, 0, 1, 2, 0, 1, 0, 0]}
WINDOWS = [
    *({"strides": [1, *steps, 1], "padding": padding} for steps in [(1, 1), (2, 2), (3, 3)] for padding in PADDINGS),
    *({"strides": [1, 1, 1, 1], "dilations": [1, 2, 3, 1], "padding": padding} for padding in PADDINGS),
    {"strides": [1, 2, 2, 1], **EXPLICIT},
]


def to_first(x):
    rank = len(x.shape)
    return tf.transpose(x, [0, rank - 1, *range(1, rank - 1)])


def first_attrs(attrs, data_format="NCHW"):
    moved = dict(attrs, data_format=data_format)
    for name in {"strides", "dilations", "ksize", "explicit_paddings"} & set(attrs):
        entries = np.reshape(attrs[name], (len(data_format), -1))
        moved[name] = np.concatenate([entries[:1], entries[-1:], entries[1:-1]]).ravel().tolist()
    return moved


def expect_both_formats(cases, name, x, *others, **attrs):
    last = raw_op(name, [x, *others], **attrs)
    first = raw_op(name, [to_first(x), *others], **first_attrs(attrs, "NCHW" if len(x.shape) == 4 else "NCDHW"))
    cases.expect([last, first], same_as=[last, to_first(last)])


def test_conv2d(cases):
    x = cases.feed(floats(2, 9, 8, 3))
    for window in [*WINDOWS, {"strides": [1, 1, 2, 1], "padding": "SAME"}]:
        expect_both_formats(cases, "Conv2D", x, floats(3, 2, 3, 5), **window)
    plain = {"strides": [1, 1, 1, 1], "padding": "SAME"}
    cases.expect(ops.Conv2D(input=x, filter=cases.feed(floats(1, 1, 3, 20)), **plain))
    cases.expect(ops.Conv2D(input=cases.feed(floats(1, 5, 5, 6), fixed=True), filter=floats(3, 3, 2, 9), **plain))
    for dtype in (np.float64, np.int32):
        cases.expect(
            ops.Conv2D(input=cases.feed(ints(1, 4, 4, 2), dtype), filter=ints(2, 2, 2, 3, dtype=dtype), **plain)
        )
    cases.expect(tf.nn.conv1d(cases.feed(floats(2, 9, 3)), floats(3, 3, 4), 2, "SAME"))
    cases.expect(ops.Conv(input=x, filter=floats(3, 2, 3, 5), **plain))
    cases.expect(ops.Conv(input=x[None], filter=floats(2, 3, 2, 3, 5), strides=[1, 1, 2, 1, 1], padding="VALID"))
    cases.check()


def test_depthwise(cases):
    x = cases.feed(floats(2, 9, 8, 3))
    for window, multiplier in itertools.product(WINDOWS, (1, 2)):
        weights = floats(3, 2, 3, multiplier)
        if "dilations" in window:
            rates = window["dilations"][1:3]
            answer = tf.nn.depthwise_conv2d(x, weights, window["strides"], window["padding"], dilations=rates)
            cases.expect(ops.DepthwiseConv2dNative(input=x, filter=weights, **window), same_as=answer)
        else:
            expect_both_formats(cases, "DepthwiseConv2dNative", x, weights, **window)
    cases.check()


def test_dilation_through_the_batch(cases):
    image, line = cases.feed(floats(2, 11, 10, 3)), cases.feed(floats(2, 13, 3))
    for padding in PADDINGS:
        cases.expect(tf.nn.atrous_conv2d(image, floats(3, 3, 3, 4), 2, padding))
        cases.expect(tf.nn.depthwise_conv2d(image, floats(3, 2, 3, 2), [1, 1, 1, 1], padding, dilations=[3, 2]))
        cases.expect(tf.nn.convolution(line, floats(3, 3, 4), padding=padding, dilations=4))
    amounts = cases.feed(np.int32([[3, 2], [1, 1]]))
    batched = tf.space_to_batch(image, [2, 2], amounts)
    for padding, block in [("VALID", [2, 2]), ("SAME", [2, 2]), ("VALID", [4, 1])]:
        result = tf.nn.conv2d(batched, floats(2, 2, 3, 4), 1, padding)
        cases.expect(tf.batch_to_space(result, block, [[4, 0], [0, 1]]))
    cases.check()


def test_transposed_convolution(cases):
    shape = [2, 9, 8, 3]
    for window, size in itertools.product(WINDOWS, [(3, 2), (1, 1)]):
        weights = floats(*size, 3, 4)
        x = cases.feed(floats(*ops.Conv2D(input=tf.zeros(shape), filter=weights, **window).shape))
        backward = ops.Conv2DBackpropInput(input_sizes=shape, filter=weights, out_backprop=x, **window)
        if "dilations" in window:
            # Dilating the filter gives the same, and TensorFlow can run it.
            spread = np.zeros((size[0] * 2 - 1, size[1] * 3 - 2, 3, 4), np.float32)
            spread[::2, ::3] = weights
            cases.expect(backward, same_as=tf.nn.conv2d_transpose(x, spread, shape, 1, window["padding"]))
            continue
        first = raw_op("Conv2DBackpropInput", [[2, 3, 9, 8], weights, to_first(x)], **first_attrs(window))
        cases.expect([backward, first], same_as=[backward, to_first(backward)])
        cases.expect(raw_op("Conv2DBackpropInput", [cases.feed(np.int32(shape)), weights, x], **window))
        cases.expect(raw_op("Conv2DBackpropInput", [[9, 8], weights, x], **window))
        cases.expect(raw_op("DepthwiseConv2dNativeBackpropInput", [[2, 9, 8, 2], weights[:, :, :2, :2], x], **window))
    x, weights = cases.feed(floats(1, 3, 3, 4)), floats(3, 3, 3, 4)
    halves = [tf.nn.conv2d_transpose(x[..., at : at + 2], weights[..., at : at + 2], [1, 6, 6, 3], 2) for at in (0, 2)]
    cases.expect(tf.nn.conv2d_transpose(x, weights, [1, 6, 6, 6], 2), same_as=tf.concat(halves, 3))
    cases.check()


def test_volumes(cases):
    cases.allow_retired()
    x, weights = cases.feed(floats(2, 6, 5, 7, 2)), floats(3, 2, 2, 2, 3)
    for steps, padding in itertools.product([(1, 1, 1), (2, 1, 3)], PADDINGS):
        window = {"strides": [1, *steps, 1], "padding": padding}
        expect_both_formats(cases, "Conv3D", x, weights, **window)
        expect_both_formats(cases, "MaxPool3D", x, ksize=[1, 3, 2, 2, 1], **window)
        expect_both_formats(cases, "AvgPool3D", x, ksize=[1, 3, 2, 2, 1], **window)
        y = ops.Conv3D(input=x, filter=weights, **window)
        cases.expect(raw_op("Conv3DBackpropInputV2", [tf.shape(x), weights, y], **window))
        cases.expect(raw_op("Conv3DBackpropInput", [x, weights, y], **window))
        cases.expect(ops.ExtractVolumePatches(input=x, ksizes=[1, 2, 3, 2, 1], **window))
    dilated = ops.Conv3D(input=x, filter=weights, strides=[1] * 5, padding="SAME", dilations=[1, 2, 1, 2, 1])
    cases.expect(dilated, same_as=tf.nn.convolution(x, weights, padding="SAME", dilations=[2, 1, 2]))
    wide, grouped = cases.feed(floats(1, 4, 3, 3, 4), fixed=True), floats(3, 2, 2, 2, 6)
    groups = zip(tf.split(wide, 2, -1), tf.split(grouped, 2, -1), strict=True)
    apart = tf.concat([tf.nn.conv3d(*group, [1] * 5, "SAME") for group in groups], -1)
    cases.expect(tf.nn.conv3d(wide, grouped, [1] * 5, "SAME"), same_as=apart)
    cases.check()


def test_pooling(cases):
    x, ties = cases.feed(floats(2, 9, 8, 4)), cases.feed(ints(2, 5, 6, 2, low=-3, high=0), np.float32)
    for size, steps, padding in itertools.product([(2, 2), (3, 4)], [(1, 1), (2, 3)], PADDINGS):
        window = {"ksize": [1, *size, 1], "strides": [1, *steps, 1], "padding": padding}
        expect_both_formats(cases, "MaxPool", x, **window)
        expect_both_formats(cases, "AvgPool", x, **window)
        cases.expect(ops.MaxPoolV2(input=x, **window))
        cases.expect(ops.MaxPoolWithArgmax(input=x, **window))
        cases.expect(ops.MaxPoolWithArgmax(input=ties, include_batch_in_index=True, Targmax=tf.int32, **window))
    expect_both_formats(cases, "MaxPool", x, ksize=[1, 3, 3, 1], strides=[1, 2, 2, 1], **EXPLICIT)
    cases.expect(ops.MaxPool(input=x, ksize=[1, 1, 1, 2], strides=[1, 1, 1, 2], padding="VALID"))
    cases.expect(tf.nn.max_pool2d(cases.feed(ints(1, 4, 4, 2)), 3, 2, "SAME"))
    cases.expect([pool(x[0], 3, 2, "SAME") for pool in (tf.nn.max_pool1d, tf.nn.avg_pool1d)])
    cases.check()


def test_patches_and_grey_dilation(cases):
    for x, weights in [(floats(2, 9, 8, 3), floats(3, 2, 3)), (ints(1, 7, 7, 2), ints(3, 2, 2))]:
        image = cases.feed(x)
        for steps, rates, padding in itertools.product([(1, 1), (2, 3)], [(1, 1), (2, 3)], PADDINGS):
            window = {"strides": [1, *steps, 1], "rates": [1, *rates, 1], "padding": padding}
            cases.expect(ops.Dilation2D(input=image, filter=weights, **window))
            cases.expect(ops.ExtractImagePatches(images=image, ksizes=[1, 3, 2, 1], **window))
    cases.check()


def test_fused_convolutions(cases):
    x, weights, bias = cases.feed(floats(1, 6, 5, 3)), floats(3, 3, 3, 4), floats(4)
    window = {"strides": [1, 2, 1, 1], "padding": "SAME"}
    statistics = [floats(4), floats(4), floats(4), floats(4, low=0.5)]

    def fused(steps, args, **attrs):
        given = [x, weights, [tf.convert_to_tensor(arg) for arg in args], []]
        return raw_op("_FusedConv2D", given, num_args=len(args), fused_ops=steps, **window, **attrs)

    for activation in ([], ["Relu"], ["Relu6"], ["Elu"], ["LeakyRelu"]):
        cases.expect([fused(["BiasAdd", *activation], [bias]), fused(["FusedBatchNorm", *activation], statistics)])
    cases.expect(fused(["FusedBatchNorm", "LeakyRelu"], statistics, epsilon=0.1, leakyrelu_alpha=0.5))
    plain = ops.Conv2D(input=x, filter=weights, **window) + bias
    cases.expect(fused(["BiasAdd", "Add", "Tanh"], [bias, plain * 0.5]), same_as=tf.tanh(plain * 1.5))

    steps = {"fused_ops": ["BiasAdd", "Relu"]}
    answer = tf.nn.relu(tf.nn.depthwise_conv2d(x, weights[..., :1], [1] * 4, "SAME") + bias[:3])
    given = [x, weights[..., :1], [tf.constant(bias[:3])]]
    cases.expect(raw_op("_FusedDepthwiseConv2dNative", given, strides=[1] * 4, padding="SAME", **steps), same_as=answer)
    answer = tf.nn.relu(tf.nn.conv3d(x[None], weights[None], [1] * 5, "SAME") + bias)
    given = [x[None], weights[None], [tf.constant(bias)]]
    cases.expect(raw_op("_FusedConv3D", given, strides=[1] * 5, padding="SAME", **steps), same_as=answer)

    for mode, align in [("REFLECT", False), ("SYMMETRIC", True)]:
        shared = {"input": x, "paddings": [[0, 0], [1, 2], [2, 1], [0, 0]], "filter": weights, "mode": mode, **window}
        cases.expect(ops.FusedPadConv2D(**shared))
        cases.expect(ops.FusedResizeAndPadConv2D(size=[9, 7], resize_align_corners=align, **shared))
    cases.check()


def test_pooling_across_the_batch_is_refused_by_name(cases):
    pooled = ops.AvgPool(value=cases.feed(floats(2, 4, 4, 1)), ksize=[2, 1, 1, 1], strides=[1] * 4, padding="VALID")
    with pytest.raises(CommandError, match="AvgPool with ksize across the batch"):
        cases.results([pooled])
