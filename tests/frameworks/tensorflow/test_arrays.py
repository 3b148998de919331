"""Shapes, and operators that move elements."""

import numpy as np
import pytest
import tensorflow as tf
from support.arrays import floats, ints, of_type
from support.command import CommandError
from support.tf_graphs import raw_op

ops = tf.raw_ops
ANY_TYPE = pytest.mark.parametrize("dtype", [np.float32, np.int64, np.bool_, bytes, np.complex64])


def test_shape_arithmetic(cases):
    x = cases.feed(floats(2, 1, 3, 1))
    for out_type in (tf.int32, tf.int64):
        cases.expect([ops.Shape(input=x, out_type=out_type), ops.Size(input=x, out_type=out_type)])
        cases.expect(ops.ShapeN(input=[x, x[0], x[0, 0, 0, 0]], out_type=out_type))
        cases.expect(ops.BroadcastArgs(s0=cases.feed([2, 1, 3], out_type), s1=cases.feed([4, 1], out_type)))
        cases.expect(ops.InvertPermutation(x=cases.feed([2, 0, 3, 1], out_type)))
        cases.expect(
            [tf.unravel_index(cases.feed(at, out_type), cases.feed([3, 4, 2], out_type)) for at in (7, [0, 23])]
        )
    cases.expect([ops.Rank(input=x), ops.Rank(input=ops.Squeeze(input=x))])
    shapes = [cases.feed(np.int32([2, size, 7])) for size in (2, 3, 5)]
    cases.expect([ops.ConcatOffset(concat_dim=axis, shape=shapes) for axis in (1, -2)])
    for formats in ({}, {"src_format": "NCHW", "dst_format": "HWNC"}):
        cases.expect(ops.DataFormatDimMap(x=cases.feed(ints(9, low=-4, high=4)), **formats))
        for shape in [(4,), (2,), (4, 2)]:
            cases.expect(ops.DataFormatVecPermute(x=cases.feed(ints(*shape), fixed=True), **formats))
    cases.check()


def test_generators(cases):
    for dtype in (np.float32, np.float64, np.int32, np.int64):
        for bounds in [(2, 11, 3), (5, -4, -2), (3, 3, 1)]:
            cases.expect(raw_op("Range", [cases.feed(bound, dtype) for bound in bounds]))
    cases.expect(tf.range(cases.feed(np.float32(0.1)), 1.0, 0.25))
    start = cases.feed(np.float32(-1.5))
    cases.expect([ops.LinSpace(start=start, stop=4.2, num=count) for count in (1, 2, cases.feed(np.int32(7)))])
    cases.expect(ops.Empty(shape=cases.feed(np.int32([2, 3])), dtype=tf.float32, init=True))
    cases.expect([ops.OnesLike(x=cases.feed(of_type(dtype, 2, 3))) for dtype in (np.float32, np.bool_, np.complex64)])
    for axis, on, off in [(-1, 1.0, 0.0), (0, 5, -1), (1, True, False), (2, b"y", b"n")]:
        indices = cases.feed(ints(2, 3, low=-1, high=6))
        cases.expect(ops.OneHot(indices=indices, depth=cases.feed(np.int32(4)), on_value=on, off_value=off, axis=axis))
    cases.check()


@ANY_TYPE
def test_reshaping(cases, dtype):
    x = cases.feed(of_type(dtype, 2, 1, 3, 1))
    cases.expect([tf.reshape(x, shape) for shape in ([-1], np.int64([3, -1]), cases.feed(np.int32([1, 6])))])
    cases.expect([ops.Squeeze(input=x, axis=axes) for axes in ([], [1], [-1, 1])])
    cases.expect([ops.ExpandDims(input=x, axis=axis) for axis in (0, -1, [2], cases.feed(np.int32(1)))])
    cases.expect([tf.broadcast_to(x, [2, 2, 4, 3, 2]), ops.ZerosLike(x=x)])
    cases.expect([ops.Fill(dims=cases.feed(np.int32(shape)), value=x[0, 0, 0, 0]) for shape in ([2, 3], [], [0, 2])])
    cases.expect([ops.Transpose(x=x, perm=order) for order in ([2, 0, 3, 1], cases.feed(np.int64([3, 2, 1, 0])))])
    cases.expect(ops.ConjugateTranspose(x=x, perm=[2, 1, 0, 3]))
    cases.expect([tf.tile(x, counts) for counts in ([2, 1, 2, 3], [1, 0, 1, 1], cases.feed(np.int64([1, 2, 2, 1])))])
    cases.check()


