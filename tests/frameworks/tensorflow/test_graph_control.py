"""Control flow of both generations, and the lists that loops use."""

from pathlib import Path

import keras
import numpy as np
import pytest
import tensorflow as tf
from support.arrays import floats
from support.command import MODES, CommandError, run, thimble
from support.compare import assert_matches
from support.tf_graphs import freeze, raw_op, record_operators, run_graph, tf1
from tensorflow.python.ops import control_flow_util

raw = tf.raw_ops


@pytest.fixture(params=[False, True], ids=["frames", "functions"])
def generation(request, monkeypatch):
    monkeypatch.setattr(control_flow_util, "ENABLE_CONTROL_FLOW_V2", request.param)


@pytest.mark.usefixtures("generation")
def test_conditionals(cases):
    x, counter = cases.feed(floats(2, 3)), tf.Variable(0.0)
    for outer in [cases.feed(True), cases.feed(False), tf.constant(True), tf.constant(False)]:
        inner = cases.feed(False)

        def taken(inner=inner):
            shared = tf.sin(x)
            return tf.cond(inner, lambda: shared * 2, lambda: shared + x), tf.concat([shared, x], 0), "yes"

        first, second, word = tf.cond(outer, taken, lambda: (x, x[:1] + 1, "no"))
        cases.expect([first, second, word, tf.cond(outer, lambda y=first: y - 1, lambda y=second: y * x)])
        with tf.control_dependencies([counter.assign(1.0)]):
            cases.expect(tf.cond(outer, lambda v=counter: v.assign_add(2.0) + 0, lambda v=counter: v + 0))
        counter = tf.Variable(0.0)
    for index in [cases.feed(np.int32(1)), cases.feed(np.int32(-4)), tf.constant(0)]:
        cases.expect(tf.switch_case(index, [lambda: x, lambda: -x, lambda: x * x]))
        cases.expect(tf.switch_case(index, [lambda: x, lambda: tf.debugging.check_numerics(x + 1, "")]))
    cases.check()


def test_a_case_that_may_have_effects(cases):
    x = cases.feed(floats(3))
    branches = [tf.function(branch).get_concrete_function(tf.TensorSpec(None)) for branch in (tf.sin, tf.negative)]
    for branch in branches:
        branch.add_to_graph()
    for index in (0, 1, 5):
        cases.expect(raw.Case(branch_index=cases.feed(np.int32(index)), input=[x], Tout=[x.dtype], branches=branches))
    cases.check()


@pytest.mark.usefixtures("generation")
def test_loops(cases):
    x, count, weights = cases.feed(floats(4, 3)), cases.feed(np.int32(3)), floats(3, 3)

    def nested(i, y):
        y = tf.while_loop(lambda j, _: j <= i, lambda j, z: (j + 1, tf.tanh(z @ weights) + x), (0, y))[1]
        return i + 1, tf.cond(tf.equal(i % 2, 0), lambda: y, lambda: -y)

    cases.expect([tf.while_loop(lambda i, _, n=n: i < n, nested, (0, x)) for n in (count, 0)])
    grown = tf.TensorShape([None, 3])
    cases.expect(tf.while_loop(lambda y: tf.size(y) < 40, lambda y: [tf.concat([y, x], 0)], [x], [grown]))
    for taken in [cases.feed(True), cases.feed(False)]:
        cases.expect(
            tf.cond(taken, lambda: tf.while_loop(lambda y: y < 50, lambda y: [y * 2], [count])[0], lambda: count)
        )
    cases.expect(
        [tf.scan(lambda total, row: total * 0.5 + row, x), tf.map_fn(tf.strings.upper, cases.feed(["a", "bc"]))]
    )
    total = tf.Variable(0)
    with tf.control_dependencies([total.assign(10)]):
        cases.expect(tf.while_loop(lambda i, _: i < count, lambda i, y: (i + 1, y + total.assign_add(i + y)), (0, 0)))
    cases.check()


