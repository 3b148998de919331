// The lowerings that slice and rearrange.
#include "import/common/slicing.h"
#include "import/common/arranging.h"
#include "import/common/shapes.h"
#include "ops/cases.h"

namespace thimble::test {
namespace {

// The bounds are computed, though their length is known.
void check_strided(const Data& x, const Numbers& begin, const Numbers& end, const Numbers& strides,
                   const lower::SliceMasks& masks, const Data& expected, const Place& place = {}) {
  const auto slice = [&](Builder& b, const Values& in) {
    b.assume_dims(in[1], {std::ssize(begin)});
    return lower::strided_slice(b, in[0], in[1], in[2], in[3], masks);
  };
  check_lowering({x, ints(begin), ints(end), ints(strides)}, slice, expected, 0, place);
}

TEST_CASE("strided slices follow all five masks") {
  const Data x = counting({2, 3});
  check_strided(x, {0, 1}, {1, 3}, {1, 1}, {}, f32({1, 2}, {1, 2}));
  check_strided(x, {0, 0}, {0, 0}, {1, -2}, {.begin = 3, .end = 3}, f32({2, 2}, {2, 0, 5, 3}));
  check_strided(x, {-1}, {0}, {1}, {.shrink_axis = 1}, floats({3, 4, 5}));
  // x[None, ..., 1, None] and x[1, None, ..., 1:].
  check_strided(x, {0, 0, 1, 0}, {0, 0, 2, 0}, {1, 1, 1, 1}, {.ellipsis = 2, .new_axis = 9, .shrink_axis = 4},
                f32({1, 2, 1}, {1, 4}));
  check_strided(x, {1, 0, 0, 1}, {2, 0, 0, 0}, {1, 1, 1, 1}, {.end = 8, .ellipsis = 4, .new_axis = 2, .shrink_axis = 1},
                f32({1, 2}, {4, 5}));
  const auto element = [](Builder& b, const Values& in) {
    return lower::strided_slice(b, in[0], b.ints({2}), b.ints({3}), b.ints({1}), {.shrink_axis = 1});
  };
  check_refused({x}, element, "not of size 1");
}

TEST_CASE("slices by size, and updates of slices") {
  const Data x = counting({2, 3});
  const auto by_size = [](Builder& b, const Values& in) { return lower::slice_by_size(b, in[0], in[1], in[2]); };
  check_lowering({x, ints({1, 1}), {DType::kInt64, {2}, {1, -1}}}, by_size, f32({1, 2}, {4, 5}));
  check_refused({x, ints({1, 1}), ints({1, 3})}, by_size, "cannot be reshaped");
  const auto update = [](Builder& b, const Values& in) { return lower::dynamic_update_slice(b, in[0], in[1], in[2]); };
  check_lowering({x, f32({1, 2}, {8, 9}), ints({-1, 5})}, update, f32({2, 3}, {0, 8, 9, 3, 4, 5}));
  check_lowering({x, filled({1, 3}, 9), ints({1, 0})}, update, f32({2, 3}, {0, 1, 2, 9, 9, 9}));
  const auto every_other = [](Builder& b, const Values& in) {
    return lower::strided_slice_update(b, in[0], b.ints({0, 0}), b.ints({2, 3}), b.ints({1, 2}), {}, in[1]);
  };
  check_lowering({x, floats({8, 9})}, every_other, f32({2, 3}, {8, 1, 9, 8, 4, 9}));
}

TEST_CASE("reversing and rolling") {
  const Data x = counting({2, 3});
  check_lowering(
      {x, ints({-1})}, [](Builder& b, const Values& in) { return lower::reverse(b, in[0], in[1]); },
      f32({2, 3}, {2, 1, 0, 5, 4, 3}));
  check_lowering(
      {x, ints({2, 0, 1})}, [](Builder& b, const Values& in) { return lower::reverse_sequence(b, in[0], in[1], 0, 1); },
      f32({2, 3}, {3, 1, 2, 0, 4, 5}));
  check_lowering(
      {x, ints({4, -1})}, [](Builder& b, const Values& in) { return lower::roll(b, in[0], in[1], b.ints({1, 0})); },
      f32({2, 3}, {5, 3, 4, 2, 0, 1}));
}

TEST_CASE("selecting and scattering") {
  check_lowering(
      {bools({2}, {0, 1}), counting({2, 2}), filled({2, 2}, 9)},
      [](Builder& b, const Values& in) { return lower::select_leading(b, in[0], in[1], in[2]); },
      f32({2, 2}, {9, 9, 2, 3}));
  const auto one_hot = [](int axis) {
    return
        [=](Builder& b, const Values& in) { return lower::one_hot(b, in[0], in[1], b.scalar(5), b.scalar(1), axis); };
  };
  check_lowering({ints({2, -1}), i32({}, {3})}, one_hot(-1), f32({2, 3}, {1, 1, 5, 1, 1, 1}));
  check_lowering({ints({2, -1}), i32({}, {3})}, one_hot(0), f32({3, 2}, {1, 1, 1, 1, 5, 1}));
  check_lowering(
      {i32({2, 1}, {1, 1}), floats({2, 3}), ints({3})},
      [](Builder& b, const Values& in) { return lower::scatter_nd(b, in[0], in[1], in[2]); }, floats({0, 5, 0}));
  const auto dense = [](Builder& b, const Values& in) { return lower::sparse_to_dense(b, in[0], in[1], in[2], in[3]); };
  check_lowering({ints({0, 2}), ints({3}), f32({}, {7}), f32({}, {1})}, dense, floats({7, 1, 7}));
  check_lowering({i32({1, 2}, {1, 0}), ints({2, 1}), texts({1}, {"a"}), texts({}, {"-"})}, dense,
                 texts({2, 1}, {"-", "a"}));
}

TEST_CASE("packing, unpacking and tiling") {
  const std::vector<Data> parts = {floats({0, 2}), floats({1, 3})};
  check_lowering(parts, [](Builder& b, const Values& in) { return lower::pack(b, in, -1); }, counting({2, 2}));
  check_recipe({counting({2, 2})}, [](Builder& b, const Values& in) { return lower::unpack(b, in[0], 2, 1); }, parts);
  const auto tile = [](Builder& b, const Values& in) { return lower::tile(b, in[0], in[1]); };
  check_lowering({counting({1, 2}), ints({2, 2})}, tile, f32({2, 4}, {0, 1, 0, 1, 0, 1, 0, 1}));
  check_lowering({counting({2, 2}), ints({0, 1})}, tile, counting({0, 2}));
}

TEST_CASE("space trades places with depth and with the batch") {
  const Data deep = counting({1, 1, 2, 4});
  const Data wide = f32({1, 2, 4, 1}, {0, 1, 4, 5, 2, 3, 6, 7});
  const auto to_space = [](Builder& b, const Values& in) { return lower::depth_to_space(b, in[0], 2); };
  check_lowering({deep}, to_space, wide);
  check_refused({counting({1, 1, 1, 6})}, to_space, "cannot be reshaped");
  check_lowering({wide}, [](Builder& b, const Values& in) { return lower::space_to_depth(b, in[0], 2); }, deep);

  const Data image = f32({1, 2, 3, 1}, {1, 2, 3, 4, 5, 6});
  const Data margins = i32({2, 2}, {0, 0, 1, 0});
  const Data batch = f32({4, 1, 2, 1}, {0, 2, 1, 3, 0, 5, 4, 6});
  check_lowering(
      {image, margins},
      [](Builder& b, const Values& in) { return lower::space_to_batch(b, in[0], b.ints({2, 2}), in[1]); }, batch);
  check_lowering(
      {batch, margins},
      [](Builder& b, const Values& in) { return lower::batch_to_space(b, in[0], b.ints({2, 2}), in[1]); }, image);
}

TEST_CASE("arithmetic on shapes") {
  const auto broadcast = [](Builder& b, const Values& in) { return lower::broadcast_args(b, in[0], in[1]); };
  check_lowering({ints({3, 1}), ints({2, 1, 0})}, broadcast, ints({2, 3, 0}));
  check_refused({ints({3}), ints({2})}, broadcast, "out of range");
  const auto facts = [](Builder& b, const Values& in) {
    const Value squeezed = b.emit(Op::kSqueeze, {}, {in[0]});
    return Values{lower::rank_of(b, squeezed), lower::element_count(b, squeezed), lower::dims_of(b, squeezed, -1),
                  lower::zeros_like(b, squeezed)};
  };
  check_recipe({counting({2, 1, 3})}, facts, {i32({}, {2}), i32({}, {6}), ints({3}), filled({2, 3}, 0)});
}

}  // namespace
}  // namespace thimble::test
