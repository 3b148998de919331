"""What the delegate takes, and how it works with the nodes that it leaves."""

import numpy as np
import pytest
from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.interpreter import Interpreter, OpResolverType
from delegate_nets import INFO, assert_as_litert, claims, foreign, litert_answers, partitions, small_net, split_net
from support import delegate
from support.arrays import floats
from support.compare import assert_matches
from tflite_nets import BOOL, FLOAT, INT32, INT64, RESOURCE, STRING, Encoding, Net, i32, options, type_code

NO_XNNPACK = {"experimental_op_resolver_type": OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES}


def test_a_whole_graph_becomes_one_node(capfd):
    net = small_net()
    interpreter = delegate.interpreter(net.file(), INFO)
    assert claims(capfd.readouterr().err) == [(2, 2)]
    assert partitions(interpreter) == 1
    assert_as_litert(interpreter, net.file(), net.feeds)


def test_the_rest_is_left_to_tflite(capfd):
    net = split_net()
    interpreter = delegate.interpreter(net.file(), INFO, **NO_XNNPACK)
    assert "claimed 3 of 4 nodes. TFLite runs 1 STABLEHLO_ADD (it is not supported)" in capfd.readouterr().err
    assert partitions(interpreter) == 2
    assert_as_litert(interpreter, net.file(), net.feeds)


def test_a_later_part_has_its_weights_as_constants(tmp_path):
    net = split_net()
    delegate.interpreter(net.file(), {"serialize-to-dot": tmp_path / "parts.dot"})
    plots = (tmp_path / "parts.dot").read_text()
    assert plots.count("digraph") == 2
    assert "DEQUANTIZE" not in plots


def test_a_computed_constant_reaches_tflite_and_the_caller():
    net = Net()
    half = Encoding(np.float16)
    doubled = foreign(net, net.op("DEQUANTIZE", [net.weights(half, 3)], to=FLOAT, shape=[3]), 3)
    shown = net.op("DEQUANTIZE", [net.weights(half, 2)], to=FLOAT, shape=[2])
    net.outputs(net.op("MUL", [net.random(FLOAT, 3), doubled], options("Mul")), shown)
    assert_as_litert(delegate.interpreter(net.file()), net.file(), net.feeds)


def test_a_use_that_cannot_be_lowered_is_left(capfd):
    net = Net()
    wide = net.op("CAST", [net.random(FLOAT, 3)], to=Encoding(np.complex64), shape=[3])
    net.op("REAL", [net.input(np.array([1 + 2j, 3j], np.complex128))], to=Encoding(np.float64))
    net.op("IMAG", [wide], to=FLOAT)
    interpreter = delegate.interpreter(net.file(), INFO)
    assert "claimed 2 of 3 nodes. TFLite runs 1 REAL (it is not supported with complex128" in capfd.readouterr().err
    assert_as_litert(interpreter, net.file(), net.feeds)


def test_no_fallback_names_what_is_left():
    with pytest.raises(RuntimeError, match="falling back to TFLite is disabled.*1 STABLEHLO_ADD"):
        delegate.interpreter(split_net().file(), delegate.WHOLE)


def test_a_graph_with_nothing_to_claim(capfd):
    net = Net()
    foreign(net, net.random(FLOAT, 3), 3)
    interpreter = delegate.interpreter(net.file(), INFO)
    assert claims(capfd.readouterr().err) == [(0, 1)]
    assert_matches(delegate.invoke(interpreter, net.feeds), [2 * net.feeds[0]])


def test_an_unknown_custom_operator_is_still_tflites_error():
    net = Net()
    net.op("Mystery", [net.op("ABS", [net.random(FLOAT, 3)])])
    with pytest.raises(RuntimeError, match="unresolved custom op: Mystery"):
        delegate.interpreter(net.file())


