"""Custom operators that the user registers."""

import numpy as np
import pytest
from onnx import numpy_helper
from onnx_models import graph, model_of, node
from support import custom
from support.arrays import floats
from support.command import CommandError
from support.compare import assert_matches


def run(nodes, feeds, outputs, mode, constants=None, is_open=False):
    return custom.run(model_of(nodes, feeds, outputs, constants, is_open=is_open).SerializeToString(), feeds, mode)


@pytest.mark.parametrize("is_open", [False, True])
def test_between_convolutions_it_sees_channels_first(mode, is_open):
    x, w = floats(1, 3, 4, 5), floats(3, 3, 1, 1)
    nodes = [
        node("Conv", "x,w", "a"),
        node("local.Affine", "a", "b", scale=2.0, shift=-0.25),
        node("Conv", "b,w", "c"),
        node("local.Positives", "c", "values,places"),
        node("Neg", "values", "negated"),
    ]
    negated, places = run(nodes, {"x": x}, "negated,places", mode, {"w": w}, is_open)

    def conv(image):
        return np.einsum("oc,nchw->nohw", w[:, :, 0, 0], image)

    wanted = conv(conv(x) * 2 - 0.25).ravel()
    assert_matches(places, np.flatnonzero(wanted > 0))
    assert_matches(negated, -wanted[wanted > 0])


def test_attributes_and_absent_inputs(mode):
    attributes = {"i": -3, "f": 0.5, "s": "é", "ints": [1, 2], "reals": [1.5], "texts": ["a", "b"]}
    nodes = [node("local.Describe", "x,,w", "y", t=numpy_helper.from_array(floats(2, 3)), **attributes)]
    (text,) = run(nodes, {"x": floats(4)}, "y", mode, {"w": floats(7)})
    assert custom.described(text) == {"input0": "4", "input1": "-1", "input2": "7"} | {
        "i": "-3",
        "f": "0.50",
        "s": "'é'",
        "ints": "[1,2]",
        "reals": "[1.50]",
        "texts": "['a','b']",
        "t": "[24bytes]",
    }


def test_on_constants_and_in_a_branch(mode):
    branches = {
        f"{side}_branch": graph([node("local.Affine", "a", side, shift=shift)], [], side)
        for side, shift in (("then", 1.0), ("else", 2.0))
    }
    nodes = [node("local.Affine", "w", "a", scale=3.0), node("If", "c", "y", **branches)]
    assert run(nodes, {"c": np.array(False)}, "y", mode, {"w": np.float32([1, 2])})[0].tolist() == [5, 8]


def test_only_the_others_are_unsupported(mode):
    with pytest.raises(CommandError, match="1 operator is not supported: local.Other.*as a custom operator"):
        run([node("local.Other", "x", "a"), node("local.Affine", "a", "y")], {"x": floats(2)}, "y", mode)