@pytest.mark.parametrize("lowered", [False, True])
def test_a_frozen_recurrent_network(lowered, mode):
    layers = [
        keras.layers.Masking(),
        keras.layers.GRU(3, return_sequences=True),
        keras.layers.LSTM(2, go_backwards=True),
    ]
    model = keras.Sequential([keras.Input((None, 2)), *layers])
    graph_def, _, outputs = freeze(model, tf.TensorSpec([None, None, 2]), lower_control_flow=lowered)
    x = floats(2, 5, 2)
    x[0, 3:] = 0
    assert_matches(run(graph_def.SerializeToString(), [x], outputs, mode), [model(x).numpy()])


def test_the_graph_that_every_target_runs(mode):
    model = Path(__file__).parents[2] / "models/switch_lookup_pool.pb"
    volume = floats(1, 4, 4, 4, 2)
    pooled = volume.reshape(1, 2, 2, 2, 2, 2, 2, 2).max((2, 4, 6))
    for doubles, wanted in [(True, pooled * 2), (False, pooled + 1)]:
        assert_matches(
            run(model, [volume, doubles, ["fig", "kiwi", "pear"]], mode=mode), [wanted, np.int64([2, -1, 0])]
        )


def test_switch_and_merge_by_hand(cases):
    x = cases.feed(floats(3))
    for value in [False, True]:
        if_false, if_true = raw.Switch(data=x, pred=cases.feed(value))
        cases.expect(raw.Merge(inputs=[if_true * 2, if_false + 1]))
        cases.expect((if_true if value else if_false) - 1)
    for index in [cases.feed(np.int32(1)), cases.feed(np.int32(7)), tf.constant(0)]:
        first, second = (raw_op("_SwitchN", [y, index], num_outs=3) for y in (x, -x))
        cases.expect(raw.Merge(inputs=[first[0] + second[0], first[1] * second[1], first[2]]))
    cases.expect([raw.ToBool(input=y) for y in (x, x[:0], x[0], cases.feed(""), cases.feed(np.int32(0)))])
    with tf.control_dependencies([if_false]):
        trigger = raw.ControlTrigger()
    with tf.control_dependencies([trigger]):
        cases.expect(x + 1)
    cases.check()
    with pytest.raises(CommandError, match="branch that was not taken"):
        cases.results([if_false + 1])


def test_references_through_control_flow(cases):
    variable = tf1.Variable(0.0, use_resource=False)
    start = tf1.assign(variable, cases.feed(np.float32(2)))
    _, chosen = raw.RefSwitch(data=raw.RefIdentity(input=start), pred=cases.feed(True))
    cases.expect(raw.RefMerge(inputs=[chosen])[0] + 1)
    cases.check()

    # Python makes loops on references only in rare cases, and they mean the same as the plain ones.
    with tf.Graph().as_default() as graph, pytest.MonkeyPatch.context() as patch:
        patch.setattr(control_flow_util, "ENABLE_CONTROL_FLOW_V2", False)
        last = tf.while_loop(lambda i: i < 30, lambda i: [i * 2], [tf1.placeholder(tf.int32, [], "x")])
    graph_def, outputs = graph.as_graph_def(), [tf.nest.flatten(last)[0].name]
    wanted = run_graph(graph_def, {"x:0": 3}, outputs)
    for node in graph_def.node:
        node.op = "Ref" + node.op if node.op in {"Enter", "Exit", "NextIteration"} else node.op
    record_operators(graph_def, outputs)
    assert_matches(run(graph_def.SerializeToString(), {"x": np.int32(3)}, outputs), wanted)


def test_functions_and_copies(cases):
    x = cases.feed(floats(2, 3))
    inner = tf.function(lambda y: (tf.math.top_k(y, 2).indices, tf.split(y, 3, 1)[2], y), autograph=False)
    cases.expect(tf.function(lambda y: inner(inner(y * 2)[2]), autograph=False)(x))
    cases.expect([raw.Snapshot(input=x), raw.DeepCopy(x=x), tf.stop_gradient(x), raw.PreventGradient(input=x)])
    cases.expect([*tf.identity_n([x, x + 1]), tf.ensure_shape(x, [None, 3]), tf1.placeholder_with_default(x, None)])
    cases.expect([raw.CheckNumerics(tensor=x, message=""), raw.CheckNumericsV2(tensor=x, message="")])
    with tf.control_dependencies([tf.debugging.assert_less(x, 5.0), tf.print(x[:0]), tf.no_op()]):
        cases.expect(raw.Print(input=x, data=[x], first_n=0))
    cases.expect(tf.cond(cases.feed(True), lambda: x, lambda: raw.FakeParam(dtype=tf.float32, shape=[2, 3])))
    cases.check()