def test_shapes_that_depend_on_data_pass_between_parts():
    net = Net()
    x = net.random(FLOAT, 6)
    places = net.op("WHERE", [net.op("GREATER", [x, np.float32(0)], to=BOOL)], to=INT64)
    picked = net.op("GATHER_ND", [x, places], shape=[1])
    net.outputs(net.op("NEG", [foreign(net, picked, 1)]), places)
    interpreter = delegate.interpreter(net.file())
    for values in ([1, -1, 2, -2, 3, 4], [-1] * 5 + [7], [1] * 6):
        assert_as_litert(interpreter, net.file(), [np.float32(values)])


def test_an_empty_result_can_be_read():
    net = Net()
    x = net.random(FLOAT, 4)
    places = net.op("WHERE", [net.op("GREATER", [x, np.float32(0)], to=BOOL)], to=INT64)
    net.outputs(net.op("NEG", [net.op("GATHER_ND", [x, places], shape=[1])]))
    interpreter = delegate.interpreter(net.file(), delegate.WHOLE)
    for value in (-1, 2, -1, -1, 3, -1):
        [result] = delegate.invoke(interpreter, [np.full(4, value, np.float32)])
        assert result.tolist() == [-value] * (4 if value > 0 else 0)


def test_a_shape_that_is_an_input():
    net = Net()
    net.op("RESHAPE", [net.random(FLOAT, 12), net.input(i32(3, 4))])
    interpreter = delegate.interpreter(net.file(), delegate.WHOLE)
    for shape in ((3, 4), (2, 6), (3, 4)):
        assert_matches(delegate.invoke(interpreter, [net.feeds[0], i32(*shape)]), [net.feeds[0].reshape(shape)])


def test_strings_in_and_out():
    net = Net()
    net.op("GATHER", [net.parameter(STRING, 2), net.parameter(INT32, 2)], options("Gather"))
    interpreter = delegate.interpreter(net.file(), delegate.WHOLE)
    for words, places in (([b"a", b"needle"], [1, 0]), ([b"", b"x" * 900, b"pin"], [1, 1, 2, 0]), ([b"b"], [0])):
        assert_matches(delegate.invoke(interpreter, [np.array(words), i32(*places)]), [np.array(words)[places]])


def test_a_fault_in_a_run_is_reported_and_the_next_run_works():
    net = Net()
    net.op("GATHER", [net.random(FLOAT, 3), net.input(i32(2))], options("Gather"))
    interpreter = delegate.interpreter(net.file())
    with pytest.raises(RuntimeError, match="Thimble: .*index"):
        delegate.invoke(interpreter, [net.feeds[0], i32(9)])
    assert_as_litert(interpreter, net.file(), net.feeds)


@pytest.mark.parametrize("grows", [False, True])
@pytest.mark.parametrize(
    ("case", "claimed"),
    [("whole", [(3, 3), (1, 1), (3, 3)]), ("foreign", [(2, 3), (1, 1), (3, 4)]), ("no file", [(1, 2), (1, 1), (3, 3)])],
)
def test_a_loop_is_claimed_or_else_its_bodies_are(capfd, grows, case, claimed):
    net = Net()
    test, body = net.subgraph(), net.subgraph()
    test.op("LESS", [test.parameter(INT32, 1), i32(3)], to=BOOL)
    test.parameter(FLOAT, 2)
    count, x = body.parameter(INT32, 1), body.parameter(FLOAT, 2)
    x = foreign(body, x, 2) if case == "foreign" else x
    joined = body.op("CONCATENATION", [x, x], options("Concatenation")) if grows else body.op("NEG", [x])
    body.outputs(body.op("ADD", [count, i32(1)], options("Add")), body.op("LOGISTIC", [joined]))
    settings = options("While", condSubgraphIndex=test.index, bodySubgraphIndex=body.index)
    last = net.op("EXP", [net.op("WHILE", [net.input(i32(0)), net.random(FLOAT, 2)], settings, [INT32, FLOAT], [1])[1]])
    if case != "no file":
        net.op("MUL", [last, np.float32(3)], options("Mul"))
    interpreter = delegate.interpreter(net.file(), INFO)
    assert claims(capfd.readouterr().err)[:3] == claimed
    for start, size in ((0, 2), (2, 2), (5, 2), (1, 5)):
        assert_as_litert(interpreter, net.file(), [i32(start), floats(size)])


