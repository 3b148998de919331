"""Variables and tables."""

import numpy as np
import pytest
import tensorflow as tf
from support.arrays import floats
from support.command import CommandError, run
from support.compare import assert_matches
from support.tf_graphs import record_operators, session, tf1

raw = tf.raw_ops
FLOATS = {"dtype": tf.float32}


def after(*operations):
    return tf.control_dependencies(list(operations))


def test_resource_variables(cases):
    first, rows, updates = cases.feed(floats(4, 3)), cases.feed(np.int32([3, 0, 3])), cases.feed(floats(3, 3))

    def changed(change, read=lambda handle: raw.ReadVariableOp(resource=handle, **FLOATS)):
        handle = raw.VarHandleOp(shape=[4, 3], shared_name=cases.graph.unique_name("v"), **FLOATS)
        with after(raw.AssignVariableOp(resource=handle, value=first + 0)), after(change(handle)):
            return read(handle)

    for op in [raw.AssignAddVariableOp, raw.AssignSubVariableOp]:
        cases.expect(changed(lambda v, op=op: op(resource=v, value=first * 3)))
    for name in ["Add", "Sub", "Mul", "Div", "Min", "Max", "Update"]:
        cases.expect(
            changed(
                lambda v, name=name: getattr(raw, "ResourceScatter" + name)(resource=v, indices=rows, updates=updates)
            )
        )
    for name in ["Add", "Sub", "Min", "Max", "Update"]:
        cases.expect(
            changed(
                lambda v, name=name: getattr(raw, "ResourceScatterNd" + name)(
                    ref=v, indices=rows[:, None], updates=updates
                )
            )
        )
    cases.expect(
        changed(lambda v: raw.ResourceStridedSliceAssign(ref=v, begin=[1], end=[4], strides=[1], value=updates))
    )
    for read in [
        lambda v: raw.ResourceGather(resource=v, indices=rows, **FLOATS),
        lambda v: raw.ResourceGather(resource=v, indices=[[0], [2], [1], [1]], batch_dims=1, **FLOATS),
        lambda v: raw.ResourceGatherNd(resource=v, indices=[[3, 1]], **FLOATS),
        lambda v: raw.VariableShape(input=v, out_type=tf.int64),
        lambda v: raw.VarIsInitializedOp(resource=v),
    ]:
        cases.expect(changed(lambda _: tf.no_op(), read))
    cases.expect(changed(lambda v: raw.DestroyResourceOp(resource=v), lambda _: first + 1))
    counter = tf.Variable(0)
    with after(counter.assign(cases.feed(np.int32(4)))):
        before = raw.ResourceCountUpTo(resource=counter.handle, limit=9, T=tf.int32)
    with after(before):
        cases.expect([before, counter + 0])
    cases.check()


def test_reference_variables(cases):
    first, rows, updates = cases.feed(floats(4, 3)), cases.feed(np.int32([3, 0, 3])), cases.feed(floats(3, 3))

    def fresh(make=raw.VariableV2):
        return raw.Assign(ref=make(shape=[4, 3], **FLOATS), value=first + 0)

    cases.expect([raw.AssignAdd(ref=fresh(), value=first), raw.AssignSub(ref=fresh(raw.Variable), value=first * 3)])
    for name in ["Add", "Sub", "Mul", "Div", "Min", "Max", "Update"]:
        cases.expect(getattr(raw, "Scatter" + name)(ref=fresh(), indices=rows, updates=updates))
    for name in ["Add", "Sub", "Min", "Max", "Update"]:
        cases.expect(getattr(raw, "ScatterNd" + name)(ref=fresh(), indices=rows[:, None], updates=updates))
    cases.expect(raw.StridedSliceAssign(ref=fresh(), begin=[1], end=[4], strides=[1], value=updates))
    cases.expect(
        [raw.IsVariableInitialized(ref=fresh()), tf.shape(raw.Assign(ref=fresh(), value=updates, validate_shape=False))]
    )
    temporary = fresh(lambda **attrs: raw.TemporaryVariable(var_name="sum", **attrs))
    cases.expect(raw.DestroyTemporaryVariable(ref=raw.AssignAdd(ref=temporary, value=first), var_name="sum"))
    counter = raw.Assign(ref=raw.VariableV2(shape=[], dtype=tf.int32), value=cases.feed(np.int32(4)))
    cases.expect(raw.CountUpTo(ref=counter, limit=9))
    cases.check()


