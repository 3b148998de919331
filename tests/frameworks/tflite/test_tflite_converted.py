"""Files as TensorFlow's converter writes them."""

from functools import cache

import keras
import numpy as np
import pytest
import tensorflow as tf
from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.interpreter import Interpreter, OpResolverType
from support.arrays import floats, ints
from support.command import CommandError, run
from support.compare import TOLERANCE, assert_matches
from tensorflow.python.framework.convert_to_constants import convert_variables_to_constants_v2
from tflite_nets import check, check_against, operators_in, type_code

OPERATORS = tf.lite.OpsSet


def in_file_order(file, *feeds):
    """The converter shuffles the inputs, so these are told apart by their types."""
    graph = schema.ModelT.InitFromPackedBuf(file).subgraphs[0]
    by_type = {type_code(feed.dtype): feed for feed in feeds}
    return [by_type[graph.tensors[index].type] for index in graph.inputs]


def convert(function, *specs, **settings):
    concrete = tf.function(function).get_concrete_function(*specs)
    converter = tf.lite.TFLiteConverter.from_concrete_functions([concrete], tf.Module())
    for name, value in settings.items():
        setattr(converter.target_spec if name.startswith("supported") else converter, name, value)
    return converter.convert()


def many_operators(x, ids):
    """The first axis is open, so the converter leaves its shape arithmetic in."""
    flat = tf.reshape(x, [tf.shape(x)[0], -1])
    rows = tf.unstack(x, axis=1)
    kernel = floats(3, 3, 4, 2)
    return [
        tf.nn.atrous_conv2d(x, kernel, 2, "SAME"),
        tf.nn.conv2d_transpose(x, floats(2, 2, 3, 4), [tf.shape(x)[0], 12, 12, 3], 2),
        tf.nn.depthwise_conv2d(tf.pad(x, [[0, 0], [1, 2], [0, 1], [0, 0]], "REFLECT"), kernel, [1] * 4, "VALID"),
        tf.nn.avg_pool2d(tf.nn.relu6(x), 3, 2, "SAME") - tf.nn.max_pool2d(x, 2, 2, "VALID"),
        tf.image.resize(x, tf.shape(x)[1:3] * 2) + tf.image.resize(x, [12, 12], "nearest"),
        tf.nn.depth_to_space(tf.nn.space_to_depth(x, 3)[..., ::-1], 2),
        tf.nn.softmax(tf.matmul(flat, floats(144, 5)) + floats(5)),
        tf.einsum("bhwc,bhvc->bwv", x, tf.nn.gelu(x)),
        tf.stack([rows[4], tf.math.softplus(rows[1])], -1)[:, None, 1:-1, ..., 0],
        tf.tile(tf.concat(tf.split(x, [1, 3], 3)[::-1], 3), [tf.shape(ids)[0], 1, 1, 1]),
        tf.gather(x, ids, axis=2) * tf.cast(tf.range(4), tf.float32),
        tf.where(x > 0, tf.sqrt(tf.abs(x)), tf.fill(tf.shape(x), -1.0)),
        tf.boolean_mask(flat, flat > 1),
        (x - tf.reduce_mean(x, [1, 2], True)) * tf.math.rsqrt(tf.math.reduce_variance(x, [1, 2], True)),
        tf.nn.l2_normalize(flat, -1) + tf.cumsum(flat, 1, exclusive=True),
        tf.one_hot(tf.argmax(flat, 1) % 5, 5),
        *tf.math.top_k(flat, 3),
        tf.abs(tf.signal.stft(flat, 32, 16)),
        tf.tensor_scatter_nd_update(ids, [[1]], [7]),
        tf.linalg.diag(tf.reduce_max(x, [1, 2])),
        tf.nn.conv3d(x[..., None], floats(2, 2, 2, 1, 2), [1] * 5, "SAME"),
    ]


def test_many_operators_with_an_open_batch():
    file = convert(many_operators, tf.TensorSpec([None, 6, 6, 4]), tf.TensorSpec([3], tf.int32))
    for batch in (1, 3):
        check(file, in_file_order(file, floats(batch, 6, 6, 4), ints(3, low=0, high=6)), reference=False)


@cache
def small_network():
    keras.utils.set_random_seed(0)
    layers = keras.layers
    picture = keras.Input((12, 12, 3), 1)
    x = layers.Conv2D(32, 3, 2, "same", activation="relu6")(picture)
    x = x + layers.Conv2D(32, 1)(layers.DepthwiseConv2D(3, padding="same", activation="leaky_relu")(x))
    x = layers.Concatenate()([layers.Conv2DTranspose(8, 2, 2)(layers.MaxPool2D()(x)), x])
    return keras.Model(picture, layers.Dense(30, "tanh")(layers.GlobalAveragePooling2D()(x)))


