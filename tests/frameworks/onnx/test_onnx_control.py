"""Branches, loops, sequences and functions, against ONNX Runtime."""

import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper
from onnx_models import check, described, graph, model_of, node, thimble_run
from support.arrays import floats
from support.command import CommandError

COUNTERS = [described("i", np.int64(0)), described("goes_on", np.True_)]


def any_floats(name):
    return helper.make_tensor_value_info(name, TensorProto.FLOAT, None)


def check_graph(nodes, feeds, outputs, constants=None, **options):
    for is_open in (False, True):
        check(model_of(nodes, feeds, outputs, constants, is_open=is_open, **options), feeds)


def if_node(condition, output, if_true, if_false):
    sides = [graph(nodes, [], nodes[-1].output[0]) for nodes in (if_true, if_false)]
    return node("If", condition, output, then_branch=sides[0], else_branch=sides[1])


@pytest.mark.parametrize(("first", "second"), [(True, True), (True, False), (False, True)])
def test_nested_branches_read_outer_values(first, second):
    inner = if_node("second", "inner", [node("MatMul", "x,w", "product")], [node("Neg", "z", "negated")])
    nodes = [node("Relu", "x", "z"), if_node("first", "y", [inner], [node("ReduceSum", "z", "sum", keepdims=0)])]
    check_graph(
        nodes, {"x": floats(2, 3), "first": np.array(first), "second": np.array(second)}, "y", {"w": floats(3, 4)}
    )


def test_a_branch_for_other_shapes_fails_only_if_taken():
    nodes = [if_node("flag", "y", [node("Reshape", "x,shape", "reshaped")], [node("Neg", "x", "negated")])]
    feeds = {"x": floats(3), "flag": np.array(False)}
    model = model_of(nodes, feeds, "y", {"shape": [2, 2]})
    check(model, feeds, [-feeds["x"]])
    with pytest.raises(CommandError, match="cannot be reshaped"):
        thimble_run(model, feeds | {"flag": np.array(True)})


@pytest.mark.parametrize("count", [1, 3, 50])
def test_a_loop_whose_value_grows(count):
    steps = [
        node("Concat", "v,x", "longer", axis=0),
        node("Size", "longer", "size"),
        node("Less", "size,limit", "again"),
        node("ReduceSum", "longer", "sum"),
    ]
    body = graph(steps, [*COUNTERS, any_floats("v")], "again,longer,sum")
    feeds = {"x": floats(2), "count": np.array(count)}
    check_graph([node("Loop", "count,yes,x", "y,sums", body=body)], feeds, "y,sums", {"limit": 11, "yes": True})


def test_a_loop_that_never_runs():
    body = graph(
        [node("Neg", "v", "negated"), node("Identity", "goes_on", "again")],
        [*COUNTERS, any_floats("v")],
        "again,negated,negated",
    )
    feeds = {"x": floats(2), "count": np.array(0)}
    check(model_of([node("Loop", "count,,x", "y,all", body=body)], feeds, "y,all"), feeds, [feeds["x"], floats(0, 2)])


def test_nested_loops_swap_their_values():
    carried = [any_floats("p"), any_floats("q")]
    counters = [described("j", np.int64(0)), described("more", np.True_)]
    inner = graph(
        [node("Add", "p,x", "r"), node("Identity", "q", "s"), node("Identity", "more", "still")],
        counters + carried,
        "still,s,r",
    )
    steps = [node("Loop", "i,,a,b", "c,d", body=inner), node("Identity", "goes_on", "again")]
    outer = graph(steps, [*COUNTERS, any_floats("a"), any_floats("b")], "again,c,d")
    check_graph(
        [node("Loop", "count,,x,z", "y0,y1", body=outer)], {"x": floats(3), "z": floats(2, 3)}, "y0,y1", {"count": 4}
    )


def test_scan_with_axes_and_directions():
    steps = [
        node("Add", "state,a", "sum"),
        node("Mul", "sum,b", "next"),
        node("Neg", "next", "negated"),
        node("Relu", "sum", "positive"),
    ]
    body = graph(steps, [described(name, floats(2)) for name in ("state", "a", "b")], "next,negated,positive")
    options = {
        "scan_input_axes": [1, 0],
        "scan_input_directions": [0, 1],
        "scan_output_axes": [-1, 0],
        "scan_output_directions": [1, 0],
    }
    scan = node("Scan", "first,x,z", "last,y0,y1", body=body, num_scan_inputs=2, **options)
    check_graph([scan], {"first": floats(2), "x": floats(2, 4), "z": floats(4, 2)}, "last,y0,y1")


