"""The usual spellings of layers must come down to the operators that the backends tune."""

import pytest
import tensorflow as tf
from support.arrays import floats
from support.command import thimble_json
from support.tf_graphs import freeze


def mobile_block(x):
    x = tf.nn.conv2d(tf.pad(x, [[0, 0], [0, 1], [0, 1], [0, 0]]), floats(3, 3, 4, 8), 2, "VALID")
    x = tf.compat.v1.nn.fused_batch_norm(x, floats(8), floats(8), floats(8), floats(8, low=1), is_training=False)[0]
    x = tf.nn.depthwise_conv2d(tf.nn.relu6(x), floats(3, 3, 8, 1), [1, 1, 1, 1], "SAME")
    return tf.clip_by_value(tf.nn.bias_add(x, floats(8)), 0.0, 6.0)


def dilated(x):
    return tf.nn.relu(tf.nn.atrous_conv2d(x, floats(3, 3, 4, 8), 3, "SAME"))


def channels_first(x):
    x = tf.transpose(x, [0, 3, 1, 2])
    for _ in range(2):
        x = tf.nn.conv2d(x, floats(3, 3, 4, 4), 1, "SAME", "NCHW")
        x = tf.nn.relu(tf.nn.bias_add(x, floats(4), "NCHW"))
    return tf.transpose(x, [0, 2, 3, 1])


def dense(x):
    return tf.nn.relu(tf.nn.bias_add(tf.matmul(x, floats(4, 8)), floats(8)))


@pytest.mark.parametrize(
    ("layers", "operators"),
    [
        (mobile_block, {"Conv": 2}),
        (dilated, {"Conv": 1}),
        (channels_first, {"Conv": 2}),
        (dense, {"FullyConnected": 1}),
    ],
)
def test_layers_compile_to(layers, operators, tmp_path):
    graph_def, _, _ = freeze(layers, tf.TensorSpec([None, 10, 10, 4]))
    (tmp_path / "model.pb").write_bytes(graph_def.SerializeToString())
    assert thimble_json("inspect", tmp_path / "model.pb")["compiled_operators"] == operators
