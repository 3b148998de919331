"""Custom operators that the user registers."""

import numpy as np
import pytest
from support import custom
from support.command import CommandError
from tflite_nets import FLOAT, INT8, INT64, Encoding, Net

BYTES = Encoding(np.uint8)


def test_among_other_operators(mode):
    net = Net()
    shifted = net.op("Affine", [net.input(np.float32([[1, -2, 3]]))], {"scale": 2.0, "shift": 1})
    values, places = net.op("Positives", [shifted], to=[FLOAT, INT64])
    net.outputs(net.op("NEG", [values]), places)
    assert [output.tolist() for output in custom.run(net.file(), net.feeds, mode)] == [[-3, -7], [0, 2]]


def test_it_sees_the_quantization_that_the_file_declares(mode):
    net = Net()
    net.op("Affine", [net.input(np.int8([3, -5]), Encoding(np.int8, 0.5, 1))], to=Encoding(np.int8, 0.25, -10))
    assert custom.run(net.file(), net.feeds, mode)[0].tolist() == [-6, -22]


def test_options_as_a_map_or_as_bytes(mode):
    net = Net()
    x = net.random(FLOAT, 4)
    net.op(
        "Describe",
        [x, None, x],
        {"i": -3, "on": True, "f": 0.5, "s": "é", "ints": [1, 2], "reals": [1, 1.5], "texts": ["a"]},
        BYTES,
    )
    net.op("Describe", [x], b"\xff" * 5, BYTES)
    as_map, as_bytes = map(custom.described, custom.run(net.file(), net.feeds, mode))
    del as_map["custom_options"]
    assert as_map == {"input0": "4", "input1": "-1", "input2": "4"} | {
        "i": "-3",
        "on": "1",
        "f": "0.50",
        "s": "'é'",
        "ints": "[1,2]",
        "reals": "[1.00,1.50]",
        "texts": "['a']",
    }
    assert as_bytes == {"input0": "4", "custom_options": "[5bytes]"}


def test_the_numbers_of_outputs_must_agree():
    net = Net()
    net.op("Affine", [net.random(INT8, 2)], to=[INT8, INT8])
    with pytest.raises(CommandError, match="has 2 outputs, but the custom operator lists 1"):
        custom.run(net.file(), net.feeds)