@pytest.mark.parametrize("kind", ["float16", "dynamic", "int8", "uint8", "int16"])
def test_each_node_of_a_quantized_network(kind):
    """Each node gets LiteRT's own inputs, so that differences of a step do not add up."""
    settings = {"optimizations": [tf.lite.Optimize.DEFAULT]}
    if kind == "float16":
        settings["supported_types"] = [tf.float16]
    elif kind != "dynamic":
        wide = OPERATORS.EXPERIMENTAL_TFLITE_BUILTINS_ACTIVATIONS_INT16_WEIGHTS_INT8
        settings["supported_ops"] = [wide if kind == "int16" else OPERATORS.TFLITE_BUILTINS_INT8]
        settings["inference_input_type"] = settings["inference_output_type"] = tf.as_dtype(kind)
        settings["representative_dataset"] = lambda: ([floats(1, 12, 12, 3)] for _ in range(4))
    file = convert(small_network(), tf.TensorSpec([1, 12, 12, 3]), **settings)
    interpreter = Interpreter(
        model_content=file,
        experimental_op_resolver_type=OpResolverType.BUILTIN_REF,
        experimental_preserve_all_tensors=True,
    )
    interpreter.allocate_tensors()
    (port,) = interpreter.get_input_details()
    interpreter.set_tensor(
        port["index"],
        np.asarray(floats(1, 12, 12, 3, low=0) * (1 if port["dtype"] == np.float32 else 60), port["dtype"]),
    )
    interpreter.invoke()
    graph = schema.ModelT.InitFromPackedBuf(file).subgraphs[0]
    computed = {port["index"]}
    for node in graph.operators:
        if fed := {
            graph.tensors[index].name.decode(): interpreter.get_tensor(index)
            for index in node.inputs
            if index in computed
        }:
            (result,) = node.outputs
            computed.add(result)
            want = interpreter.get_tensor(result)
            rounds_activations = kind == "dynamic" and any(
                graph.tensors[index].type == schema.TensorType.INT8 for index in node.inputs
            )
            # With int8 weights LiteRT rounds float activations to 8 bits, and Thimble does not.
            tolerance = 2 / 127 if rounds_activations else TOLERANCE
            assert_matches(run(file, fed, [graph.tensors[result].name.decode()]), [want], tolerance, steps=1)


def control_flow(x, count):
    def step(index, total):
        return index + 1, tf.cond(index % 2 == 0, lambda: total * 0.5 + x, lambda: tf.nn.tanh(total))

    grown = tf.while_loop(
        lambda part: tf.size(part) < 20, lambda part: [tf.concat([part, part + 1], 0)], [x], [tf.TensorShape([None])]
    )
    return tf.while_loop(lambda index, _: index < count, step, [0, x])[1], grown


def test_control_flow():
    file = convert(control_flow, tf.TensorSpec([3]), tf.TensorSpec([], tf.int32))
    assert {"IF", "WHILE"} <= operators_in(file)
    for count in (0, 5):
        check(file, in_file_order(file, floats(3), np.array(count, np.int32)), reference=False)


def test_keras_recurrent_layers():
    keras.utils.set_random_seed(0)
    layers = keras.layers
    model = keras.Sequential([keras.Input((4, 3), 2), layers.LSTM(5, return_sequences=True), layers.GRU(4)])
    frozen = convert_variables_to_constants_v2(tf.function(model).get_concrete_function(tf.TensorSpec([2, 4, 3])))
    check(tf.lite.TFLiteConverter.from_concrete_functions([frozen]).convert(), [floats(2, 4, 3)], reference=False)


class Counter(tf.Module):
    def __init__(self):
        self.total = tf.Variable([1.0, 2.0])
        self.table = tf.lookup.StaticHashTable(tf.lookup.KeyValueTensorInitializer(["a", "b"], np.int64([4, 6])), -1)

    @tf.function(input_signature=[tf.TensorSpec([2], name="amount")])
    def add(self, amount):
        self.total.assign_add(amount)
        return {"z": self.total + 1, "a": self.total * 2}

    @tf.function(input_signature=[tf.TensorSpec([None], tf.string, "words")])
    def find(self, words):
        return {"ids": self.table.lookup(words)}


def test_signatures_variables_and_tables(tmp_path, mode):
    module = Counter()
    tf.saved_model.save(module, tmp_path, {"add": module.add, "find": module.find})
    file = tf.lite.TFLiteConverter.from_saved_model(str(tmp_path)).convert()
    interpreter = Interpreter(model_content=file)
    for key, inputs in (("add", {"amount": floats(2)}), ("find", {"words": np.array([b"b", b"c", b"a"])})):
        expected = interpreter.get_signature_runner(key)(**inputs)
        assert_matches(run(file, inputs, list(expected), mode, key), list(expected.values()))
    with pytest.raises(CommandError, match=r'no signature "other".*add, find'):
        run(file, [], signature="other")


def needs_tensorflow(x, words):
    steps = tf.TensorArray(tf.float32, 0, dynamic_size=True, element_shape=[3])
    _, steps = tf.while_loop(
        lambda at, _: at < tf.shape(x)[0], lambda at, done: (at + 1, done.write(at, tf.math.erf(x[at]))), [0, steps]
    )
    buckets = tf.strings.to_hash_bucket_fast(tf.strings.lower(words), 7)
    return tf.concat([steps.stack(), tf.roll(x, 1, 0), tf.cast(buckets, tf.float32)[None]], 0)


def test_flex_operators():
    """LiteRT's interpreter has no Flex delegate, so TensorFlow itself gives the answers."""
    specs = tf.TensorSpec([None, 3]), tf.TensorSpec([None], tf.string)
    selected = [OPERATORS.TFLITE_BUILTINS, OPERATORS.SELECT_TF_OPS]
    file = convert(needs_tensorflow, *specs, supported_ops=selected, _experimental_lower_tensor_list_ops=False)
    assert {"FlexErf", "FlexTensorListSetItem", "FlexStringToHashBucketFast"} <= operators_in(file)
    feeds = [floats(4, 3), np.array([b"Thimble", b"needle", b""])]
    check_against(file, in_file_order(file, *feeds), [needs_tensorflow(*map(tf.constant, feeds))])


def test_weights_after_the_flatbuffer():
    weights = floats(8, 4)
    file = convert(lambda x: x @ weights, tf.TensorSpec([2, 8]), _experimental_use_buffer_offset=True)
    assert any(buffer.offset > 1 for buffer in schema.ModelT.InitFromPackedBuf(file).buffers)
    check(file, [floats(2, 8)])
