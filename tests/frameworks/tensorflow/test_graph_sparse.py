"""Sparse and ragged tensors, crossed features and Examples."""

import numpy as np
import pytest
import tensorflow as tf
from support.arrays import floats, ints
from support.command import CommandError

raw = tf.raw_ops


def sparse(cases, dense):
    dense = np.asarray(dense)
    mask = dense != ("" if dense.dtype.kind == "U" else 0)
    return tf.SparseTensor(
        cases.feed(np.argwhere(mask)), cases.feed(dense[mask]), cases.feed(np.int64(dense.shape), fixed=True)
    )


def parts(x):
    return x.indices, x.values, x.dense_shape


def with_gaps(*shape):
    dense = floats(*shape) * (ints(*shape) > 0)
    dense[1] = 0
    return dense


def test_sparse_tensors(cases):
    dense = with_gaps(4, 3, 5)
    x, other, matrix = sparse(cases, dense), sparse(cases, with_gaps(4, 3, 5)), sparse(cases, with_gaps(5, 4))
    nothing = sparse(cases, np.zeros((2, 3), np.float32))
    for one in [x, nothing]:
        cases.expect([tf.sparse.to_dense(one, 7), tf.sparse.reshape(one, [-1, 2]), tf.sparse.transpose(one)])
    cases.expect(tf.sparse.to_dense(sparse(cases, [["a", ""], ["", "b"]])))
    for one in [matrix, nothing, sparse(cases, [["", ""], ["b", "c"]])]:
        filler = tf.constant("?" if one.dtype == tf.string else 9, one.dtype)
        cases.expect(
            raw.SparseFillEmptyRows(
                indices=one.indices, values=one.values, dense_shape=one.dense_shape, default_value=filler
            )
        )
    cases.expect([tf.sparse.slice(x, [1, 0, 2], size) for size in ([2, 2, 2], [9, 9, 9])])
    cases.expect([tf.sparse.concat(axis, [x, other, x]) for axis in (0, 1, -1)])
    cases.expect([tf.sparse.add(x, other, threshold) for threshold in (0, 1)])
    cases.expect(tf.sparse.add(x, cases.feed(floats(4, 3, 5))))
    for axis in [None, 1, [0, -1]]:
        cases.expect([reduce(x, axis, keepdims=axis == 1) for reduce in (tf.sparse.reduce_sum, tf.sparse.reduce_max)])
    cases.expect(tf.sparse.sparse_dense_matmul(matrix, cases.feed(floats(4, 2))))
    cases.expect(tf.sparse.sparse_dense_matmul(matrix, cases.feed(floats(3, 5)), adjoint_a=True, adjoint_b=True))
    for op in [raw.SparseDenseCwiseAdd, raw.SparseDenseCwiseMul, raw.SparseDenseCwiseDiv]:
        cases.expect(
            op(sp_indices=x.indices, sp_values=x.values, sp_shape=x.dense_shape, dense=cases.feed(floats(3, 1)))
        )
    data, rows, ids = cases.feed(dense), cases.feed(np.int32([0, 3, 2, 2])), cases.feed(np.int32([0, 0, 0, 2]))
    for op in [tf.sparse.segment_sum, tf.sparse.segment_mean, tf.sparse.segment_sqrt_n]:
        cases.expect([op(data, rows, ids), op(data, rows, ids, num_segments=5)])
    cases.check()


def test_counting_and_sets(cases):
    for shape in [(3, 6), (7,)]:
        x = sparse(cases, ints(*shape, low=0, high=6))
        for weights, binary in [
            (np.float32([]), False),
            (tf.cast(x.values, tf.float32) + 0.5, False),
            (np.int32([]), True),
        ]:
            options = {"values": x.values, "size": 4, "weights": weights, "binary_output": binary}
            cases.expect(raw.SparseBincount(indices=x.indices, dense_shape=x.dense_shape, **options))
            cases.expect(
                raw.RaggedBincount(splits=tf.cast(tf.stack([0, 2, 2, tf.size(x.values)]), tf.int64), **options)
            )
    left, right = ints(2, 3, 4, low=0, high=5), ints(2, 3, 3, low=0, high=5)
    for a, b in [
        (cases.feed(left), cases.feed(right)),
        (cases.feed(left), sparse(cases, right)),
        (sparse(cases, left), sparse(cases, right)),
        (cases.feed(left.astype("S")), cases.feed(right.astype("S"))),
    ]:
        cases.expect(
            [tf.sets.union(a, b), tf.sets.intersection(a, b), tf.sets.difference(a, b), tf.sets.difference(a, b, False)]
        )
    cases.check()


