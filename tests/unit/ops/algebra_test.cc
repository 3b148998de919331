// The lowerings on matrices and volumes, and the normalizations.
#include <cfloat>
#include "import/common/arithmetic.h"
#include "import/common/matrices.h"
#include "import/common/volumes.h"
#include "ops/cases.h"

namespace thimble::test {
namespace {

Lowering einsum(const char* equation) {
  return [=](Builder& b, const Values& in) { return lower::einsum(b, equation, in); };
}

TEST_CASE("einsum") {
  const Data x = counting({2, 3});
  check_lowering({x, counting({3, 2})}, einsum("ij,jk->ki"), f32({2, 2}, {10, 28, 13, 40}));
  check_lowering({x, x}, einsum("ij, kj"), f32({2, 2}, {5, 14, 14, 50}));
  check_lowering({x, x}, einsum("ij,ij->i"), floats({5, 50}));
  check_lowering({x}, einsum("ji"), f32({3, 2}, {0, 3, 1, 4, 2, 5}));
  check_lowering({x}, einsum("ij->j"), floats({3, 5, 7}));
  check_lowering({counting({3, 3})}, einsum("ii"), f32({}, {12}));
  check_lowering({counting({2, 2, 2})}, einsum("iji->ij"), f32({2, 2}, {0, 2, 5, 7}));
  check_lowering({floats({1, 2}), floats({3, 4})}, einsum("i,j"), f32({2, 2}, {3, 4, 6, 8}));
  check_lowering({counting({2, 1, 2}), counting({3, 2})}, einsum("...i,...i->..."), f32({2, 3}, {1, 3, 5, 3, 13, 23}));
  check_lowering({floats({1, 10}), x, floats({1, 1, 1})}, einsum("i,ij,j->"), f32({}, {123}));
  check_refused({x}, einsum("ijk"), "3 dimensions, not 2");
  check_refused({x}, einsum("ij->k"), "a label of the result is unknown");
  check_refused({x}, einsum("i.j"), "malformed");
}

TEST_CASE("matmul by a constant becomes fully connected") {
  const auto product = [](Builder& b, const Values& in) {
    const Value result = lower::matmul(b, in[0], f32({2, 1}, {1, 10}).as_constant(b), true, false);
    if (!b.is_constant(result)) CHECK(b.graph().producer(result)->op == Op::kFullyConnected);
    return result;
  };
  check_lowering({counting({2, 3})}, product, f32({3, 1}, {30, 41, 52}));
}

TEST_CASE("diagonals are packed and unpacked") {
  const Data x = f32({2, 3}, {1, 2, 3, 4, 5, 6});
  const auto part = [](lower::Diagonals which) {
    return [=](Builder& b, const Values& in) { return lower::matrix_diag_part(b, in[0], which); };
  };
  check_lowering({x}, part({}), floats({1, 5}));
  check_lowering({x}, part({-1, 2, true, false}), f32({4, 2}, {0, 3, 2, 6, 1, 5, 4, 0}));
  check_lowering({x}, part({-1, 2, false, true}), f32({4, 2}, {3, 0, 2, 6, 1, 5, 0, 4}));
  check_lowering(
      {f32({2, 1}, {7, 8})}, [](Builder& b, const Values& in) { return lower::matrix_diag(b, in[0], {1, 1}); },
      f32({2, 2, 2}, {0, 7, 0, 0, 0, 8, 0, 0}));
  const auto set = [](Builder& b, const Values& in) {
    return lower::matrix_set_diag(b, in[0], in[1], {-1, 0, false, true});
  };
  check_lowering({x, f32({2, 2}, {7, 8, 0, 9})}, set, f32({2, 3}, {7, 2, 3, 9, 8, 6}));
  check_refused({x, counting({2, 3})}, set, "cannot be reshaped");
  check_lowering(
      {x, i32({}, {-1}), i32({}, {1})},
      [](Builder& b, const Values& in) { return lower::band_part(b, in[0], in[1], in[2]); },
      f32({2, 3}, {1, 2, 0, 4, 5, 6}));
}

TEST_CASE("normalizations") {
  check_lowering(
      {f32({2, 2}, {3, 4, 0, 0})},
      [](Builder& b, const Values& in) { return lower::l2_normalize(b, in[0], -1, 1e-6F); },
      f32({2, 2}, {0.6, 0.8, 0, 0}), 1e-6);
  check_lowering(
      {floats({1, 2, 3})},
      [](Builder& b, const Values& in) { return lower::local_response_normalize(b, in[0], 1, 1, 2, 1); },
      floats({1.0 / 11, 2.0 / 29, 3.0 / 27}), 1e-6);
  const auto batch_norm = [](Builder& b, const Values& in) {
    return lower::batch_normalize(b, in[0], in[1], in[2], in[3], in[4], 1, 0);
  };
  check_lowering({counting({2, 2}), floats({4, 3}), floats({0, 10}), floats({1, 2}), floats({3, 8})}, batch_norm,
                 f32({2, 2}, {-2, 0, 10, 11}), 1e-5);
}

TEST_CASE("fake quantization makes zero a step") {
  const auto fake = [](Builder& b, const Values& in) { return lower::fake_quantize(b, in[0], in[1], in[2], 2, false); };
  const Data x = floats({-5, -0.5, 0.4, 1.5, 5});
  check_lowering({x, f32({}, {-0.75}), f32({}, {2.25})}, fake, floats({-1, 0, 0, 2, 2}));
  check_lowering({x, f32({}, {0}), f32({}, {0})}, fake, filled({5}, 0));
}

TEST_CASE("sums and segments") {
  check_lowering({ints({1}), ints({2}), ints({4})}, lower::add_n, ints({7}));
  const auto maxima = [](Builder& b, const Values& in) {
    return Values{lower::sorted_segment_reduce(b, ReduceFn::kMax, in[0], in[1]),
                  lower::unsorted_segment_reduce(b, ReduceFn::kMax, in[0], in[1], b.ints({3}))};
  };
  check_recipe({floats({-1, -2, -3}), ints({0, 0, 2})}, maxima, {floats({-1, 0, -3}), floats({-1, -FLT_MAX, -3})});
}

Data planes(const Numbers& values) { return f32({1, std::ssize(values) / 2, 1, 2, 1}, values); }

TEST_CASE("convolution and pooling in three dimensions") {
  const Data filter = f32({2, 1, 2, 1, 1}, {1, 10, 100, 1000});
  const lower::Window3d window = {.padding = Padding::kSame, .z = {.stride = 2}};
  const Data x = planes({1, 2, 3, 4, 5, 6});
  check_lowering(
      {x},
      [&](Builder& b, const Values& in) { return lower::conv3d(b, in[0], filter.as_constant(b), b.scalar(1), window); },
      planes({4322, 403, 66, 7}));
  const auto transposed = [&](Builder& b, const Values& in) {
    return lower::transpose_conv3d(b, in[0], filter.as_constant(b), Value::kAbsent, in[1], window);
  };
  check_lowering({planes({1, 2, 3, 4}), ints({3, 1, 2})}, transposed, planes({1, 12, 100, 1200, 3, 34}));
  check_refused({planes({1, 2}), ints({3, 1, 2})}, transposed, "cannot be reshaped");
  const auto pools = [&](Builder& b, const Values& in) {
    return Values{lower::pool3d(b, in[0], PoolFn::kMax, {2, 1, 2}, window),
                  lower::pool3d(b, in[0], PoolFn::kAverage, {2, 1, 2}, window)};
  };
  check_recipe({x}, pools, {planes({4, 4, 6, 6}), planes({2.5, 3, 5.5, 6})});
}

TEST_CASE("windows become an axis") {
  const auto frames = [](Builder& b, const Values& in) {
    return lower::sliding_windows(b, in[0], 0, 2, Padding::kExplicit, {2, 2, 1, 0}, b.scalar(9));
  };
  check_lowering({counting({5})}, frames, f32({2, 2}, {9, 1, 1, 3}));
}

}  // namespace
}  // namespace thimble::test