@pytest.mark.parametrize("version", ["", "V2"])
def test_tables(cases, version):
    def op(name, **arguments):
        return getattr(raw, name + version)(**arguments)

    words, numbers = cases.feed([["pear", "", "fig"], ["apple", "zz", "pear"]]), cases.feed(np.int64([9, -3, 4, 100]))
    names = op("HashTable", key_dtype=tf.string, value_dtype=tf.int64)
    with after(op("InitializeTable", table_handle=names, keys=["pear", "apple", "fig"], values=np.int64([0, 1, 2]))):
        cases.expect(
            [
                op("LookupTableFind", table_handle=names, keys=words, default_value=np.int64(-1)),
                op("LookupTableSize", table_handle=names),
            ]
        )
    labels = op("HashTable", key_dtype=tf.int64, value_dtype=tf.string)
    with after(op("LookupTableImport", table_handle=labels, keys=np.int64([4, 9]), values=["four", "nine"])):
        cases.expect(op("LookupTableFind", table_handle=labels, keys=numbers, default_value="?"))

    unused = {"empty_key": np.int64(-1)} | ({"deleted_key": np.int64(-2)} if version else {})
    for kind, shape, options in [
        ("MutableHashTable", [], {"key_dtype": tf.int64}),
        ("MutableHashTableOfTensors", [2], {"key_dtype": tf.int64, "value_shape": [2]}),
        ("MutableDenseHashTable", [2], {"value_shape": [2], **unused}),
    ]:
        if kind == "MutableDenseHashTable" and not version:
            continue
        table = {"table_handle": op(kind, value_dtype=tf.float32, **options)}
        before = op("LookupTableFind", keys=numbers, default_value=floats(*shape), **table)
        with after(before):
            change = op("LookupTableInsert", keys=np.int64([9, 4, 7]), values=cases.feed(floats(3, *shape)), **table)
        with after(change):
            change = op("LookupTableInsert", keys=numbers[:2], values=cases.feed(floats(2, *shape)), **table)
        with after(change):
            change = raw.LookupTableRemoveV2(keys=np.int64([4, 5]), **table) if version else tf.no_op()
        with after(change):
            cases.expect(
                [
                    before,
                    op("LookupTableFind", keys=numbers, default_value=floats(*shape), **table),
                    op("LookupTableSize", **table),
                ]
            )
            if kind == "MutableHashTable":
                keys, values = op("LookupTableExport", Tkeys=tf.int64, Tvalues=tf.float32, **table)
                cases.expect([tf.sort(keys), tf.gather(values, tf.argsort(keys))])
    cases.check()


def test_the_oldest_dense_table(cases):
    """TensorFlow's kernel for it now wants an input that the operator lacks."""
    table = raw.MutableDenseHashTable(empty_key=np.int64(-1), value_dtype=tf.float32)
    with after(raw.LookupTableInsert(table_handle=table, keys=cases.feed(np.int64([3])), values=[1.5])):
        found = raw.LookupTableFind(table_handle=table, keys=np.int64([3, 4]), default_value=0.0)
    assert_matches(cases.results([found]), [np.float32([1.5, 0])])


@pytest.mark.parametrize("version", ["", "V2"])
def test_tables_from_files_beside_a_frozen_graph(tmp_path, version, mode):
    vocabulary = tmp_path / "words.txt"
    vocabulary.write_bytes(b"pear,5,0.5\r\nfig,-7,1e2\r\napple,6,2\r\n")
    with tf.Graph().as_default() as graph:
        words, numbers, outputs, setup = (
            tf1.placeholder(tf.string, [None], "words"),
            tf.constant([0, 2, 6, 12], tf.int64),
            [],
            [],
        )
        for keys, fallback, options in [
            (words, np.int64(-1), {"key_index": 0, "value_index": -1, "offset": 10}),
            (words, np.int64(-1), {"key_index": 0, "value_index": 1}),
            (words, np.float32(0), {"key_index": 0, "value_index": 2, "vocab_size": 2}),
            (numbers, "?", {"key_index": -1, "value_index": -2}),
        ]:
            table = getattr(raw, "HashTable" + version)(key_dtype=keys.dtype, value_dtype=tf.constant(fallback).dtype)
            read = getattr(raw, "InitializeTableFromTextFile" + version)
            setup.append(read(table_handle=table, filename=str(vocabulary), delimiter=",", **options))
            outputs.append(
                getattr(raw, "LookupTableFind" + version)(table_handle=table, keys=keys, default_value=fallback).name
            )
    inputs = {"words:0": ["apple", "fig", "kiwi"]}
    with session(graph) as running:
        running.run(setup)
        wanted = running.run(outputs, inputs)
    (tmp_path / "model.pb").write_bytes(graph.as_graph_def().SerializeToString())
    record_operators(graph.as_graph_def())
    assert_matches(run(tmp_path / "model.pb", inputs, outputs, mode), wanted)
    vocabulary.unlink()
    with pytest.raises(CommandError, match="words.txt"):
        run(tmp_path / "model.pb", inputs, outputs, mode)
    assert_matches(run(tmp_path / "model.pb", inputs, ["words"], mode), [inputs["words:0"]])


def test_a_graph_that_was_not_frozen_is_refused(cases):
    weights = tf1.Variable(tf.ones([2]), name="weights", use_resource=False)
    with pytest.raises(CommandError, match='"weights" has no value. Freeze the graph'):
        cases.results([cases.feed(floats(2)) * weights])
