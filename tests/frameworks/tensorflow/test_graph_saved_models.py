"""SavedModels of both generations."""

import shutil

import keras
import numpy as np
import pytest
import tensorflow as tf
from support import coverage
from support.arrays import floats
from support.command import CommandError, run
from support.compare import assert_matches
from support.tf_graphs import session, tf1
from tensorflow.core.protobuf import saved_model_pb2

WORDS = np.array([b"fig", b"kiwi", b"pear"])


class Scorer(tf.Module):
    def __init__(self, vocabulary):
        self.weights = tf.Variable(floats(4, 2))
        self.title = tf.Variable("scores")
        self.calls = tf.Variable(5)
        lines = tf.lookup.TextFileInitializer(str(vocabulary), tf.string, -2, tf.int64, -1)
        self.ids = tf.lookup.StaticVocabularyTable(lines, num_oov_buckets=2)
        self.bonus = tf.lookup.experimental.DenseHashTable(tf.string, tf.float32, 0.0, "", "-", initial_num_buckets=8)
        self.bonus.insert(["kiwi"], [3.0])

    @tf.function(input_signature=[tf.TensorSpec([None], tf.string, "words")], autograph=False)
    def score(self, words):
        scores = tf.gather(self.weights, self.ids.lookup(words)) + self.bonus.lookup(words)[:, None]
        return {"z": scores, "a": tf.strings.join([self.title, "!"]), "size": self.bonus.size()}

    @tf.function(input_signature=[tf.TensorSpec([], tf.int32, "step")], autograph=False)
    def count(self, step):
        return {"before": self.calls + 0, "after": self.calls.assign_add(step) + 0}


@pytest.fixture(scope="module")
def scorer(tmp_path_factory):
    folder = tmp_path_factory.mktemp("scorer")
    (folder / "words.txt").write_text("pear\nfig\n")
    model = Scorer(folder / "words.txt")
    tf.saved_model.save(model, folder / "model", {"serving_default": model.score, "count": model.count})
    (folder / "words.txt").unlink()
    return folder / "model"


def in_name_order(outputs):
    return [outputs[name].numpy() for name in sorted(outputs)]


def test_signatures_variables_tables_and_assets(scorer, mode):
    loaded = tf.saved_model.load(scorer)
    wanted = loaded.signatures["serving_default"](words=tf.constant(WORDS))
    assert_matches(run(scorer, [WORDS], mode=mode), in_name_order(wanted))
    assert_matches(run(scorer / "saved_model.pb", {"words": WORDS}, ["z"], mode), [wanted["z"].numpy()])
    assert_matches(
        run(scorer, {"step": np.int32(2)}, mode=mode, signature="count"),
        in_name_order(loaded.signatures["count"](step=tf.constant(2))),
    )
    coverage.record("tensorflow", ["RestoreV2", "StatefulPartitionedCall"])


def test_an_unknown_signature_is_named_with_those_there_are(scorer):
    with pytest.raises(CommandError, match='no signature "other"; the model has "count", "serving_default"'):
        run(scorer, [WORDS], signature="other")


@pytest.mark.parametrize(
    ("pattern", "damage", "message"),
    [
        ("variables/*.index", lambda data: data[:-9], "variables.index is cut short or damaged"),
        ("variables/*.index", lambda data: data[:20] + b"?" + data[21:], "variables.index is cut short or damaged"),
        ("variables/*.data*", lambda data: data[:10], "cut short"),
        ("variables/*.data*", lambda data: b"????" + data[4:], "damaged"),
        ("variables/*.data*", None, "variables.data-00000-of-00001"),
        ("variables/*", None, "needs its whole folder"),
        ("assets/*", None, "words.txt"),
    ],
)
def test_a_damaged_folder_is_an_error(scorer, tmp_path, pattern, damage, message):
    copy = shutil.copytree(scorer, tmp_path / "model")
    for path in list(copy.glob(pattern)):
        path.write_bytes(damage(path.read_bytes())) if damage else path.unlink()
    with pytest.raises(CommandError, match=message):
        run(copy, [WORDS])


def test_variables_cut_into_shards_beside_one_of_an_unsupported_type(tmp_path):
    model = tf.Module()
    model.weights = [tf.Variable(floats(*shape)) for shape in [(30, 3), (2, 5, 20), (70,)]]
    model.unused = tf.Variable(np.complex128(1j))
    scale = tf.function(lambda x: [x * weight for weight in model.weights], input_signature=[tf.TensorSpec([])])
    policy = tf.train.experimental.MaxShardSizePolicy(200)
    tf.saved_model.save(model, tmp_path, scale, tf.saved_model.SaveOptions(experimental_sharding_callback=policy))
    assert_matches(run(tmp_path, [np.float32(2)]), [weight.numpy() * 2 for weight in model.weights])