@ANY_TYPE
def test_joining_and_splitting(cases, dtype):
    x, y = cases.feed(of_type(dtype, 2, 6, 4)), cases.feed(of_type(dtype, 2, 6, 4))
    for axis in (0, 1, -1):
        cases.expect([ops.ConcatV2(values=[x, y, x], axis=axis), ops.Concat(concat_dim=axis, values=[x, y])])
        cases.expect([ops.Pack(values=[x, y], axis=axis), ops.Pack(values=[x], axis=axis)])
        cases.expect([tf.unstack(x, axis=axis), ops.Split(axis=axis, value=x, num_split=2)])
    cases.expect(tf.concat([x[:, :0], y], 1))
    for sizes in ([1, 2, 3], [2, -1, 0], cases.feed(np.int64([4, 1, 1]))):
        cases.expect(ops.SplitV(value=x, size_splits=sizes, axis=1, num_split=3))
    cases.check()


def test_parallel_concat(cases):
    rows = [cases.feed(floats(1, 3), fixed=True) for _ in range(2)]
    cases.expect(ops.ParallelConcat(values=rows, shape=[2, 3]), same_as=tf.concat(rows, 0))
    whole = raw_op("_ParallelConcatStart", [], shape=[2, 3], dtype=tf.float32)
    for place, row in enumerate(rows):
        whole = raw_op("_ParallelConcatUpdate", [whole, row], loc=place)
    cases.expect(whole)
    cases.check()


@ANY_TYPE
def test_padding_and_reversing(cases, dtype):
    x = cases.feed(of_type(dtype, 3, 4, 3))
    for amounts in ([[0, 0], [2, 1], [0, 2]], cases.feed(np.int64([[1, 0], [0, 0], [1, 1]]))):
        cases.expect(
            [ops.Pad(input=x, paddings=amounts), ops.PadV2(input=x, paddings=amounts, constant_values=x[0, 0, 0])]
        )
        cases.expect([ops.MirrorPad(input=x, paddings=amounts, mode=mode) for mode in ("REFLECT", "SYMMETRIC")])
    cases.expect([tf.reverse(x, axes) for axes in ([0], [-1, 1], np.int32([]), cases.feed(np.int32([2])))])
    cases.expect([ops.Reverse(tensor=x, dims=mask) for mask in ([True, False, True], cases.feed([False, True, False]))])
    lengths = cases.feed(np.int64([0, 3, 2]))
    cases.expect([tf.reverse_sequence(x, lengths, *axes) for axes in [(1, 0), (1, 2), (0, 2)]])
    cases.expect([tf.roll(x, 1, 1), tf.roll(x, cases.feed(np.int32([-5, 2, 1])), [1, -1, 1])])
    cases.check()


def test_blocks(cases):
    x = cases.feed(floats(4, 4, 6, 8))
    first = tf.transpose(x, [0, 3, 1, 2])
    for move in (tf.nn.depth_to_space, tf.nn.space_to_depth):
        cases.expect(move(x, 2))
        cases.expect(move(first, 2, data_format="NCHW"), same_as=tf.transpose(move(x, 2), [0, 3, 1, 2]))
    cases.expect(ops.SpaceToBatch(input=x, paddings=[[1, 1], [0, 3]], block_size=3))
    cases.expect(ops.BatchToSpace(input=x, crops=[[1, 0], [2, 1]], block_size=2))
    for block, amounts in [([2], [[1, 1]]), ([2, 2], [[0, 0], [2, 0]]), ([1, 2, 2], [[0, 1], [1, 1], [0, 2]])]:
        for given in (amounts, cases.feed(np.int32(amounts))):
            cases.expect(ops.SpaceToBatchND(input=x, block_shape=block, paddings=given))
            cases.expect(ops.BatchToSpaceND(input=x, block_shape=block, crops=given))
    cases.check()


@ANY_TYPE
def test_slices(cases, dtype):
    x, at = cases.feed(of_type(dtype, 4, 5, 6)), cases.feed(np.int32(-2))
    cases.expect(
        [x[1], x[-1, 2, 3], x[1:3, ::2], x[::-1, 4:0:-3], x[..., 1], x[None, 1, ..., None, :-1], x[9:, -99:99]]
    )
    cases.expect([x[at], x[:at, at:], x[:, ::at, at], x[...], x[:, None]])
    cases.expect(tf.strided_slice(x, np.int64([0, 1]), np.int64([2**40, 0]), np.int64([2, 1]), end_mask=2))
    cases.expect(
        [tf.slice(x, [1, 0, 2], [2, -1, 0]), tf.slice(x, cases.feed(np.int64([0, 1, 1])), np.int64([-1, 2, 3]))]
    )
    values = cases.feed(of_type(dtype, 2, 6))
    bounds = {"begin": [1, 4], "end": [2, 0], "strides": [1, -2], "shrink_axis_mask": 1}
    cases.expect(ops.TensorStridedSliceUpdate(input=x, value=values, **bounds))
    cases.check()


