// Conv, TransposeConv, FullyConnected and MatMul.
#include "ops/conv.h"
#include "ops/cases.h"
#include "ops/matmul.h"

namespace thimble::test {
namespace {

Call along_x(Op op, WindowAxis axis, Padding padding = Padding::kExplicit) {
  return {op, ConvAttrs{{.padding = padding, .x = axis}}};
}

Data row(const Numbers& values) { return f32({1, 1, std::ssize(values), 1}, values); }

TEST_CASE("conv slides its window") {
  check_op({Op::kConv, ConvAttrs{}}, {counting({1, 3, 3, 1}), f32({1, 2, 2, 1}, {1, 2, 3, 4}), floats({100})},
           {f32({1, 2, 2, 1}, {127, 137, 157, 167})});
  const Inputs inputs = {row({1, 2, 3, 4, 5}), row({1, 10})};
  check_op(along_x(Op::kConv, {.stride = 2}, Padding::kSame), inputs, {row({21, 43, 5})});
  check_op(along_x(Op::kConv, {.stride = 2}, Padding::kSameLower), inputs, {row({10, 32, 54})});
  check_op(along_x(Op::kConv, {.dilation = 3, .pad_before = 1}), inputs, {row({30, 41, 52})});
  check_op({Op::kConv, ConvAttrs{.clamp = {30, 50}}}, inputs, {row({30, 32, 43, 50})});
}

TEST_CASE("conv keeps groups apart") {
  check_op({Op::kConv, ConvAttrs{.groups = 2}}, {f32({1, 1, 1, 4}, {1, 2, 3, 4}), filled({4, 1, 1, 2}, 1)},
           {f32({1, 1, 1, 4}, {3, 3, 7, 7})});
  check_op({Op::kConv, ConvAttrs{.groups = 2}}, {counting({1, 1, 2, 2}), f32({2, 1, 2, 1}, {1, 10, 100, 1000})},
           {f32({1, 1, 1, 2}, {20, 3100})});
}

TEST_CASE("transposed conv spreads each input") {
  const Data x = row({1, 2});
  const Data filter = row({1, 10, 100});
  check_op(along_x(Op::kTransposeConv, {.stride = 2}), {x, filter}, {row({1, 10, 102, 20, 200})});
  check_op(along_x(Op::kTransposeConv, {.stride = 2}, Padding::kSame), {x, filter}, {row({1, 10, 102, 20})});
  check_op(along_x(Op::kTransposeConv, {.stride = 2}, Padding::kSame), {x, filter, floats({0.5}), ints({1, 3})},
           {row({10.5, 102.5, 20.5})});
  check_op(along_x(Op::kTransposeConv, {.dilation = 2, .pad_before = 1, .pad_after = -1}), {x, filter},
           {row({2, 10, 20, 100, 200, 0})});
}

TEST_CASE("fully connected takes any leading axes and mixed types") {
  check_op(Op::kFullyConnected, {counting({2, 1, 2}), f32({3, 2}, {1, 0, 0, 1, 1, 1}), floats({0, 10, 20})},
           {f32({2, 1, 3}, {0, 11, 21, 2, 13, 25})});
  check_op(Op::kFullyConnected, {floats({1, 2}), {{DType::kInt8, 0.5, 0}, {1, 2}, {4, 6}}}, {floats({8})});
  check_op(Op::kFullyConnected, {counting({1, 0}), counting({2, 0}), floats({1, 2})}, {f32({1, 2}, {1, 2})});
}

TEST_CASE("an 8-bit sum is rounded once, whichever operator makes it") {
  // Five quarters are 1; rounding after each of two halvings would give 2.
  const Encoding half(DType::kInt8, 0.5, 0);
  const Encoding whole(DType::kInt8, 1, 0);
  const Numbers sums = {5, 2, 6, 10, -5, -6};
  const Numbers rounded = {1, 0, 2, 2, -1, -2};
  const Inputs image = {{half, {1, 1, 6, 1}, sums}, {half, {1, 1, 1, 1}, {1}}};
  const Inputs matrix = {{half, {6, 1}, sums}, {half, {1, 1}, {1}}};
  check_op(Op::kConv, image, {{whole, {1, 1, 6, 1}, rounded}});
  check_op(Op::kTransposeConv, image, {{whole, {1, 1, 6, 1}, rounded}});
  check_op(Op::kFullyConnected, matrix, {{whole, {6, 1}, rounded}});
  check_op(Op::kMatMul, matrix, {{whole, {6, 1}, rounded}});
  check_op({Op::kBinary, BinaryAttrs{BinaryFn::kMultiply}}, matrix, {{whole, {6, 1}, rounded}});
  const Inputs quarters = {{whole, {3, 4}, {1, 1, 1, 2, 0, 0, 0, 2, 1, 2, 3, 0}}, ints({1})};
  check_op({Op::kReduce, ReduceAttrs{ReduceFn::kMean}}, quarters, {{whole, {3}, {1, 0, 2}}});
}

TEST_CASE("each output channel has its own scale") {
  Encoding filter(DType::kInt8);
  Numbers expected;
  for (int channel = 1; channel <= 17; ++channel) {
    filter.scales.push_back(static_cast<float>(channel));
    filter.zero_points.push_back(0);
    expected.push_back(4 * channel);
  }
  const Encoding whole(DType::kInt8, 1, 0);
  check_op(Op::kConv, {filled({1, 1, 1, 1}, 4, whole), filled({17, 1, 1, 1}, 1, filter)},
           {{whole, {1, 1, 1, 17}, expected}});
}

TEST_CASE("8-bit padding is the zero point, and the bias joins the sum") {
  const Inputs inputs = {{{DType::kUInt8, 1, 100}, {1, 1, 2, 1}, {101, 102}},
                         {{DType::kUInt8, 1, 128}, {1, 1, 2, 1}, {129, 138}},
                         {{DType::kInt32, 1, 0}, {1}, {3}}};
  check_op(along_x(Op::kConv, {}, Padding::kSame), inputs, {{{DType::kUInt8, 2, 50}, {1, 1, 2, 1}, {62, 52}}});
}

TEST_CASE("integer products never saturate") {
  const Data x = filled({1, 64}, 255, DType::kUInt8);
  check_op(Op::kFullyConnected, {x, filled({1, 64}, 127, DType::kInt8)}, {i32({1, 1}, {2072640})});
  check_op(Op::kMatMul, {x, filled({64, 1}, -128, DType::kInt8)}, {i32({1, 1}, {-2088960})});
  check_op(Op::kMatMul, {i32({1, 2}, {INT32_MAX, 1}), i32({2, 1}, {1, 1})}, {i32({1, 1}, {INT32_MIN})});
}

TEST_CASE("matmul transposes and broadcasts") {
  const Data a = counting({2, 3});
  check_op(Op::kMatMul, {a, counting({3, 2})}, {f32({2, 2}, {10, 13, 28, 40})});
  check_op({Op::kMatMul, MatMulAttrs{.transpose_b = 1}}, {a, a}, {f32({2, 2}, {5, 14, 14, 50})});
  check_op({Op::kMatMul, MatMulAttrs{.transpose_a = 1}}, {a, f32({2, 1}, {1, 10})}, {f32({3, 1}, {30, 41, 52})});
  check_op(Op::kMatMul, {counting({2, 1, 1, 2}), counting({3, 2, 1})}, {f32({2, 3, 1, 1}, {1, 3, 5, 3, 13, 23})});
  check_op(Op::kMatMul, {counting({70, 1}), f32({1, 1}, {1})}, {counting({70, 1})});
}

TEST_CASE("products refuse shapes and windows that do not fit") {
  const Inputs inputs = {row({1, 2}), row({1})};
  check_op_refused(along_x(Op::kConv, {.stride = 0}), inputs, "must be positive");
  check_op_refused(along_x(Op::kConv, {.pad_before = -1}), inputs, "out of range");
  check_op_refused(along_x(Op::kConv, {.pad_after = INT32_MAX}), inputs, "out of range");
  check_op_refused(along_x(Op::kConv, {}, Padding::kCount), inputs, "unknown");
  check_op_refused({Op::kConv, ConvAttrs{.groups = 0}}, inputs, "in 0 groups");
  check_op_refused(Op::kConv, {row({1}), row({1, 2, 3})}, "does not fit an input of 1");
  check_op_refused(Op::kConv, {floats({1}), row({1})}, "must have 4 dimensions");
  check_op_refused(Op::kConv, {row({1}), row({1}), floats({1, 2})}, "bias");
  check_op_refused(Op::kTransposeConv, {row({1}), row({1}), floats({0}), ints({1, 9})}, "cannot give");
  check_op_refused(Op::kFullyConnected, {counting({2}), counting({1, 3})}, "does not fit");
  check_op_refused(Op::kMatMul, {counting({2, 3}), counting({2, 3})}, "cannot be multiplied");
}

}  // namespace
}  // namespace thimble::test