def test_what_serving_graphs_are_wrapped_in(cases):
    x, offset = cases.feed(floats(2, 3)), tf.guarantee_const(cases.feed(floats(3)))
    add = tf.function(tf.add).get_concrete_function(tf.TensorSpec(None), tf.TensorSpec(None))
    add.add_to_graph()
    batching = {"num_batch_threads": 1, "max_batch_size": 2, "batch_timeout_micros": 0}
    cases.expect(raw.BatchFunction(in_tensors=[x], captured_tensors=[offset], f=add, Tout=[x.dtype], **batching))
    cases.expect([raw.DeviceIndex(device_names=names) for names in (["GPU", "CPU", "TPU"], ["GPU"])])
    cases.check()


def test_feeding_past_an_unsupported_operator(mode):
    with tf.Graph().as_default() as graph:
        pixels = tf.io.decode_jpeg(tf1.placeholder(tf.string, []))
        outputs = [tf1.image.resize_bilinear(tf.cast(pixels, tf.float32)[None], [2, 2]).name]
    graph_def, inputs = graph.as_graph_def(), {pixels.name: np.arange(36, dtype=np.uint8).reshape(3, 4, 3)}
    assert_matches(run(graph_def.SerializeToString(), inputs, outputs, mode), run_graph(graph_def, inputs, outputs))
    with pytest.raises(CommandError, match="feed the pixels with --input DecodeJpeg:0=FILE"):
        run(graph_def.SerializeToString(), [], outputs, mode)


def test_a_picture_file_stands_in_for_its_decoder(tmp_path):
    pixels = np.arange(60, dtype=np.uint8).reshape(5, 4, 3)
    (tmp_path / "picture.png").write_bytes(tf.io.encode_png(pixels).numpy())
    with tf.Graph().as_default() as graph:
        tf.identity(tf.io.decode_png(tf1.placeholder(tf.string, []), 3))
    (tmp_path / "model.pb").write_bytes(graph.as_graph_def().SerializeToString())
    thimble("run", tmp_path / "model.pb", "--input", f"DecodePng:0={tmp_path}/picture.png", "--save", tmp_path)
    assert_matches([np.load(tmp_path / "output_0.npy")], [pixels])


def test_operators_that_python_does_not_make():
    with tf.Graph().as_default() as graph:
        x = raw.Placeholder(dtype=tf.float32, shape=[2], name="x")
        listed = raw_op("_ArrayToList", [[x, -x]], out_types=[tf.float32] * 2)
        outputs = [raw_op("_ListToArray", [listed], T=tf.float32, N=2)[1].name]
    graph_def, inputs = graph.as_graph_def(), {"x:0": floats(2)}
    wanted = run_graph(graph_def, inputs, outputs)
    graph_def.node[0].op = "PlaceholderV2"
    record_operators(graph_def)
    assert_matches(run(graph_def.SerializeToString(), inputs, outputs), wanted)


@pytest.mark.parametrize(
    ("guard", "message"),
    [
        (lambda x: tf.debugging.assert_greater(x, 5.0, message="too small"), "too small"),
        (lambda x: tf.debugging.check_numerics(x / 0, "ratio"), "ratio: a value is NaN or infinite"),
        (lambda _: raw.Abort(error_msg="no way on"), "no way on"),
    ],
)
def test_a_failed_check_stops_the_run(cases, guard, message):
    x = cases.feed(floats(2))
    with tf.control_dependencies([guard(x)]):
        y = x + 1
    for mode in MODES:
        with pytest.raises(CommandError, match=message):
            cases.results([y], mode)