@pytest.mark.parametrize("from_path", [False, True])
def test_branches_and_composites_are_claimed(tmp_path, from_path):
    net = Net()
    negated, halved = net.subgraph(), net.subgraph()
    negated.op("NEG", [negated.parameter(FLOAT, 3)])
    halved.op("MUL", [halved.parameter(FLOAT, 3), np.float32(0.5)], options("Mul"))
    x = net.op("ADD", [net.random(FLOAT, 3), floats(3)], options("Add"))
    x = net.op(
        "STABLEHLO_COMPOSITE", [x], schema.StableHLOCompositeOptionsT("test.halve", halved.index, [0]), shape=[3]
    )
    settings = options("If", thenSubgraphIndex=negated.index, elseSubgraphIndex=halved.index)
    net.op("IF", [net.parameter(BOOL, 1), x], settings, FLOAT)
    (tmp_path / "model").write_bytes(net.file())
    source = {"model_path": str(tmp_path / "model")} if from_path else {"model_content": net.file()}
    interpreter = Interpreter(**source, experimental_delegates=[delegate.load(delegate.WHOLE)])
    interpreter.allocate_tensors()
    for condition in (True, False):
        assert_as_litert(interpreter, net.file(), [floats(3), np.array([condition])])


def test_a_resource_variable_lasts_between_runs(capfd):
    net = Net()
    start = net.subgraph()
    handle = options("VarHandle", container="", sharedName="total")
    start.op("ASSIGN_VARIABLE", [start.op("VAR_HANDLE", [], handle, RESOURCE), np.zeros(2, np.float32)], to=[])
    net.op("CALL_ONCE", [], options("CallOnce", initSubgraphIndex=start.index), [])
    total = net.op("VAR_HANDLE", [], handle, RESOURCE)
    before = net.op("READ_VARIABLE", [total], to=FLOAT, shape=[2])
    after = net.op("ADD", [before, net.random(FLOAT, 2)], options("Add"))
    net.op("ASSIGN_VARIABLE", [total, after], to=[])
    net.outputs(after)
    interpreter = delegate.interpreter(net.file(), INFO)
    assert claims(capfd.readouterr().err)[0] == (1, 5)
    for runs in (1, 2, 3):
        assert_matches(delegate.invoke(interpreter, net.feeds), [runs * net.feeds[0]])


def test_every_tensor_can_be_kept():
    net = split_net()
    kept = {"experimental_preserve_all_tensors": True} | NO_XNNPACK
    plain, delegated = Interpreter(model_content=net.file(), **kept), delegate.interpreter(net.file(), **kept)
    plain.allocate_tensors()
    made = [index for node in net.graph.operators for index in node.outputs]
    for interpreter in (plain, delegated):
        delegate.invoke(interpreter, net.feeds)
    assert_matches([delegated.get_tensor(index) for index in made], [plain.get_tensor(index) for index in made])


@pytest.mark.parametrize("settings", [{}, NO_XNNPACK], ids=["after-xnnpack", "alone"])
def test_it_can_be_applied_after_allocation(settings):
    net = Net()
    x = net.op("ABS", [net.random(FLOAT, 2, 3)], shape=(2, 3))
    sizes = net.op("SHAPE", [x], options("Shape", outType=type_code(np.int32)), INT32, [2])
    net.outputs(sizes, net.op("SIN", [x]))
    interpreter, late = Interpreter(model_content=net.file(), **settings), delegate.load()
    interpreter.allocate_tensors()
    interpreter._interpreter.ModifyGraphWithDelegate(late._get_native_delegate_pointer())
    for feeds in (net.feeds, [floats(5, 4)]):
        assert_matches(delegate.invoke(interpreter, feeds), litert_answers(net.file(), feeds))
    del interpreter
