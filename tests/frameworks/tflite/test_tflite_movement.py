"""Operators that make shapes or only move elements."""

from itertools import product

import numpy as np
import pytest
from support.arrays import ints
from tflite_nets import BOOL, FLOAT, INT8, INT16, INT32, INT64, STRING, UINT8, Net, i32, options, type_code

NUMBERS = pytest.mark.parametrize("encoding", [FLOAT, INT32, INT8, UINT8], ids=["float", "int32", "int8", "uint8"])


@pytest.mark.parametrize(
    "encoding", [FLOAT, INT64, INT16, BOOL, STRING], ids=["float", "int64", "int16", "bool", "string"]
)
def test_operators_of_every_type(encoding):
    net = Net()
    x = net.random(encoding, 2, 1, 3, 4)
    net.op("RESHAPE", [x, i32(4, -1)])
    net.op("RESHAPE", [x, net.input(i32(-1, 2, 2))])
    net.op("RESHAPE", [x], options("Reshape", newShape=[6, 4]))
    net.op("RESHAPE", [net.random(encoding, 1)], options("Reshape", newShape=[0]))
    for axes in ([], [-3]):
        net.op("SQUEEZE", [x], options("Squeeze", squeezeDims=axes))
    net.op("EXPAND_DIMS", [x, np.int32(-1)])
    net.op("TILE", [x, net.input(i32(1, 2, 1, 3))])
    net.op("SLICE", [x, net.input(i32(1, 0, 1, 0)), i32(1, -1, -1, 3)])
    net.op("STRIDED_SLICE", [x, i32(0, 0, -1, 0), i32(2, 1, 0, 4), i32(1, 1, -1, 2)], options("StridedSlice"))
    net.op("GATHER", [net.random(encoding, 5), net.input(i32(4, 0, 4))], options("Gather"))
    net.op("GATHER_ND", [x, net.input(np.int64([[1, 0, 2], [0, 0, 1]]))])
    net.op("FILL", [net.input(i32(2, 3)), net.random(encoding)], to=encoding)
    net.op("RANK", [x], to=INT32)
    for to in (INT32, INT64):
        net.op("SHAPE", [x], options("Shape", outType=type_code(to.dtype)), to)
    net.check(reference=False)


@NUMBERS
def test_joining_and_splitting(encoding):
    net = Net()
    x, y = net.random(encoding, 2, 6, 3), net.random(encoding, 2, 6, 3)
    for axis in (0, 1, -1):
        net.op("CONCATENATION", [x, y, x], options("Concatenation", axis=axis))
        net.op("PACK", [x, y], options("Pack", valuesCount=2, axis=axis))
        count = (2, 6, 3)[axis]
        net.op("UNPACK", [x], options("Unpack", num=count, axis=axis), [encoding] * count)
    for count in (1, 3):
        net.op("SPLIT", [np.int32(-2), x], options("Split", numSplits=count), [encoding] * count)
    net.op("SPLIT", [net.input(np.array(1, np.int32)), x], options("Split", numSplits=2), [encoding] * 2)
    net.op("SPLIT_V", [x, net.input(i32(1, -1, 2)), np.int32(1)], options("SplitV", numSplits=3), [encoding] * 3)
    net.check()


@NUMBERS
def test_rearranging(encoding):
    net = Net()
    x = net.random(encoding, 4, 4, 6, 8)
    amounts = np.int32([[0, 1], [2, 0], [1, 3], [0, 0]])
    net.op("TRANSPOSE", [x, i32(3, 0, 2, 1)])
    net.op("TRANSPOSE", [x, net.input(i32(1, 0, -1, 2))])
    net.op("PAD", [x, amounts])
    net.op("PAD", [x, net.input(amounts.astype(np.int64))])
    net.op("PADV2", [x, amounts, net.weights(encoding, 1)])
    for mode in (0, 1):
        net.op("MIRROR_PAD", [x, amounts], options("MirrorPad", mode=mode))
    net.op("DEPTH_TO_SPACE", [x], options("DepthToSpace", blockSize=2))
    net.op("SPACE_TO_DEPTH", [x], options("SpaceToDepth", blockSize=2))
    net.op("SPACE_TO_BATCH_ND", [x, i32(3, 2), np.int32([[1, 1], [0, 2]])])
    net.op("SPACE_TO_BATCH_ND", [net.random(encoding, 1, 5, 2), i32(3), np.int32([[1, 0]])])
    net.op("BATCH_TO_SPACE_ND", [x, net.input(i32(2, 2)), np.int32([[1, 0], [0, 3]])])
    for axes in (i32(-1), i32(1, 2)):
        net.op("REVERSE_V2", [x, axes])
    net.op("BROADCAST_TO", [net.random(encoding, 3, 1), net.input(i32(2, 3, 4))])
    net.op("DILATE", [net.random(encoding, 2, 3, 2), i32(2, 3, 1), net.weights(encoding, 1)])
    net.op("MATRIX_DIAG", [net.random(encoding, 2, 3)])
    net.op("MATRIX_SET_DIAG", [net.random(encoding, 2, 3, 4), net.random(encoding, 2, 3)])
    net.check(reference=False)