def test_tensor_lists(cases):
    x, floating = cases.feed(floats(4, 2)), {"element_dtype": tf.float32}
    order, lengths = cases.feed(np.int32([5, 0, 2, 1])), cases.feed(np.int64([1, 0, 3]))

    def stack(handle, shape=-1):
        return raw.TensorListStack(input_handle=handle, element_shape=shape, **floating)

    full = raw.TensorListFromTensor(tensor=x, element_shape=[2])
    reserved = raw.TensorListReserve(element_shape=[2], num_elements=cases.feed(np.int32(3)), **floating)
    empty = raw.EmptyTensorList(element_shape=[-1], max_num_elements=-1, **floating)
    rest, last = raw.TensorListPopBack(input_handle=full, element_shape=-1, **floating)
    runs = raw.TensorListSplit(tensor=x, element_shape=[-1, 2], lengths=lengths)
    lists = [
        full,
        rest,
        reserved,
        raw.TensorListSetItem(input_handle=reserved, index=1, item=x[0]),
        raw.TensorListSetItem(input_handle=reserved, index=5, item=x[0], resize_if_index_out_of_bounds=True),
        raw.TensorListPushBack(input_handle=empty, tensor=x[1]),
        raw.TensorListResize(input_handle=full, size=2),
        raw.TensorListResize(input_handle=full, size=6),
        raw.TensorListScatter(tensor=x, indices=order, element_shape=-1),
        raw.TensorListScatterV2(tensor=x, indices=order, element_shape=[2], num_elements=8),
        raw.TensorListScatterIntoExistingList(input_handle=reserved, tensor=x[:2], indices=[2, 0]),
        raw.TensorListConcatLists(input_a=full, input_b=rest, **floating),
    ]
    cases.expect([(stack(one), raw.TensorListLength(input_handle=one)) for one in lists])
    cases.expect([last, stack(empty, [3]), raw.TensorListElementShape(input_handle=runs, shape_type=tf.int64)])
    cases.expect(
        [
            raw.TensorListGetItem(input_handle=one, index=2, element_shape=-1, **floating)
            for one in (full, reserved, runs)
        ]
    )
    cases.expect(raw.TensorListGather(input_handle=full, indices=[3, 3, 0], element_shape=[2], **floating))
    cases.expect(raw.TensorListConcat(input_handle=runs, **floating))
    cases.expect(raw.TensorListConcatV2(input_handle=full, element_shape=-1, leading_dims=[], **floating))
    cases.check()
    with pytest.raises(CommandError, match="index -1 is out of range for a list of 4"):
        cases.results([raw.TensorListGetItem(input_handle=full, index=-1, element_shape=-1, **floating)])


