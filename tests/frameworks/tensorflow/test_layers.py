"""Biases, normalizations, softmax and recurrent cells."""

import itertools

import numpy as np
import tensorflow as tf
from support.arrays import floats, ints
from support.tf_graphs import raw_op

ops = tf.raw_ops


def statistics(channels):
    return [floats(channels), floats(channels), floats(channels), floats(channels, low=0.1)]


def test_bias(cases):
    for rank in range(3, 6):
        x, bias = cases.feed(floats(*[3] * rank)), floats(3)
        cases.expect([ops.BiasAdd(value=x, bias=bias, data_format=layout) for layout in ("NHWC", "NCHW")])
        cases.expect(ops.BiasAddV1(value=x, bias=cases.feed(bias)))
    cases.expect(tf.nn.bias_add(cases.feed(ints(2, 3)), ints(3)))
    cases.check()


def test_batch_norm(cases):
    cases.allow_retired()
    x, given = cases.feed(floats(2, 3, 4, 3)), statistics(3)
    names = ("FusedBatchNorm", "FusedBatchNormV2", "FusedBatchNormV3")
    modes = [{"is_training": False}, {"is_training": False, "epsilon": 0.1}, {}, {"exponential_avg_factor": 0.3}]
    for name, layout, mode in itertools.product(names, ("NHWC", "NCHW"), modes):
        cases.expect(raw_op(name, [x, *given], data_format=layout, **mode)[:3])
    volume = cases.feed(floats(2, 3, 2, 4, 3))
    for layout, is_training in itertools.product(("NDHWC", "NCDHW"), (False, True)):
        cases.expect(raw_op(names[2], [volume, *given], data_format=layout, is_training=is_training)[0])
    cases.expect(raw_op(names[2], [x, *given[:2], floats(0), floats(0)])[0])
    cases.expect(raw_op(names[2], [tf.cast(x, tf.float16), *given], is_training=False)[0], tolerance=1e-3)
    wide = [cases.feed(floats(2, 3, 2, 4)), *statistics(4)]
    answer = tf.nn.relu(raw_op(names[2], wide, is_training=False)[0] + wide[0])
    extras = {"is_training": False, "activation_mode": "Relu"}
    cases.expect(raw_op("_FusedBatchNormEx", [*wide, wide[:1]], **extras)[0], same_as=answer)
    for scaled in (False, True):
        attrs = {"variance_epsilon": 0.01, "scale_after_normalization": scaled}
        cases.expect(raw_op("BatchNormWithGlobalNormalization", [x, *given[2:], *given[:2]], **attrs))
    cases.check()


def test_local_response(cases):
    x = cases.feed(floats(2, 3, 2, 13))
    cases.expect([ops.LRN(input=x), ops.LRN(input=x, depth_radius=0, beta=1)])
    cases.expect(ops.LRN(input=x, depth_radius=2, bias=2, alpha=0.1, beta=0.75))
    cases.check()


def test_softmax(cases):
    for shape, dtype in [((5,), np.float32), ((2, 3, 7), np.float32), ((2, 4), np.float64)]:
        x = cases.feed(floats(*shape, low=90, high=110, dtype=dtype))
        cases.expect([ops.Softmax(logits=x), ops.LogSoftmax(logits=x)])
    logits = cases.feed(floats(4, 5))
    cases.expect(ops.SoftmaxCrossEntropyWithLogits(features=logits, labels=cases.feed(floats(4, 5, low=0))))
    for dtype in (np.int32, np.int64):
        labels = cases.feed(ints(4, low=0, high=5, dtype=dtype))
        cases.expect(ops.SparseSoftmaxCrossEntropyWithLogits(features=logits, labels=labels))
    cases.check()


def test_recurrent_cells(cases):
    steps, batch, inputs, units = 5, 2, 3, 4
    x = cases.feed(floats(steps, batch, inputs))
    state = [cases.feed(floats(batch, units) * 2), cases.feed(floats(batch, units))]
    weights = [floats(inputs + units, 4 * units), floats(units), floats(units), floats(units), floats(4 * units)]
    for attrs in ({}, {"use_peephole": True}, {"cell_clip": 0.5}, {"cell_clip": -1.0, "forget_bias": 0.0}):
        cases.expect(raw_op("LSTMBlockCell", [x[0], *state, *weights], **attrs))
        cases.expect(raw_op("BlockLSTM", [np.int64(steps), x, *state, *weights], **attrs))
        if "forget_bias" not in attrs:
            cases.expect(raw_op("BlockLSTMV2", [np.int64(steps), x, *state, *weights], **attrs))
    short = raw_op("BlockLSTM", [cases.feed(np.int64(3)), x, *state, cases.feed(weights[0]), *weights[1:]])
    cases.expect([short[1], short[6]])
    gru = [floats(inputs + units, 2 * units), floats(inputs + units, units), floats(2 * units), floats(units)]
    cases.expect(raw_op("GRUBlockCell", [x[0], state[1], *gru]))
    cases.check()
