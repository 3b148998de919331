"""Reductions, scans, segments, counts and searches."""

import itertools

import numpy as np
import tensorflow as tf
from support.arrays import bools, complexes, floats, ints, of_type
from support.tf_graphs import raw_op

ops = tf.raw_ops
FLAGS = list(itertools.product((False, True), repeat=2))


def test_reductions(cases):
    numeric = ("Sum", "Mean", "Prod", "Min", "Max")
    names = {np.float32: (*numeric, "EuclideanNorm"), np.float64: numeric, np.int32: numeric, np.int64: numeric}
    names |= {np.bool_: ("All", "Any"), np.complex64: ("Sum", "Mean", "EuclideanNorm")}
    for dtype, chosen in names.items():
        x = cases.feed(of_type(dtype, 2, 3, 4))
        for axes, keep_dims in [(1, False), ([-1], True), (np.int64([0, 2]), False), ([0, 1, 2], True), ([], False)]:
            axes = tf.constant(axes, None if np.size(axes) else tf.int32)
            if dtype in (np.float32, np.int32, np.bool_) or not keep_dims:
                wanted = [name for name in chosen if name != "EuclideanNorm" or axes.shape != [0]]
                cases.expect([raw_op(name, [x, axes], keep_dims=keep_dims) for name in wanted])
    cases.expect([raw_op(name, [cases.feed(floats(0, 3)), 0]) for name in numeric])
    cases.expect(tf.reduce_sum(cases.feed(floats(2, 3)), cases.feed(np.int32([1]))))
    cases.expect(ops.L2Loss(t=cases.feed(floats(2, 3))))
    cases.check()


def test_scans(cases):
    x, whole = cases.feed(floats(3, 5, 2)), cases.feed(ints(3, 4))
    spread = cases.feed(np.float32([[-np.inf, -np.inf, -2000, 0, 1, 2000, 1999, -5, 2000]]))
    for (exclusive, reverse), axis in itertools.product(FLAGS, (0, 1, -1)):
        flags = {"axis": axis, "exclusive": exclusive, "reverse": reverse}
        cases.expect([scan(x=values, **flags) for scan in (ops.Cumsum, ops.Cumprod) for values in (x, whole)])
        cases.expect([ops.CumulativeLogsumexp(x=values, **flags) for values in (x, spread)])
    cases.expect(tf.cumsum(cases.feed(complexes(4))))
    cases.check()


def test_segments(cases):
    ordered, scattered = cases.feed(np.int32([0, 0, 2, 2, 2, 5])), cases.feed(np.int64([3, -1, 0, 3, 0, 0]))
    for dtype in (np.float32, np.int32):
        x = cases.feed(of_type(dtype, 6, 2))
        for name in ("Sum", "Prod", "Min", "Max"):
            cases.expect(raw_op(f"Segment{name}", [x, ordered]))
            # Gaps hold the type's extremes, beside which any tolerance would hide an error.
            tolerance = 0 if name in ("Min", "Max") else 1e-6
            cases.expect(raw_op(f"UnsortedSegment{name}", [x, scattered, 5]), tolerance)
        cases.expect(ops.SegmentMean(data=x, segment_ids=ordered))
        cases.expect(tf.math.unsorted_segment_sum(x, cases.feed(ints(6, 2, low=0, high=3)), cases.feed(np.int32(4))))
    cases.expect(tf.math.segment_sum(cases.feed(floats(0, 2)), cases.feed(ints(0))))
    cases.check()


def test_counts(cases):
    for shape in [(20,), (3, 8)]:
        numbers = cases.feed(ints(*shape, low=0, high=7))
        for weights in (floats(*shape), floats(0), ints(*shape), ints(0, dtype=np.int64)):
            given = cases.feed(weights)
            cases.expect([ops.Bincount(arr=numbers, size=size, weights=given) for size in (5, 9)])
            cases.expect([ops.DenseBincount(input=numbers, size=size, weights=given) for size in (5, 9)])
        wide = tf.cast(numbers, tf.int64)
        cases.expect(ops.DenseBincount(input=wide, size=np.int64(6), weights=floats(0), binary_output=True))
    cases.expect(tf.histogram_fixed_width(cases.feed(floats(5, 9)), [-1.0, 1.5], 4))
    cases.expect(tf.histogram_fixed_width(cases.feed(ints(40)), [-4, 7], 3, dtype=tf.int64))
    cases.check()


def test_extremes(cases):
    cases.allow_retired()
    for x in (cases.feed(floats(3, 4, 6)), cases.feed(ints(3, 4, 6, low=0, high=3))):
        for axis in (0, -1):
            cases.expect([ops.ArgMax(input=x, dimension=axis), ops.ArgMin(input=x, dimension=axis)])
        cases.expect(ops.ArgMax(input=x, dimension=cases.feed(np.int64(1)), output_type=tf.int32))
        cases.expect([ops.TopKV2(input=x, k=k) for k in (0, 1, 6, cases.feed(np.int32(3)))])
        cases.expect(ops.TopKV2(input=x, k=2, index_type=tf.int64))
        cases.expect(ops.TopK(input=x, k=2), same_as=ops.TopKV2(input=x, k=2))
        cases.expect([ops.NthElement(input=x, n=2, reverse=reverse) for reverse in (False, True)])
    predictions = ints(8, 4, low=0, high=3).astype(np.float32)
    predictions[7, 0] = np.nan
    scores, targets = cases.feed(predictions), cases.feed(np.int32([0, 1, 2, 3, 4, -1, 2, 1]))
    cases.expect([ops.InTopK(predictions=scores, targets=targets, k=k) for k in (1, 2, 4)])
    cases.expect(ops.InTopKV2(predictions=scores, targets=tf.cast(targets, tf.int64), k=np.int64(2)))
    cases.check()


def test_searches(cases):
    for dtype in (np.float32, np.int64):
        rows, values = cases.feed(np.sort(ints(2, 7)), dtype), cases.feed(ints(2, 9), dtype)
        cases.expect(ops.LowerBound(sorted_inputs=rows, values=values))
        cases.expect(ops.UpperBound(sorted_inputs=rows, values=values, out_type=tf.int64))
        cases.expect([ops.Bucketize(input=values, boundaries=edges) for edges in ([-3, 0, 0.5, 4], [])])
    for x in (bools(3, 4), ints(2, 3, 2, low=0, high=2), np.float32([0, 1]), np.complex64([0, 1j]), np.bool_([0, 0])):
        cases.expect(ops.Where(condition=cases.feed(x)))
    cases.check()


def test_distinct_values(cases):
    for dtype in (np.float32, np.int64, "S"):
        x, y = cases.feed(ints(20).astype(dtype)), cases.feed(ints(8).astype(dtype))
        cases.expect([ops.Unique(x=x), ops.UniqueWithCounts(x=x, out_idx=tf.int64), ops.Unique(x=x[:0])])
        cases.expect([ops.ListDiff(x=x, y=y), ops.ListDiff(x=x, y=y[:0], out_idx=tf.int64), ops.ListDiff(x=x, y=x)])
        cases.expect(ops.UniqueV2(x=x, axis=np.int32([])))
    grid = cases.feed(ints(6, 2, low=0, high=2))
    cases.expect([ops.UniqueV2(x=grid, axis=[0]), ops.UniqueWithCountsV2(x=tf.transpose(grid), axis=[-1])])
    cases.check()
