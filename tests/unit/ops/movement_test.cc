// The operators that move or address elements.
#include "ops/movement.h"
#include <random>
#include "ops/broadcast.h"
#include "ops/cases.h"
#include "ops/indexing.h"

namespace thimble::test {
namespace {

TEST_CASE("views change only the shape or the type") {
  check_op(Op::kShape, {counting({2, 0, 3})}, {ints({2, 0, 3})});
  check_op(Op::kReshape, {counting({2, 3}), ints({3, -1})}, {counting({3, 2})});
  check_op(Op::kReshape, {counting({0, 2, 3}), ints({0, -1})}, {counting({0, 6})});
  check_op({Op::kReshape, ReshapeAttrs{1}}, {counting({2, 3}), ints({0, 1, -1})}, {counting({2, 1, 3})});
  check_op(Op::kSqueeze, {counting({1, 2, 1})}, {counting({2})});
  check_op(Op::kSqueeze, {counting({1, 2, 1}), ints({-1})}, {counting({1, 2})});
  check_op(Op::kUnsqueeze, {counting({2, 3}), ints({-1, 1})}, {counting({2, 1, 3, 1})});
  check_op(Op::kReinterpret, {floats({1})}, {ints({0x3F800000})});
  const Data bytes(DType::kUInt8, {1, 4}, {1, 2, 0, 0});
  check_op(Op::kBitcast, {ints({513})}, {bytes});
  check_op(Op::kBitcast, {bytes}, {ints({513})});
}

TEST_CASE("transposition puts every element where its coordinates say") {
  std::mt19937 generator(1);
  const std::vector<DType> types = {DType::kUInt8, DType::kInt16, DType::kFloat32, DType::kInt64};
  for (int trial = 0; trial < 40; ++trial) {
    Dims dims;
    Numbers order;
    for (int axis = 0; axis < 2 + trial % 3; ++axis) {
      dims.push_back(1 + generator() % (axis == trial % 2 ? 70 : 6));
      order.insert(order.begin() + static_cast<int>(generator() % (axis + 1)), axis);
    }
    Numbers values(Shape(dims).elements());
    for (double& value : values) value = static_cast<double>(generator() % 256);
    Dims moved;
    Shape strides;
    for (const double axis : order) {
      moved.push_back(dims[static_cast<int>(axis)]);
      strides.push_back(Shape(dims).product(static_cast<int>(axis) + 1, Shape(dims).rank()));
    }
    Numbers expected;
    for (int64_t i = 0; i < std::ssize(values); ++i)
      expected.push_back(values[strided_offset(Shape(moved), strides, i)]);
    check_op(Op::kTranspose, {{types[trial % 4], dims, values}, ints(order)}, {{types[trial % 4], moved, expected}});
  }
  check_op(Op::kTranspose, {texts({2, 2}, {"a", "b", "c", "d"})}, {texts({2, 2}, {"a", "c", "b", "d"})});
}

TEST_CASE("broadcast repeats and fills") {
  check_op(Op::kBroadcast, {counting({2, 1}), ints({2, 1, 2})}, {f32({2, 2, 2}, {0, 0, 1, 1, 0, 0, 1, 1})});
  check_op(Op::kBroadcast, {f32({}, {7}), ints({3, 67})}, {filled({3, 67}, 7)});
  Numbers halves(200, 1);
  std::fill_n(halves.begin(), 100, 0);
  check_op(Op::kBroadcast, {counting({2, 1}), ints({100})}, {f32({2, 100}, halves)});
}

TEST_CASE("slices are Python's") {
  const Data x = counting({5});
  check_op(Op::kSlice, {x, ints({1}), ints({-1})}, {floats({1, 2, 3})});
  check_op(Op::kSlice, {x, ints({99}), ints({-99}), ints({-2})}, {floats({4, 2, 0})});
  check_op(Op::kSlice, {x, ints({3}), ints({1})}, {floats({})});
  check_op(Op::kSlice, {x, ints({1}), ints({5}), {DType::kInt64, {1}, {0x1p63}}}, {floats({1})});
  check_op(Op::kSlice, {counting({2, 3}), ints({1}), ints({3}), ints({1}), ints({-1})}, {f32({2, 2}, {1, 2, 4, 5})});
}

TEST_CASE("split and concat undo each other") {
  const Data whole = counting({2, 3});
  const std::vector<Data> parts = {f32({2, 1}, {0, 3}), f32({2, 0}, {}), f32({2, 2}, {1, 2, 4, 5})};
  check_op({Op::kSplit, AxisAttrs{-1}}, {whole, ints({1, 0, -1})}, parts);
  check_op({Op::kConcat, AxisAttrs{1}}, parts, {whole});
  check_op(Op::kSplit, {whole}, {f32({1, 3}, {0, 1, 2}), f32({1, 3}, {3, 4, 5})});
}

TEST_CASE("padding in each mode") {
  const std::vector<Numbers> table = {{0, 0, 1, 2, 3, 0, 0, 0, 0},
                                      {3, 2, 1, 2, 3, 2, 1, 2, 3},
                                      {2, 1, 1, 2, 3, 3, 2, 1, 1},
                                      {1, 1, 1, 2, 3, 3, 3, 3, 3},
                                      {2, 3, 1, 2, 3, 1, 2, 3, 1}};
  for (size_t mode = 0; mode < table.size(); ++mode) {
    check_op({Op::kPad, PadAttrs{static_cast<PadMode>(mode)}}, {floats({1, 2, 3}), i32({1, 2}, {2, 4})},
             {floats(table[mode])});
  }
  const Data corner = i32({2, 2}, {1, 0, 0, 1});
  check_op({Op::kPad, PadAttrs{PadMode::kReflect}}, {counting({2, 2}), corner},
           {f32({3, 3}, {2, 3, 2, 0, 1, 0, 2, 3, 2})});
  check_op(Op::kPad, {counting({2, 2}), i32({2, 2}, {-1, 1, 1, 0}), floats({9})}, {f32({2, 3}, {9, 2, 3, 9, 9, 9})});
  check_op(Op::kPad, {texts({1, 1}, {"a"}), corner}, {texts({2, 2}, {"", "", "a", ""})});
  const Encoding offset(DType::kInt8, 1, -5);
  check_op(Op::kPad, {{offset, {1, 1}, {3}}, corner}, {{offset, {2, 2}, {-5, -5, 3, -5}}});
}

TEST_CASE("gathering by axis, by coordinates and by element") {
  const Data x = counting({2, 3});
  check_op(Op::kGather, {x, i32({}, {-1})}, {floats({3, 4, 5})});
  check_op({Op::kGather, GatherAttrs{1}}, {x, i32({1, 2}, {2, 0})}, {f32({2, 1, 2}, {2, 0, 5, 3})});
  check_op({Op::kGather, GatherAttrs{1, 1}}, {x, ints({2, 0})}, {floats({2, 3})});
  check_op(Op::kGatherNd, {x, i32({2, 2}, {1, 2, 0, 1})}, {floats({5, 1})});
  check_op(Op::kGatherNd, {x, i32({1, 1}, {1})}, {f32({1, 3}, {3, 4, 5})});
  check_op({Op::kGatherNd, GatherNdAttrs{1}}, {x, i32({2, 1}, {2, 0})}, {floats({2, 3})});
  check_op({Op::kGatherElements, AxisAttrs{0}}, {x, i32({1, 2}, {1, 0})}, {f32({1, 2}, {3, 1})});
}

TEST_CASE("scattering applies each update in turn") {
  const std::vector<Numbers> table = {{3, 4}, {3, 9}, {3, 24}, {3, 2}, {3, 4}};
  for (size_t function = 0; function < table.size(); ++function) {
    check_op({Op::kScatterNd, ScatterAttrs{static_cast<ScatterFn>(function)}},
             {ints({3, 3}), i32({2, 1}, {1, -1}), ints({2, 4})}, {ints(table[function])});
  }
  check_op(Op::kScatterNd, {texts({2, 2}, {"a", "b", "c", "d"}), ints({1}), texts({}, {"z"})},
           {texts({2, 2}, {"a", "b", "z", "z"})});
}

TEST_CASE("movement refuses what would leave a tensor") {
  const Data x = counting({2, 3});
  check_op_refused(Op::kReshape, {x, ints({4, -1})}, "cannot be reshaped");
  check_op_refused(Op::kReshape, {x, ints({-1, -1})}, "cannot be reshaped");
  check_op_refused(Op::kReshape, {x, floats({6})}, "plain integers");
  check_op_refused(Op::kReshape, {x, ints({6})}, "differ", {DType::kFloat64});
  check_op_refused(Op::kSqueeze, {x, ints({0})}, "not of size 1");
  check_op_refused(Op::kUnsqueeze, {x, ints({0, -4})}, "listed twice");
  check_op_refused(Op::kUnsqueeze, {x, counting({7}, DType::kInt32)}, "limit of 8 dimensions");
  check_op_refused(Op::kReinterpret, {x}, "cannot be read", {DType::kInt8});
  check_op_refused(Op::kBitcast, {x}, "cannot be read", {DType::kComplex64});
  check_op_refused(Op::kBitcast, {counting({2}, DType::kInt64)}, "cannot be read", {DType::kString});
  check_op_refused(Op::kTranspose, {x, ints({0, 0})}, "not a permutation");
  check_op_refused(Op::kBroadcast, {x, ints({1 << 30, 2, 3})}, "past the limit");
  check_op_refused(Op::kSlice, {x, ints({0}), ints({1}), ints({0})}, "step is 0");
  check_op_refused(Op::kSlice, {x, ints({0}), ints({1, 1})}, "differ in length");
  check_op_refused({Op::kSplit, AxisAttrs{1}}, {x}, "do not add up", {DType::kFloat32, DType::kFloat32});
  check_op_refused(Op::kConcat, {x, counting({2, 2})}, "cannot be joined");
  check_op_refused(Op::kPad, {x, ints({-2, -1, 0, 0})}, "cannot be padded");
  check_op_refused({Op::kPad, PadAttrs{PadMode::kEdge}}, {floats({}), ints({1, 0})}, "cannot be padded");
  check_op_refused(Op::kGather, {x, ints({2})}, "index 2 is out of range");
  check_op_refused({Op::kGather, GatherAttrs{1, 1}}, {x, ints({0})}, "batch dimensions");
  check_op_refused(Op::kGatherNd, {x, ints({0, 0, 0})}, "do not fit");
  check_op_refused(Op::kGatherElements, {x, filled({1, 4}, 0, DType::kInt32)}, "do not fit");
  check_op_refused(Op::kScatterNd, {x, ints({0, -4}), f32({}, {1})}, "index -4 is out of range");
  check_op_refused(Op::kScatterNd, {x, ints({0}), floats({1, 2})}, "do not fit");
}

}  // namespace
}  // namespace thimble::test