def test_crosses(cases):
    words = sparse(cases, [["a", "b", ""], ["", "", ""], ["c", "d", "e"]])
    numbers = sparse(cases, np.int64([[5, 0], [6, 7], [-8, 2**40]]))
    labels, codes = cases.feed([["x", "y"], ["z", "x"], ["y", "y"]]), cases.feed(np.int64([[1], [2], [3]]))
    for columns in [[words, numbers, labels, codes], [labels, codes], [words, labels]]:
        cases.expect(tf.sparse.cross(columns, separator="+"))
        cases.expect([tf.sparse.cross_hashed(columns, buckets) for buckets in (0, 100)])
    ragged = tf.RaggedTensor.from_row_lengths(cases.feed(["p", "q", "r"]), cases.feed(np.int64([1, 0, 2])))
    for columns in [[labels, ragged, numbers, ragged, codes], [ragged]]:
        cases.expect([tf.ragged.cross(columns), tf.ragged.cross_hashed(columns), tf.ragged.cross_hashed(columns, 9, 5)])
    given = {
        "indices": [words.indices, numbers.indices],
        "values": [words.values, numbers.values],
        "shapes": [words.dense_shape, numbers.dense_shape],
    }
    cases.expect(
        raw.SparseCross(
            **given,
            dense_inputs=[labels],
            hashed_output=False,
            num_buckets=0,
            hash_key=0,
            out_type=tf.string,
            internal_type=tf.int64,
        )
    )
    for strong, dense in [(False, [labels, codes]), (True, [labels])]:
        cases.expect(
            raw.SparseCrossHashed(**given, dense_inputs=dense, num_buckets=1000, strong_hash=strong, salt=[3, 4])
        )
    cases.check()


def test_ragged_tensors(cases):
    inner = tf.RaggedTensor.from_row_splits(cases.feed(floats(7, 2)), cases.feed(np.int64([0, 3, 3, 4, 7])))
    nested = tf.RaggedTensor.from_row_splits(inner, cases.feed(np.int64([0, 1, 1, 4])))
    by_ids = tf.RaggedTensor.from_value_rowids(cases.feed(["a", "b", "c"]), cases.feed(np.int64([0, 0, 2])), nrows=4)
    for x in [inner, nested, by_ids]:
        cases.expect([x.to_tensor(), x.to_sparse()])
        cases.expect([tf.gather(x, cases.feed(np.int32(indices))) for indices in ([2, 0, 2], [[0, 1], [2, 2]], 2)])
    cases.expect(
        [
            inner.to_tensor([8.0, 9.0], shape=[5, 2, None]),
            nested.to_tensor(1.0, shape=[2, None, 4, 2]),
            by_ids.to_tensor("?", shape=[None, 1]),
        ]
    )
    cases.expect(
        tf.ragged.range(
            cases.feed(np.int32([0, 5, 8])), cases.feed(np.int32([7, 5, 1])), cases.feed(np.int32([2, 1, -3]))
        )
    )
    cases.expect(
        [tf.ragged.range(cases.feed(np.float32([1.5, -1])), 4.0, 0.75), tf.ragged.range(cases.feed(np.int64(3)))]
    )
    cases.check()


def test_mapping_over_ragged_rows(cases):
    x = tf.RaggedTensor.from_row_splits(cases.feed(floats(7, 2)), cases.feed(np.int64([0, 3, 3, 4, 7])))
    cases.expect(tf.map_fn(tf.reduce_sum, x, fn_output_signature=tf.float32))
    rows = tf.RaggedTensorSpec([None], tf.int32, ragged_rank=0)
    cases.expect(tf.map_fn(tf.range, cases.feed(np.int32([2, 0, 3])), fn_output_signature=rows))
    cases.check()


def feature(values):
    made = tf.train.Feature()
    if values:
        {bytes: made.bytes_list, float: made.float_list, int: made.int64_list}[type(values[0])].value.extend(values)
    return made


