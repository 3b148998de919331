// Unary, Binary, Compare, Select and Cast.
#include <numbers>
#include "ops/cases.h"

namespace thimble::test {
namespace {

using std::numbers::e;
using std::numbers::egamma;
using std::numbers::ln2;
using std::numbers::pi;

Call unary(UnaryFn function, float alpha = 0, float beta = 0) {
  return {Op::kUnary, UnaryAttrs{function, alpha, beta}};
}
Call binary(BinaryFn function, Clamp clamp = {}) { return {Op::kBinary, BinaryAttrs{function, clamp}}; }

TEST_CASE("unary functions give their known values") {
  struct Known {
    UnaryFn function;
    Numbers x;
    Numbers y;
  };
  const std::vector<Known> table = {
      {UnaryFn::kClamp, {-1, 0.3, 1}, {0.25, 0.3, 0.5}},
      {UnaryFn::kAbs, {-2, 3}, {2, 3}},
      {UnaryFn::kNegate, {-2, 3}, {2, -3}},
      {UnaryFn::kSign, {-2, 0, 3, kNan}, {-1, 0, 1, kNan}},
      {UnaryFn::kSquare, {-3}, {9}},
      {UnaryFn::kFloor, {-1.5, 1.5}, {-2, 1}},
      {UnaryFn::kCeil, {-1.5, 1.5}, {-1, 2}},
      {UnaryFn::kRound, {-2.5, 0.5, 1.5}, {-2, 0, 2}},
      {UnaryFn::kRoundAway, {-2.5, 0.5, 1.4}, {-3, 1, 1}},
      {UnaryFn::kTruncate, {-1.7, 1.7}, {-1, 1}},
      {UnaryFn::kSqrt, {9, -1}, {3, kNan}},
      {UnaryFn::kRsqrt, {4, 0}, {0.5, kInf}},
      {UnaryFn::kReciprocal, {-4}, {-0.25}},
      {UnaryFn::kExp, {1, -kInf}, {e, 0}},
      {UnaryFn::kExpm1, {ln2}, {1}},
      {UnaryFn::kLog, {e, 0}, {1, -kInf}},
      {UnaryFn::kLog1p, {1}, {ln2}},
      {UnaryFn::kSin, {pi / 6}, {0.5}},
      {UnaryFn::kCos, {pi / 3}, {0.5}},
      {UnaryFn::kTan, {pi / 4}, {1}},
      {UnaryFn::kAsin, {0.5}, {pi / 6}},
      {UnaryFn::kAcos, {0.5}, {pi / 3}},
      {UnaryFn::kAtan, {1}, {pi / 4}},
      {UnaryFn::kSinh, {ln2}, {0.75}},
      {UnaryFn::kCosh, {ln2}, {1.25}},
      {UnaryFn::kTanh, {ln2}, {0.6}},
      {UnaryFn::kAsinh, {0.75}, {ln2}},
      {UnaryFn::kAcosh, {1.25}, {ln2}},
      {UnaryFn::kAtanh, {0.6}, {ln2}},
      {UnaryFn::kErf, {1}, {0.8427008}},
      {UnaryFn::kErfc, {1}, {0.1572992}},
      {UnaryFn::kErfinv, {0, -0.8427008, 1, 2}, {0, -1, kInf, kNan}},
      {UnaryFn::kSigmoid, {ln2, -1000}, {2.0 / 3, 0}},
      {UnaryFn::kSoftplus, {0, 1000, -1000}, {ln2, 1000, 0}},
      {UnaryFn::kLeakyRelu, {-4, 4}, {-1, 4}},
      {UnaryFn::kElu, {-ln2, 4}, {-0.125, 4}},
      {UnaryFn::kHardSigmoid, {-4, 1, 4}, {0, 0.75, 1}},
      {UnaryFn::kHardSwish, {-4, 1, 4}, {0, 2.0 / 3, 4}},
      {UnaryFn::kSwish, {ln2}, {ln2 * 2 / 3}},
      {UnaryFn::kGelu, {1}, {0.8413447}},
      {UnaryFn::kGeluTanh, {1}, {(1 + std::tanh(std::sqrt(2 / pi) * 1.044715)) / 2}},
      {UnaryFn::kLgamma, {1, 3, 0.5, -1}, {0, ln2, std::log(pi) / 2, kInf}},
      {UnaryFn::kDigamma, {1, 0.5, -0.5}, {-egamma, -egamma - 2 * ln2, 2 - egamma - 2 * ln2}},
  };
  for (const Known& known : table) {
    INFO("function ", static_cast<int>(known.function));
    check_op(unary(known.function, 0.25, 0.5), {floats(known.x)}, {floats(known.y)}, 1e-6);
  }
}

TEST_CASE("special functions hold double precision") {
  for (const double x : {-40.3, -19.5, 0.001, 7.25, 19.99, 20.0, 1e6}) {
    CHECK(apply_unary({UnaryFn::kLgamma}, x) == doctest::Approx(std::lgamma(x)).epsilon(1e-12));
    const double step = apply_unary({UnaryFn::kDigamma}, x + 1) - apply_unary({UnaryFn::kDigamma}, x);
    CHECK(step == doctest::Approx(1 / x).epsilon(1e-11));
  }
  for (const double x : {1e-9, 0.3, 0.5, 0.99, 1 - 1e-15}) {
    CHECK(std::erfc(apply_unary({UnaryFn::kErfinv}, x)) / (1 - x) == doctest::Approx(1).epsilon(1e-12));
  }
}

TEST_CASE("unary works on integers, bool and quantized values") {
  const Data odd = floats({1, kNan, -kInf});
  check_op(unary(UnaryFn::kIsNan), {odd}, {bools({3}, {0, 1, 0})});
  check_op(unary(UnaryFn::kIsInf), {odd}, {bools({3}, {0, 0, 1})});
  check_op(unary(UnaryFn::kIsFinite), {odd}, {bools({3}, {1, 0, 0})});
  check_op(unary(UnaryFn::kNot), {bools({2}, {0, 1})}, {bools({2}, {1, 0})});
  check_op(unary(UnaryFn::kNot), {ints({0, 5})}, {ints({-1, -6})});
  check_op(unary(UnaryFn::kAbs), {ints({-7, INT32_MIN})}, {ints({7, INT32_MIN})});
  check_op(unary(UnaryFn::kClamp, 0, 6), {ints({-7, 3, 9})}, {ints({0, 3, 6})});
  check_op(unary(UnaryFn::kPopCount), {{DType::kInt8, {2}, {-1, 5}}}, {{DType::kUInt8, {2}, {8, 2}}});
  check_op(unary(UnaryFn::kSquare), {{{DType::kInt8, 0.5, 1}, {3}, {-3, 4, 127}}},
           {{{DType::kUInt8, 0.25, 10}, {3}, {26, 19, 255}}});
}

TEST_CASE("binary functions on real numbers") {
  const std::vector<std::pair<BinaryFn, Numbers>> table = {
      {BinaryFn::kAdd, {9, -5, 1}},          {BinaryFn::kSubtract, {5, -9, 3}},
      {BinaryFn::kMultiply, {14, -14, -2}},  {BinaryFn::kDivide, {3.5, -3.5, -2}},
      {BinaryFn::kMinimum, {2, -7, -1}},     {BinaryFn::kMaximum, {7, 2, 2}},
      {BinaryFn::kPrelu, {7, -14, 2}},       {BinaryFn::kSquaredDifference, {25, 81, 9}},
      {BinaryFn::kFloorDivide, {3, -4, -2}}, {BinaryFn::kRemainder, {1, -1, 0}},
      {BinaryFn::kFloorMod, {1, 1, 0}},      {BinaryFn::kPower, {49, 49, 0.5}}};
  for (const auto& [function, expected] : table) {
    INFO("function ", static_cast<int>(function));
    check_op(binary(function), {floats({7, -7, 2}), floats({2, 2, -1})}, {floats(expected)});
    // The integers' results are those, truncated.
    check_op(binary(function), {ints({7, -7, 2}), ints({2, 2, -1})}, {ints(expected)});
  }
  check_op(binary(BinaryFn::kAtan2), {floats({1, -1}), floats({-1})}, {floats({0.75 * pi, -0.75 * pi})}, 1e-6);
  check_op(binary(BinaryFn::kFloorDivide), {floats({1}), floats({0.1})}, {floats({10})});
}

TEST_CASE("binary broadcasts and clamps") {
  check_op(binary(BinaryFn::kAdd, {1, 11}), {f32({2, 1}, {0, 10}), counting({3})},
           {f32({2, 3}, {1, 1, 2, 10, 11, 11})});
  check_op(binary(BinaryFn::kAdd, {1, 11}), {i32({2, 1}, {0, 10}), ints({0, 2})}, {i32({2, 2}, {1, 2, 10, 11})});
  check_op(binary(BinaryFn::kAdd), {counting({0, 1}), counting({3})}, {counting({0, 3})});
}

TEST_CASE("integer arithmetic wraps and never traps") {
  check_op(binary(BinaryFn::kAdd), {ints({INT32_MAX}), ints({1})}, {ints({INT32_MIN})});
  const auto wide = [](DType type, double value) { return Data(type, {}, {value}); };
  const Data lowest = wide(DType::kInt64, -0x1p63);
  check_op(binary(BinaryFn::kDivide), {lowest, wide(DType::kInt64, -1)}, {lowest});
  check_op(binary(BinaryFn::kDivide), {wide(DType::kUInt64, 0x1p63), wide(DType::kUInt64, 2)},
           {wide(DType::kUInt64, 0x1p62)});
  check_op(binary(BinaryFn::kAnd), {ints({12}), ints({10})}, {ints({8})});
  check_op(binary(BinaryFn::kOr), {bools({2}, {0, 1}), bools({}, {0})}, {bools({2}, {0, 1})});
  check_op(binary(BinaryFn::kXor), {ints({12}), ints({10})}, {ints({6})});
  check_op(binary(BinaryFn::kShiftLeft), {ints({1}), ints({-1, 4, 99})}, {ints({1, 16, INT32_MIN})});
  check_op(binary(BinaryFn::kShiftRight), {ints({-16}), ints({2, 99})}, {ints({-4, -1})});
}

TEST_CASE("8-bit sums and products round once, to even") {
  const Encoding half(DType::kInt8, 0.5, 0);
  const Encoding whole(DType::kInt8, 1, 0);
  const Inputs inputs = {{half, {4}, {5, 3, 5, 127}}, {half, {4}, {1, 2, 2, 127}}};
  check_op(binary(BinaryFn::kMultiply), inputs, {{whole, {4}, {1, 2, 2, 127}}});
  check_op(binary(BinaryFn::kAdd), inputs, {{whole, {4}, {3, 2, 4, 127}}});
  check_op(binary(BinaryFn::kSubtract, {0, 1}), inputs, {{{DType::kUInt8, 1, 7}, {4}, {8, 7, 8, 7}}});
}

TEST_CASE("compare orders numbers and strings") {
  const std::vector<Numbers> table = {{0, 1, 0, 0}, {1, 0, 1, 1}, {1, 0, 0, 0},
                                      {1, 1, 0, 0}, {0, 0, 1, 0}, {0, 1, 1, 0}};
  for (size_t function = 0; function < table.size(); ++function) {
    check_op({Op::kCompare, CompareAttrs{static_cast<CompareFn>(function)}}, {floats({1, 2, 3, kNan}), f32({}, {2})},
             {bools({4}, table[function])});
  }
  check_op({Op::kCompare, CompareAttrs{CompareFn::kLess}}, {texts({4}, {"", "a", "ab", "\xC3"}), texts({}, {"ab"})},
           {bools({4}, {1, 1, 0, 0})});
}

TEST_CASE("select broadcasts any type") {
  check_op(Op::kSelect, {bools({2, 1}, {1, 0}), texts({2}, {"a", "b"}), texts({}, {"c"})},
           {texts({2, 2}, {"a", "b", "c", "c"})});
  check_op(Op::kSelect, {bools({2}, {1, 0}), {{DType::kInt8, 2, 0}, {}, {3}}, {{DType::kInt8, 1, 1}, {}, {3}}},
           {{{DType::kInt8, 1, 0}, {2}, {6, 2}}});
}

TEST_CASE("cast truncates, saturates, wraps and quantizes") {
  check_op(Op::kCast, {floats({-1.9, 1.9, 1e20, kNan})}, {ints({-1, 1, INT32_MAX, 0})});
  check_op(Op::kCast, {ints({257, -1})}, {{DType::kUInt8, {2}, {1, 255}}});
  check_op(Op::kCast, {floats({0, 0.1})}, {bools({2}, {0, 1})});
  check_op(Op::kCast, {floats({2049, 1e5})}, {{DType::kFloat16, {2}, {2048, kInf}}});
  check_op(Op::kCast, {floats({0.25, 0.75, -100})}, {{{DType::kInt8, 0.5, 3}, {3}, {3, 5, -128}}});
  Encoding per_column(DType::kInt8);
  per_column.scales = {1, 10};
  per_column.zero_points = {0, 1};
  per_column.axis = 1;
  check_op(Op::kCast, {counting({2, 2}, per_column)}, {f32({2, 2}, {0, 0, 2, 20})});
}

TEST_CASE("elementwise operators refuse what they cannot do") {
  check_op_refused(unary(UnaryFn::kCount), {floats({1})}, "unknown");
  check_op_refused(unary(UnaryFn::kClamp, 1, 0), {floats({1})}, "out of order");
  check_op_refused(unary(UnaryFn::kAbs), {texts({}, {"a"})}, "type string is not supported");
  check_op_refused(binary(BinaryFn::kAdd), {counting({2}), counting({3})}, "do not broadcast");
  check_op_refused(binary(BinaryFn::kAnd), {floats({1}), floats({1})}, "bitwise");
  check_op_refused(binary(BinaryFn::kFloorMod), {ints({1}), ints({0})}, "division by zero");
  check_op_refused(Op::kCompare, {texts({}, {"a"}), ints({1})}, "string", {DType::kBool});
  check_op_refused(Op::kSelect, {ints({1}), ints({1}), ints({1})}, "must be bool");
  check_op_refused(Op::kCast, {ints({1})}, "string", {DType::kString});
}

}  // namespace
}  // namespace thimble::test