@pytest.mark.usefixtures("generation")
def test_lists_filled_in_loops(cases):
    count = cases.feed(np.int32(40))

    def step(i, squares, odd):
        squares = tf.while_loop(lambda j, _: j < 2, lambda j, own: (j + 1, own.write(2 * i + j, i * i)), (0, squares))[
            1
        ]
        return i + 1, squares, tf.cond(i % 2 > 0, lambda: odd.write(i // 2, squares.read(i) + i), lambda: odd)

    arrays = [
        tf.TensorArray(tf.int32, 2 * count, clear_after_read=False, element_shape=[]),
        tf.TensorArray(tf.int32, 0, dynamic_size=True, element_shape=[]),
    ]
    cases.expect([array.stack() for array in tf.while_loop(lambda i, *_: i < count, step, (0, *arrays))[1:]])
    cases.check()


def test_a_list_that_is_still_needed_is_not_written_in_place(cases):
    x = cases.feed(floats(4))
    first = raw.TensorListFromTensor(tensor=x, element_shape=tf.zeros([0], tf.int32))

    def step(i, newest, older, _):
        changed = raw.TensorListSetItem(input_handle=newest, index=i, item=tf.cast(i, tf.float32))
        other = tf.cond(i > 1, lambda: raw.TensorListSetItem(input_handle=older, index=0, item=9.0), lambda: newest)
        return i + 1, changed, other, newest

    lists = [first, *tf.while_loop(lambda i, *_: i < 4, step, (0, first, first, first))[1:]]
    cases.expect([raw.TensorListStack(input_handle=one, element_shape=-1, element_dtype=tf.float32) for one in lists])
    cases.check()


def test_maps_optionals_and_stacks(cases):
    x, key = cases.feed(floats(2, 3)), cases.feed("b")
    table = raw.EmptyTensorMap()
    for name, value in [("a", x), (key, x[0]), ("b", x[1])]:
        table = raw.TensorMapInsert(input_handle=table, key=name, value=value)
    less = raw.TensorMapErase(input_handle=table, key="a", value_dtype=tf.float32)
    cases.expect(
        [(raw.TensorMapSize(input_handle=one), raw.TensorMapHasKey(input_handle=one, key="a")) for one in (table, less)]
    )
    cases.expect(
        [
            raw.TensorMapLookup(input_handle=table, key=key, value_dtype=tf.float32),
            raw.TensorMapStackKeys(input_handle=less, key_dtype=tf.string),
        ]
    )

    some = raw.OptionalFromValue(components=[x, key])
    cases.expect([raw.OptionalHasValue(optional=one) for one in (some, raw.OptionalNone())])
    cases.expect(raw.OptionalGetValue(optional=some, output_types=[tf.float32, tf.string], output_shapes=[[2, 3], []]))

    for handle, push, pop, close in [
        (raw.Stack(elem_type=tf.float32, stack_name="one"), raw.StackPush, raw.StackPop, raw.StackClose),
        (raw.StackV2(max_size=5, elem_type=tf.float32), raw.StackPushV2, raw.StackPopV2, raw.StackCloseV2),
    ]:
        with tf.control_dependencies([push(handle=handle, elem=push(handle=handle, elem=x)[0])]):
            top = pop(handle=handle, elem_type=tf.float32)
        with tf.control_dependencies([top]):
            below = pop(handle=handle, elem_type=tf.float32)
        with tf.control_dependencies([below]), tf.control_dependencies([close(handle=handle)]):
            cases.expect([top + 0, below + 0])
    cases.check()


def _array_graph():
    with tf.Graph().as_default() as graph:
        x, floating = tf1.placeholder(tf.float32, [3, 2], "x"), {"dtype": tf.float32}
        handle, flow = raw.TensorArrayV3(size=3, dynamic_size=True, clear_after_read=False, **floating)
        flow = raw.TensorArrayScatterV3(handle=handle, indices=[0, 1, 2], value=x, flow_in=flow)
        flow = raw.TensorArrayWriteV3(handle=handle, index=3, value=x[0] * 2, flow_in=flow)
        array = {"handle": handle, "flow_in": flow}
        outputs = [
            raw.TensorArrayReadV3(index=1, **array, **floating),
            raw.TensorArrayGatherV3(indices=[0, 1, 2, 3], **array, **floating),
            raw.TensorArraySizeV3(**array),
        ]
        other, flow = raw.TensorArrayV3(size=2, **floating)
        flow = raw.TensorArraySplitV3(handle=other, value=x, lengths=[1, 2], flow_in=flow)
        outputs += raw.TensorArrayConcatV3(handle=other, flow_in=flow, **floating)
        with tf.control_dependencies(outputs), tf.control_dependencies([raw.TensorArrayCloseV3(handle=handle)]):
            outputs.append(x + 1)
        tf.constant(0.0, name="flow")
    return graph.as_graph_def(), [y.name for y in outputs]


@pytest.mark.parametrize("version", ["V3", "V2", "", "whole"])
def test_tensor_arrays(version):
    """TensorFlow no longer runs the older versions, which differ only in where the flow starts."""
    graph_def, outputs = _array_graph()
    inputs = {"x:0": floats(3, 2)}
    wanted = run_graph(graph_def, inputs, outputs)
    for node in graph_def.node if version != "V3" else []:
        node.op = node.op.replace("V3", version.replace("whole", ""))
        node.input[:] = [
            "flow" if name.startswith("TensorArrayV3") and name.endswith(":1") else name for name in node.input
        ]
        if version == "whole" and node.op in {"TensorArrayScatter", "TensorArrayGather"}:
            node.op = node.op.replace("Scatter", "Unpack").replace("Gather", "Pack")
            del node.input[1]
    record_operators(graph_def, outputs)
    assert_matches(run(graph_def.SerializeToString(), inputs, outputs), wanted)