@pytest.mark.parametrize("axis", [0, 1])
@pytest.mark.parametrize("is_constant", [False, True])
def test_sequences_are_split_changed_and_joined(axis, is_constant):
    nodes = [
        node("SplitToSequence", "x,size", "pieces", axis=axis),
        node("SequenceAt", "pieces,last", "item"),
        node("SequenceInsert", "pieces,item,one", "longer"),
        node("SequenceErase", "longer,zero", "shorter"),
        node("SequenceInsert", "shorter,x", "appended"),
        node("SequenceLength", "appended", "length"),
        node("ConcatFromSequence", "appended", "joined", axis=axis),
        node("SplitToSequence", "x", "rows", axis=axis, keepdims=0),
        node("SequenceErase", "rows", "fewer"),
        node("ConcatFromSequence", "fewer", "stacked", axis=-1, new_axis=1),
    ]
    numbers = {name: np.array(value) for name, value in {"size": 2, "last": -1, "one": 1, "zero": 0}.items()}
    feeds = {"x": floats(5, 7)} | ({} if is_constant else numbers)
    check_graph(nodes, feeds, "item,length,joined,stacked", numbers if is_constant else {})


def test_a_loop_fills_a_sequence():
    steps = [
        node("Gather", "x,i", "row"),
        node("SequenceInsert", "rows,row", "more"),
        node("Identity", "goes_on", "again"),
    ]
    body = graph(
        steps, [*COUNTERS, helper.make_tensor_sequence_value_info("rows", TensorProto.FLOAT, None)], "again,more"
    )
    nodes = [
        node("SequenceEmpty", "", "none"),
        node("Loop", "count,,none", "all", body=body),
        node("ConcatFromSequence", "all", "y", axis=1),
    ]
    check_graph(nodes, {"x": floats(4, 2, 3), "count": np.array(3)}, "y")


def test_a_position_outside_a_sequence_is_an_error():
    feeds = {"x": floats(2), "place": np.array(-3)}
    nodes = [node("SequenceConstruct", "x,x", "both"), node("SequenceAt", "both,place", "y")]
    with pytest.raises(CommandError, match="outside the sequence"):
        thimble_run(model_of(nodes, feeds, "y"), feeds)


def function(name, inputs, outputs, nodes, **options):
    opsets = [helper.make_opsetid("", 21), helper.make_opsetid("local", 1)]
    return helper.make_function("local", name, inputs.split(","), outputs.split(","), nodes, opsets, **options)


def referring(target, name, reference):
    target.attribute.append(onnx.AttributeProto(name=name, ref_attr_name=reference, type=onnx.AttributeProto.FLOAT))
    return target


def test_functions_pass_attributes_and_optional_inputs():
    steps = [referring(node("LeakyRelu", "x", "leaked"), "alpha", "slope"), node("Clip", "leaked,low", "y")]
    inner = function("Inner", "x,low", "y", steps, attribute_protos=[helper.make_attribute("slope", 0.5)])
    outer = function(
        "Outer", "x", "y", [referring(node("local.Inner", "x", "y"), "slope", "gain")], attributes=["gain"]
    )
    nodes = [node("local.Outer", "x", "y0", gain=3.0), node("local.Inner", "x,low", "y1")]
    check_graph(nodes, {"x": floats(9)}, "y0,y1", {"low": np.float32(-0.5)}, functions=[inner, outer])


def test_functions_that_never_end_are_refused():
    feeds = {"x": floats(1)}
    endless = function("F0", "x", "y", [node("local.F0", "x", "y")])
    with pytest.raises(CommandError, match="functions recurse"):
        thimble_run(model_of([node("local.F0", "x", "y")], feeds, "y", functions=[endless]), feeds)
    doubling = [
        function(f"F{level}", "x", "y", [node(f"local.F{level + 1}", "x", "t"), node(f"local.F{level + 1}", "t", "y")])
        for level in range(60)
    ]
    doubling.append(function("F60", "x", "y", [node("Identity", "x", "y")]))
    with pytest.raises(CommandError, match="too many nodes"):
        thimble_run(model_of([node("local.F0", "x", "y")], feeds, "y", functions=doubling), feeds)