def example(lists=None, **features):
    made = tf.train.SequenceExample(context={"feature": {key: feature(values) for key, values in features.items()}})
    for key, steps in (lists or {}).items():
        made.feature_lists.feature_list[key].feature.extend(map(feature, steps))
    # A file of strings loses the zeros at their ends, so a field that nothing reads comes last.
    return made.SerializeToString() + b"\x78\x01"


EXAMPLES = [
    example(
        {"frames": [[1.0, 2.0], [3.0, 4.0]], "tags": [[b"a"], [], [b"b", b"c"]]},
        id=[7],
        size=[1.5, 2.5],
        words=[b"a", b"b"],
        names=[b"n", b"m"],
    ),
    example(
        {"frames": [[5.0, 6.0]], "extra": [[3]], "runs": [[1, 2], [], [3]]}, id=[-(2**40)], size=[], pairs=[1, 2, 3, 4]
    ),
]
FEATURES = {
    "id": tf.io.FixedLenFeature([], tf.int64),
    "size": tf.io.FixedLenFeature([1, 2], tf.float32, [[8.0, 9.0]]),
    "words": tf.io.VarLenFeature(tf.string),
    "absent": tf.io.VarLenFeature(tf.float32),
}
LISTS = {
    "frames": tf.io.FixedLenSequenceFeature([2], tf.float32),
    "extra": tf.io.FixedLenSequenceFeature([], tf.int64, allow_missing=True),
    "tags": tf.io.VarLenFeature(tf.string),
}


def test_examples(cases):
    batch, one = cases.feed(EXAMPLES), cases.feed(EXAMPLES[0])
    ragged = {"ragged": tf.io.RaggedFeature(tf.string, "names")}
    padded = {"pairs": tf.io.FixedLenSequenceFeature([2], tf.int64, allow_missing=True, default_value=5)}
    cases.expect([tf.io.parse_example(x, FEATURES | ragged | padded) for x in (batch, one)])
    in_function = tf.function(lambda x: tf.io.parse_example(x, FEATURES | ragged), autograph=False)
    cases.expect(in_function(batch))
    keys = {
        "sparse_keys": ["words"],
        "dense_keys": ["id"],
        "sparse_types": [tf.string],
        "dense_shapes": [[]],
        "dense_defaults": [np.int64([])],
    }
    cases.expect(
        [
            raw.ParseExample(serialized=batch, names=[], **keys),
            raw.ParseSingleExample(serialized=one, num_sparse=1, **keys),
        ]
    )
    cases.check()


def test_sequence_examples(cases):
    batch, one = cases.feed(EXAMPLES), cases.feed(EXAMPLES[0])
    context = {key: FEATURES[key] for key in ("id", "words")} | {"ragged": tf.io.RaggedFeature(tf.int64, "pairs")}
    lists = LISTS | {"ragged": tf.io.RaggedFeature(tf.int64, "runs")}
    cases.expect(tf.function(lambda x: tf.io.parse_sequence_example(x, context, lists), autograph=False)(batch))
    cases.expect(tf.io.parse_single_sequence_example(one, context, lists))
    keys = {
        "feature_list_dense_missing_assumed_empty": ["extra"],
        "context_sparse_keys": ["words"],
        "context_dense_keys": ["id"],
        "feature_list_sparse_keys": ["tags"],
        "feature_list_dense_keys": ["frames", "extra"],
        "context_dense_defaults": [np.int64([])],
        "context_sparse_types": [tf.string],
        "context_dense_shapes": [[]],
        "feature_list_dense_types": [tf.float32, tf.int64],
        "feature_list_sparse_types": [tf.string],
        "feature_list_dense_shapes": [[2], []],
    }
    counts = {"Ncontext_sparse": 1, "Ncontext_dense": 1, "Nfeature_list_sparse": 1, "Nfeature_list_dense": 2}
    cases.expect(raw.ParseSequenceExample(serialized=batch, debug_name=[], **keys, **counts))
    cases.expect(raw.ParseSingleSequenceExample(serialized=one, debug_name="", **keys))
    cases.check()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (example(), "is missing"),
        (example(id=[1, 2]), "wrong number"),
        (example(id=[1.0]), "not int64"),
        (b"\x0a\x7fa", "not a serialized"),
    ],
)
def test_a_bad_example_is_an_error(cases, text, message):
    with pytest.raises(CommandError, match=message):
        cases.results([tf.io.parse_example(cases.feed([text]), FEATURES)["id"]])