@ANY_TYPE
def test_gathers(cases, dtype):
    x = cases.feed(of_type(dtype, 3, 4, 5))
    for shape in [(), (4,), (3, 2), (0,)]:
        indices = cases.feed(ints(*shape, low=0, high=3))
        cases.expect([ops.GatherV2(params=x, indices=indices, axis=axis) for axis in (0, 1, -1)])
        cases.expect(ops.Gather(params=x, indices=tf.cast(indices, tf.int64)))
    rows = cases.feed(ints(3, 2, low=0, high=3))
    cases.expect(
        [ops.GatherV2(params=x, indices=rows, axis=axis, batch_dims=n) for axis, n in [(1, 1), (2, 1), (2, -1)]]
    )
    cases.expect(
        [tf.gather_nd(x, cases.feed(ints(*shape, low=0, high=3))) for shape in [(1,), (2, 2), (2, 2, 3), (0, 2)]]
    )
    cases.check()


def test_scatters(cases):
    repeated, distinct = cases.feed(np.int32([[0, 1], [2, 2], [0, 1]])), cases.feed(np.int64([[2], [0]]))
    for dtype in (np.float32, np.int32):
        x, updates = cases.feed(of_type(dtype, 3, 4, 2)), cases.feed(of_type(dtype, 3, 2))
        names = [
            "TensorScatterAdd",
            "TensorScatterSub",
            "TensorScatterMin",
            "TensorScatterMax",
            "ScatterNdNonAliasingAdd",
        ]
        cases.expect([raw_op(name, [x, repeated, updates]) for name in names])
        cases.expect(tf.tensor_scatter_nd_update(x, distinct, x[1:] * 2))
        cases.expect(tf.scatter_nd(repeated, updates, cases.feed(np.int32([3, 4, 2]))))
        for name in ("InplaceAdd", "InplaceSub", "InplaceUpdate"):
            cases.expect(raw_op(name, [x + 1, cases.feed(np.int32([2, 0])), x[1:] * 2]))
    cases.expect(tf.scatter_nd(repeated, cases.feed(of_type(np.complex64, 3)), [3, 3]))
    cases.check()


@ANY_TYPE
def test_partition_and_stitch(cases, dtype):
    x = cases.feed(of_type(dtype, 4, 3, 2))
    for shape in [(), (4,), (4, 3)]:
        cases.expect(tf.dynamic_partition(x, cases.feed(ints(*shape, low=0, high=3)), 4))
    indices = [cases.feed(np.int32(part)) for part in (4, [0, 6], [[1, 2], [3, 5]], [])]
    parts = [cases.feed(of_type(dtype, *part.shape, 2)) for part in indices]
    cases.expect(
        [ops.DynamicStitch(indices=indices, data=parts), ops.ParallelDynamicStitch(indices=indices, data=parts)]
    )
    cases.expect(ops.DynamicStitch(indices=[*indices, indices[0]], data=[*parts, x[0, 0]]))
    cases.check()


@pytest.mark.parametrize(("index", "message"), [(7, "lookup.*7"), (-1, "lookup.*negative")])
def test_an_index_out_of_range_names_its_node(cases, index, message):
    with pytest.raises(CommandError, match=message):
        cases.results([tf.gather(cases.feed(floats(3)), cases.feed(np.int32([index])), name="lookup")])


def test_inputs_of_unknown_rank(cases):
    image, index = cases.feed(floats(1, 5, 5, 2)), cases.feed(np.int32(-2))
    cases.expect([image[:, ::index, index], tf.einsum("abcd,ed->abe", image, floats(3, 2))])
    cases.expect(tf.image.extract_patches(image, [1, 2, 2, 1], [1, 2, 2, 1], [1, 1, 1, 1], "SAME"))
    cases.expect(tf.nn.softmax(tf.nn.max_pool2d(tf.nn.conv2d(image, floats(2, 2, 2, 3), 1, "SAME"), 2, 2, "VALID")))

    def forget_ranks(graph_def):
        for node in graph_def.node:
            if node.op == "Placeholder":
                del node.attr["shape"]

    cases.check(forget_ranks)


def test_computed_axes(cases):
    x, indices = cases.feed(floats(2, 4, 6)), cases.feed(ints(2, 3, low=0, high=2))
    for axis in [cases.feed(np.int32(place)) for place in (0, 1, 2, -1, -3)]:
        cases.expect([tf.concat([x, tf.gather(x, [1], axis=axis), x * 2], axis), tf.concat([x[:, :0], x[:, :0]], axis)])
        cases.expect([tf.split(x, 2, axis), tf.split(x, [-1, 1], axis), tf.roll(x, [1, -2], [axis, 1])])
        cases.expect([tf.gather(x, indices, axis=axis), tf.gather(x, 1, axis=axis)])
    cases.expect(tf.raw_ops.GatherV2(params=x, indices=indices, axis=cases.feed(np.int64(2)), batch_dims=1))
    cases.check()
    with pytest.raises(CommandError, match="out of range"):
        cases.results([tf.concat([x, x], cases.feed(np.int32(3)))])
