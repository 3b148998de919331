"""Graphs that call others, and variables."""

import numpy as np
import pytest
from ai_edge_litert import schema_py_generated as schema
from support import coverage
from support.arrays import floats
from support.command import thimble_json
from tflite_nets import BOOL, BUILTIN_NAMES, FLOAT, INT32, RESOURCE, Net, i32, interpreter_for, options


def variable(net, name):
    return net.op("VAR_HANDLE", [], options("VarHandle", container="", sharedName=name), RESOURCE)


@pytest.mark.parametrize("condition", [False, True])
def test_if_with_branches_of_different_shapes(condition):
    net = Net()
    doubled, joined = net.subgraph(), net.subgraph()
    doubled.op("MUL", [doubled.parameter(FLOAT, 3), np.float32(2)], options("Mul"))
    joined.op("CONCATENATION", [joined.parameter(FLOAT, 3), floats(2)], options("Concatenation"))
    settings = options("If", thenSubgraphIndex=doubled.index, elseSubgraphIndex=joined.index)
    net.op("IF", [net.input(np.array([condition])), net.random(FLOAT, 3)], settings, FLOAT)
    net.check()


def test_while_that_changes_a_variable():
    net = Net()
    start, test, body = net.subgraph(), net.subgraph(), net.subgraph()
    start.op("ASSIGN_VARIABLE", [variable(start, "total"), floats(3)], to=[])
    start.op(
        "ASSIGN_VARIABLE",
        [variable(start, "step"), start.op("READ_VARIABLE", [variable(start, "total")], to=FLOAT, shape=[3])],
        to=[],
    )
    start.outputs()
    test.op("LESS", [test.parameter(INT32, 1), i32(4)], to=BOOL)
    test.parameter(RESOURCE)
    count, total = body.parameter(INT32, 1), body.parameter(RESOURCE)
    terms = [body.op("READ_VARIABLE", [handle], to=FLOAT, shape=[3]) for handle in (total, variable(body, "step"))]
    body.op("ASSIGN_VARIABLE", [total, body.op("ADD", terms, options("Add"))], to=[])
    body.outputs(body.op("ADD", [count, i32(1)], options("Add")), total)

    net.op("CALL_ONCE", [], options("CallOnce", initSubgraphIndex=start.index), [])
    settings = options("While", condSubgraphIndex=test.index, bodySubgraphIndex=body.index)
    net.op("WHILE", [net.input(i32(1)), variable(net, "total")], settings, [INT32, RESOURCE])
    net.op("READ_VARIABLE", [variable(net, "total")], to=FLOAT, shape=[3])
    net.check(reference=False)


def test_composite():
    net = Net()
    inner = net.subgraph()
    x = inner.parameter(FLOAT, 2, 3)
    inner.op("MUL", [x, inner.op("LOGISTIC", [x])], options("Mul"))
    settings = schema.StableHLOCompositeOptionsT("test.swish", inner.index, [0])
    for _ in range(2):
        net.op("STABLEHLO_COMPOSITE", [net.random(FLOAT, 2, 3)], settings, [FLOAT, FLOAT], (2, 3))
    net.check(reference=False)


def test_every_builtin_that_litert_has_is_mapped():
    unmapped = set(BUILTIN_NAMES.values()) - set(thimble_json("operators")["tflite"]) - {"CUSTOM"}
    for name in sorted(name for name in unmapped if not name.startswith("STABLEHLO_")):
        net = Net()
        net.op(name, [net.random(FLOAT, 2)])
        with pytest.raises(ValueError, match="Didn't find op for builtin opcode"):
            interpreter_for(net.file(), net.feeds, reference=False)


@pytest.mark.after_folder
def test_every_mapping_is_tested():
    assert coverage.untested("tflite") == []
