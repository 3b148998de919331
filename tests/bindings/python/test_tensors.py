"""Arrays in and out."""

import sys
import tracemalloc

import ml_dtypes
import numpy as np
import pytest
from thimble import Model, Session

TYPES = ["float32", "float16", "float64", ml_dtypes.bfloat16, "int8", "int16", "int32", "int64"]
TYPES += ["uint8", "uint16", "uint32", "uint64", "bool", "complex64"]
WORDS = [b"", "é模".encode(), b"\xff\0"]


def numbers():
    return [np.array([0, 1, 100]).astype(dtype) for dtype in TYPES]


def address(array):
    return array.__array_interface__["data"][0]


def test_every_type_passes_through(start):
    inputs = [*numbers(), np.array(WORDS, object)]
    for given, twice in zip(inputs, start("types").run(*inputs), strict=True):
        assert twice.dtype == given.dtype
        assert twice.tolist() == 2 * given.tolist()


def test_every_type_may_be_empty_or_a_list(start):
    session = start("types")
    assert [y.shape for y in session.run(*15 * [[]])] == 15 * [(0,)]
    assert [y.tolist() for y in session.run(*14 * [[True]], ["a"])] == [*14 * [[1, 1]], [b"a", b"a"]]


def test_a_list_may_span_the_range_of_uint64(start):
    inputs = [*numbers(), WORDS]
    inputs[TYPES.index("uint64")] = [2**64 - 1, 1]
    assert start("types").run(*inputs)[TYPES.index("uint64")].tolist() == 2 * [2**64 - 1, 1]


@pytest.mark.parametrize("dtype", [None, object, "U", "T"])
def test_text_passes_as_utf8(start, dtype):
    words = ["é模", ""] if dtype is None else np.array(["é模", ""], dtype)
    assert start("types").run(*numbers(), words)[-1].tolist() == 2 * ["é模".encode(), b""]


def test_bytes_keep_their_trailing_nuls(start):
    assert start("types").run(*numbers(), WORDS)[-1].tolist() == 2 * WORDS


def test_inputs_are_given_by_place_or_by_name(start):
    session = start("types")
    named = {array.dtype.name: array for array in numbers()[2:]} | {"string": WORDS}
    for _ in range(2):
        outputs = session.run(*numbers()[:2], **dict(reversed(named.items())))
        assert [y.dtype for y in outputs[:-1]] == TYPES
    assert start("add_one").run({"入力": [1]})[0].tolist() == [2]


def test_arrays_of_any_layout_give_the_same_result(start):
    session = start("add_one")
    x = np.arange(8, dtype=np.float32)
    unaligned = np.frombuffer(b"\0" + x.tobytes(), np.float32, offset=1)
    for given in (x[::2], x[::-1], x.astype(">f4"), unaligned, np.broadcast_to(x[1], 3), memoryview(x)):
        assert session.run(given)[0].tolist() == [value + 1 for value in given]
    by_columns = np.asfortranarray(np.array([[3, 5], [7, 9]], np.int8))
    assert start("dequantize").run(by_columns)[0].tolist() == [[0, 1], [2, 3]]


@pytest.mark.parametrize(
    ("inputs", "named", "message"),
    [
        ([np.zeros((1, 2))], {}, 'input "x": the type is float64, but the model takes int8'),
        ([[[0.5, 1]]], {}, "the type is float64"),
        ([[[300, 1]]], {}, "out of the range of int8"),
        ([None], {}, "the type is object"),
        ([[[1], [1, 2]]], {}, 'input "x"'),
        ([[[1, 2, 3]]], {}, r"the shape is \[1, ?3\]"),
        ([np.zeros(9 * [1], np.int8)], {}, "the rank is 9"),
        ([], {}, 'input "x" is not given'),
        ([1, 2], {}, "2 inputs are given, but the model takes 1"),
        ([1], {"x": 1}, 'input "x" is given twice'),
        ([], {"z": 1}, 'no input "z"; it has "x"'),
    ],
)
def test_a_wrong_input_is_refused_and_does_no_harm(start, refused, inputs, named, message):
    session = start("dequantize")
    with refused(message):
        session.run(*inputs, **named)
    assert session.run([[3, 5]])[0].tolist() == [[0, 1]]


def test_a_number_is_no_string(start, refused):
    with refused('input "string": the model takes str or bytes, not int'):
        start("types").run(*numbers(), [1])


def test_no_later_run_changes_a_result_or_a_view_of_it(start):
    session = start("add_one")
    kept = [session.run([step, 0])[0] for step in range(4)]
    views = [session.run([step, 0])[0][:1] for step in range(4)]
    buffers = [memoryview(session.run([step, 0])[0]) for step in range(4)]
    for step in range(4):
        session.run([-1, step])
    del session
    for results in (kept, views, buffers):
        assert [y[0] for y in results] == [1, 2, 3, 4]


def test_a_result_may_be_changed_and_fed_back(start):
    session = start("add_one")
    y = np.zeros(1000, np.float32)
    for _ in range(10):
        (y,) = session.run(y)
        y *= 2
    assert set(y) == {2046}


def test_shapes_may_depend_on_data(start):
    session = start("nonzero")
    results = [session.run(x)[0] for x in ([1, 0, 1], [0, 0, 0], [0, 1, 1], [1, 1, 1])]
    assert [y.tolist() for y in results] == [[[0], [2]], [], [[1], [2]], [[0], [1], [2]]]


def test_state_lasts_until_it_is_reset(start):
    session = start("counter")
    totals = [session.run(2)[0] for _ in range(3)]
    session.reset()
    assert [*totals, *session.run(np.float32(5))] == [2, 4, 6, 5]
    assert totals[0].shape == ()


def test_a_large_input_is_neither_copied_nor_kept(start):
    session = start("head")
    x = np.ones(1 << 22, np.float32)
    x.flags.writeable = False
    references = sys.getrefcount(x)
    tracemalloc.start()
    session.run(x)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 10_000
    assert sys.getrefcount(x) == references


def test_a_loop_takes_turns_with_two_output_buffers(models):
    session = Session(Model(models / "add_one.thimble"))
    x = np.ones(1 << 20, np.float32)
    seen = set()
    others = []
    for _ in range(10):
        (y,) = session.run(x)
        seen.add(address(y))
        # These would take over any memory that had been freed.
        others.append(np.empty_like(x))
    assert len(seen) == 2