@pytest.mark.parametrize("use_resource", [False, True])
def test_a_hub_module_has_no_saver_and_its_training_graph_first(tmp_path, use_resource):
    builder = tf1.saved_model.Builder(str(tmp_path))
    for tags in (["train"], []):
        with tf.Graph().as_default() as graph, session(graph) as running:
            x = tf1.placeholder(tf.float32, [None, 5])
            with tf1.variable_scope("module", use_resource=use_resource):
                weights = tf1.get_variable("weights", [5, 2], partitioner=tf1.fixed_size_partitioner(2))
                y = x @ tf.convert_to_tensor(weights) + tf1.get_variable("bias", [2])
            y = tf.nn.dropout(y, 0.5) if tags else y
            signatures = {
                name: tf1.saved_model.predict_signature_def({"x": x}, {"default": output})
                for name, output in [("default", y), ("both", x)]
            }
            running.run(tf1.global_variables_initializer())
            if tags:
                builder.add_meta_graph_and_variables(running, tags, signatures)
            else:
                builder.add_meta_graph(tags, signatures)
    builder.save()
    saved = saved_model_pb2.SavedModel.FromString((tmp_path / "saved_model.pb").read_bytes())
    for meta_graph in saved.meta_graphs:
        meta_graph.ClearField("saver_def")
    (tmp_path / "saved_model.pb").write_bytes(saved.SerializeToString())
    loaded, x = tf.saved_model.load(tmp_path, tags=[]), floats(3, 5)
    assert_matches(run(tmp_path, [x]), in_name_order(loaded.signatures["default"](tf.constant(x))))


def test_a_keras_export(tmp_path, mode):
    text = keras.layers.TextVectorization(output_sequence_length=4, vocabulary=["the", "cat", "sat"])
    layers = [
        text,
        keras.layers.Embedding(5, 3),
        keras.layers.Bidirectional(keras.layers.LSTM(2)),
        keras.layers.Dense(2),
    ]
    model = keras.Sequential([keras.Input((), dtype="string"), *layers])
    model.export(tmp_path, verbose=False)
    sentences = np.array([b"The cat, it sat!", b"", b"sat the dog on the cat"])
    assert_matches(run(tmp_path, [sentences], mode=mode), [model(tf.constant(sentences)).numpy()])


def test_keras_preprocessing_layers(tmp_path):
    weighted = keras.layers.TextVectorization(output_mode="tf_idf", ngrams=2)
    weighted.adapt(["fig pear", "fig"])
    ids = keras.layers.StringLookup(vocabulary=["fig", "pear"], num_oov_indices=3)
    names = keras.layers.StringLookup(vocabulary=["a", "b"], invert=True)
    words = keras.Input((), dtype="string")
    model = keras.Model(words, [weighted(words), names(ids(words)), keras.layers.Hashing(5, salt=3)(ids(words))])
    model.export(tmp_path, verbose=False)
    assert_matches(run(tmp_path, [WORDS]), [output.numpy() for output in model(tf.constant(WORDS))])


def test_the_first_generation_with_feature_columns(tmp_path, mode):
    column = tf1.feature_column
    with tf.Graph().as_default() as graph, session(graph) as running:
        serialized = tf1.placeholder(tf.string, [None], "serialized")
        colour = column.categorical_column_with_vocabulary_list("colour", ["red", "green"], num_oov_buckets=1)
        size = column.bucketized_column(column.numeric_column("size", default_value=1), [0.5, 2])
        columns = [
            column.indicator_column(colour),
            column.embedding_column(column.categorical_column_with_hash_bucket("tags", 12), 3, combiner="sqrtn"),
            column.embedding_column(column.crossed_column([colour, size], 10), 2),
        ]
        with tf1.variable_scope("model", partitioner=tf1.fixed_size_partitioner(2), use_resource=False):
            y = column.input_layer(tf.io.parse_example(serialized, column.make_parse_example_spec(columns)), columns)
        running.run([tf1.global_variables_initializer(), tf1.tables_initializer()])
        tf1.saved_model.simple_save(
            running, str(tmp_path / "model"), {"examples": serialized}, {"y": y}, tf1.tables_initializer()
        )
        rows = [{"colour": [b"green"], "tags": [b"a", b"b"]}, {"colour": [b"blue", b"red"]}, {"tags": [b"c"]}]
        features = [{key: {"bytes_list": {"value": values}} for key, values in row.items()} for row in rows]
        examples = [tf.train.Example(features={"feature": one}).SerializeToString() for one in features]
        wanted = running.run([y], {serialized: examples})
    assert_matches(run(tmp_path / "model", {"examples": examples}, ["y"], mode), wanted)
