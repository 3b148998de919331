// Pool, Resize, CropAndResize and SuppressBoxes, and the lowerings over them.
#include "import/common/images.h"
#include "ops/cases.h"
#include "ops/pool.h"

namespace thimble::test {
namespace {

Data row(const Numbers& values, const Encoding& encoding = DType::kFloat32) {
  return {encoding, {1, 1, std::ssize(values), 1}, values};
}

Call pool_three(PoolFn function, int stride, bool count_padding) {
  return {Op::kPool, PoolAttrs{.function = function,
                               .width = 3,
                               .window = {.x = {.stride = stride, .pad_before = 1, .pad_after = 1}},
                               .round_up = 1,
                               .count_padding = count_padding ? 1 : 0}};
}

TEST_CASE("pooling covers both axes") {
  PoolAttrs attrs = {.height = 2, .width = 2, .window = {Padding::kSame, {.stride = 2}, {.stride = 2}}};
  check_op({Op::kPool, attrs}, {counting({1, 3, 3, 1})}, {f32({1, 2, 2, 1}, {4, 5, 7, 8})});
  attrs.function = PoolFn::kAverage;
  check_op({Op::kPool, attrs}, {counting({1, 3, 3, 1})}, {f32({1, 2, 2, 1}, {2, 3.5, 6.5, 8})});
  const Encoding whole(DType::kUInt8, 1, 0);
  check_op({Op::kPool, attrs}, {counting({1, 3, 3, 1}, whole)}, {{whole, {1, 2, 2, 1}, {2, 4, 6, 8}}});
}

TEST_CASE("an average never counts what hangs over the padding") {
  check_op(pool_three(PoolFn::kAverage, 2, true), {row({1, 2, 3, 4})}, {row({1, 3, 2})}, 1e-6);
  check_op(pool_three(PoolFn::kAverage, 2, false), {row({1, 2, 3, 4})}, {row({1.5, 3, 4})}, 1e-6);
}

TEST_CASE("no window starts in the end padding, and padding never wins") {
  check_op(pool_three(PoolFn::kMax, 3, false), {row({1, 2})}, {row({2})});
  check_op(pool_three(PoolFn::kAverage, 3, false), {row({1, 2})}, {row({1.5})});
  check_op(pool_three(PoolFn::kMax, 3, false), {row({-1, -2})}, {row({-1})});
}

void check_resize(ResizeMode mode, bool align_corners, bool half_pixel, const Data& x, const Data& expected,
                  const Place& place = {}) {
  check_lowering(
      {x, ints({static_cast<double>(expected.dims[1]), static_cast<double>(expected.dims[2])})},
      [=](Builder& b, const Values& in) { return lower::resize(b, in[0], in[1], mode, align_corners, half_pixel); },
      expected, 1e-5, place);
}

TEST_CASE("bilinear resizing follows each convention") {
  check_resize(ResizeMode::kBilinear, false, false, row({0, 10}), row({0, 5, 10, 10}));
  check_resize(ResizeMode::kBilinear, false, true, row({0, 10}), row({0, 2.5, 7.5, 10}));
  check_resize(ResizeMode::kBilinear, true, false, row({0, 10}), row({0, 10.0 / 3, 20.0 / 3, 10}));
  check_resize(ResizeMode::kBilinear, true, false, counting({1, 2, 2, 1}),
               f32({1, 3, 3, 1}, {0, 0.5, 1, 1, 1.5, 2, 2, 2.5, 3}));
  const Encoding tenths(DType::kInt8, 0.1F, 0);
  check_resize(ResizeMode::kBilinear, false, true, row({0, 10}, tenths), row({0, 2, 8, 10}, tenths));
}

TEST_CASE("nearest, area and bicubic resizing") {
  const Data five = counting({1, 1, 5, 1});
  check_resize(ResizeMode::kNearest, false, false, five, row({0, 1, 3}));
  check_resize(ResizeMode::kNearest, false, true, five, row({0, 2, 4}));
  check_resize(ResizeMode::kNearest, true, false, row({0, 1}), row({0, 1, 1}));
  check_op({Op::kResize, ResizeAttrs{.rounding = NearestRounding::kHalfDown, .step_x = 0.5}}, {five, ints({1, 4})},
           {row({0, 0, 1, 1})});
  check_resize(ResizeMode::kArea, false, false, five, row({2 / 2.5, 8 / 2.5}));
  // Halfway between two inputs, the weights are -3/32 and 19/32 or, with half-pixel centres, -1/16 and 9/16.
  check_resize(ResizeMode::kBicubic, false, false, row({0, 32, 0}), row({0, 19, 32, 19, 0, -3}));
  check_resize(ResizeMode::kBicubic, false, true, row({0, 17, 0, 0}), row({9, -1}));
}

TEST_CASE("crops are sampled from their image") {
  const Data images = counting({2, 2, 2, 1});
  const Data boxes = f32({2, 4}, {0, 0, 1, 1, 1, 1.5, 1, -0.5});
  check_op({Op::kCropAndResize, CropAndResizeAttrs{.outside = -1}}, {images, boxes, ints({0, 1}), ints({1, 3})},
           {f32({2, 1, 3, 1}, {1, 1.5, 2, -1, 6.5, -1})});
  check_op({Op::kCropAndResize, CropAndResizeAttrs{ResizeMode::kNearest}}, {images, boxes, ints({0, 1}), ints({1, 1})},
           {f32({2, 1, 1, 1}, {3, 7})});
  check_op_refused(Op::kCropAndResize, {images, boxes, ints({0, 2}), ints({1, 1})}, "index 2 is out of range");
  check_op_refused(Op::kCropAndResize, {images, boxes, ints({0}), ints({1, 1})}, "do not fit");
}

// The first two overlap by a third, and the second has its corners swapped.
Data three_boxes(Dims dims = {3, 4}) { return f32(std::move(dims), {0, 0, 1, 2, 1, 3, 0, 1, 5, 5, 6, 6}); }

TEST_CASE("boxes are suppressed, hard or softly") {
  const Data scores = floats({0.8, 0.9, 0.7});
  const Data limit = i32({}, {9});
  check_op(Op::kSuppressBoxes, {three_boxes(), scores, limit, floats({0.3})},
           {ints({1, 2, 0}), floats({0.9, 0.7, 0}), i32({}, {2})});
  check_op(Op::kSuppressBoxes, {three_boxes(), scores, limit, floats({0.5}), floats({0.7})},
           {ints({1, 0, 0}), floats({0.9, 0.8, 0}), i32({}, {2})});
  check_op(Op::kSuppressBoxes, {three_boxes(), scores, limit, floats({0.3}), floats({0}), floats({0.25})},
           {ints({1, 2, 0}), floats({0.9, 0.7, 0.8 * std::exp(-2.0 / 9)}), i32({}, {3})}, 1e-6);
  const Inputs overlaps = {f32({2, 2}, {1, 0.5, 0.5, 1}), floats({1, 1}), limit, floats({0.5})};
  check_op({Op::kSuppressBoxes, SuppressBoxesAttrs{1, 0}}, overlaps, {ints({0, 1}), floats({1, 1}), i32({}, {2})});
  check_op({Op::kSuppressBoxes, SuppressBoxesAttrs{1, 1}}, overlaps, {ints({0, 0}), floats({1, 0}), i32({}, {1})});
  check_op_refused(Op::kSuppressBoxes, {three_boxes(), floats({1}), limit, floats({0.5})}, "do not fit",
                   {DType::kInt32, DType::kFloat32, DType::kInt32});
}

TEST_CASE("kept boxes are cut to their count or padded to the limit") {
  for (const bool padded : {false, true}) {
    check_lowering(
        {three_boxes(), floats({0.8, 0.9, 0.7}), i32({}, {4})},
        [=](Builder& b, const Values& in) {
          return lower::suppress_boxes(b, {in[0], in[1], in[2], b.scalar(0.3)}, padded).indices;
        },
        padded ? ints({1, 2, 0, 0}) : ints({1, 2}));
  }
}

TEST_CASE("classes are suppressed apart and ranked together") {
  const auto detect = [](Builder& b, const Values& in) {
    const lower::Suppression inputs = {in[0], in[1], in[2], b.scalar(0.3), b.scalar(0.15)};
    const lower::Detections found = lower::suppress_by_class(b, inputs, b.ints({9}), true, false);
    return Values{found.boxes, found.scores, found.classes, found.counts};
  };
  check_recipe({three_boxes({1, 3, 1, 4}), f32({1, 3, 2}, {0.8, 0.6, 0.9, 0.5, 0.2, 0.1}), i32({}, {2})}, detect,
               {f32({1, 4, 4}, {1, 3, 0, 1, 0, 0, 1, 2, 5, 5, 6, 6, 0, 0, 0, 0}), f32({1, 4}, {0.9, 0.6, 0.2, 0}),
                f32({1, 4}, {0, 1, 0, 0}), ints({3})});
}

TEST_CASE("image operators refuse bad sizes") {
  check_op_refused({Op::kPool, PoolAttrs{.width = 0}}, {row({1})}, "must be positive");
  check_op_refused({Op::kPool, PoolAttrs{PoolFn::kCount}}, {row({1})}, "unknown");
  check_op_refused(Op::kResize, {row({1}), ints({1, -1})}, "cannot be resized");
  check_op_refused(Op::kResize, {row({}), ints({1, 1})}, "cannot be resized");
  check_op_refused(Op::kResize, {row({1}), ints({1 << 30, 1 << 30})}, "cannot be resized");
  check_op_refused({Op::kResize, ResizeAttrs{.step_x = NAN}}, {row({1}), ints({1, 1})}, "step");
}

}  // namespace
}  // namespace thimble::test