def test_strided_slice_masks():
    net = Net()
    x = net.random(FLOAT, 4, 5, 6)
    for masks in (
        {"beginMask": 5, "endMask": 2},
        {"shrinkAxisMask": 2},
        {"ellipsisMask": 1},
        {"newAxisMask": 2, "endMask": 4},
        {"ellipsisMask": 2, "shrinkAxisMask": 1},
    ):
        bounds = [i32(1, -4, 5), i32(3, 100, 1), i32(1, 1, -2)]
        net.op("STRIDED_SLICE", [x, *bounds], options("StridedSlice", **masks))
        net.op("STRIDED_SLICE", [x, *map(net.input, bounds)], options("StridedSlice", **masks))
    net.op("STRIDED_SLICE", [x, i32(1, 2, 0), i32(2, 2, 5), i32(1, 1, 2)], options("StridedSlice", offset=True))
    net.op("STRIDED_SLICE", [x, i32(1), i32(3), i32(1)], options("StridedSlice"))
    net.check()


@NUMBERS
def test_indexing(encoding):
    net = Net()
    x = net.random(encoding, 2, 5, 3)
    for axis, batch_dims in ((1, 0), (-1, 1), (1, -1)):
        net.op("GATHER", [x, net.input(ints(2, 4, low=0, high=3))], options("Gather", axis=axis, batchDims=batch_dims))
    other = net.random(encoding, 2, 5, 3)
    for shape in ((2, 5, 3), (2,), ()):
        net.op("SELECT", [net.random(BOOL, *shape), x, other], to=encoding)
    net.op("SELECT_V2", [net.random(BOOL, 5, 1), x, net.random(encoding, 3)], to=encoding)
    places = net.input(np.int32([[0, 1], [2, 2], [1, 0]]))
    net.op("SCATTER_ND", [places, net.random(encoding, 3, 2), i32(3, 3, 2)], to=encoding)
    operands = [places, i32(3, 4), net.random(encoding, 3), net.random(encoding)]
    net.op("SPARSE_TO_DENSE", operands, options("SparseToDense"), encoding)
    net.check(reference=False)


def test_making_and_updating():
    net = Net()
    for encoding in (FLOAT, INT32, INT64):
        x = net.random(encoding, 3, 5, 2)
        net.op("ZEROS_LIKE", [x])
        for bounds in ((2, 11, 3), (5, -3, -2)):
            net.op("RANGE", [net.input(np.array(bound, encoding.dtype)) for bound in bounds])
        settings = options("ReverseSequence", seqDim=1, batchDim=0)
        net.op("REVERSE_SEQUENCE", [x, net.input(i32(5, 0, 3))], settings)
        net.op("DYNAMIC_UPDATE_SLICE", [x, net.random(encoding, 1, 2, 2), net.input(i32(1, 9, -1))])
    for encoding, axis in product((FLOAT, INT32, BOOL), (-1, 0)):
        operands = [net.input(i32(0, 3, -1, 9)), np.int32(4), encoding.dtype(1), encoding.dtype(0)]
        net.op("ONE_HOT", operands, options("OneHot", axis=axis), encoding)
    net.op("BROADCAST_ARGS", [net.input(i32(3, 1, 2)), net.input(i32(5, 1))])
    net.check(reference=False)


def test_moved_bits_take_the_output_quantization():
    net = Net()
    x = net.random(UINT8, 1, 4, 4, 2)
    other = UINT8.times(2)
    net.op("RESHAPE", [x, i32(-1)], to=other)
    net.op("TRANSPOSE", [x, i32(0, 3, 1, 2)], to=other)
    net.op("RESIZE_NEAREST_NEIGHBOR", [x, i32(3, 5)], options("ResizeNearestNeighbor"), other)
    net.op("CONCATENATION", [x, net.random(other, 1, 4, 4, 2)], options("Concatenation", axis=3), other)
    net.check()
