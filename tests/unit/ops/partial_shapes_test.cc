// What the Builder knows of shapes that are partly open. That it claims nothing false is checked with every case.
#include "graph/known_elements.h"
#include "import/common/arranging.h"
#include "import/common/shapes.h"
#include "import/common/slicing.h"
#include "import/common/volumes.h"
#include "ops/cases.h"
#include "ops/conv.h"
#include "ops/movement.h"

namespace thimble::test {
namespace {

constexpr int64_t kOpen = kUnknownDim;

struct Scene {
  Value input(const Dims& dims) { return b.input(DType::kFloat32, dims); }
  Dims dims(Value value) const { return b.info(value).dims.value_or(Dims{-2}); }
  // shape(x)[axis], as TensorFlow writes it.
  Value dim(Value x, int axis) {
    return lower::strided_slice(b, b.shape(x), b.ints({axis}), b.ints({axis + 1}), b.ints({1}), {.shrink_axis = 1});
  }

  Module module;
  Builder b{module};
};

TEST_CASE_FIXTURE(Scene, "dimensions pass through shape arithmetic") {
  const Value x = input({kOpen, 6, 4});
  const Value doubled = b.multiply(dim(x, 2), lower::index_scalar(b, 2));
  CHECK(dims(b.reshape(x, lower::pack(b, {dim(x, 0), lower::index_scalar(b, 3), doubled}, 0))) == Dims{kOpen, 3, 8});
  CHECK(dims(b.reshape(x, lower::pack(b, {dim(x, 0), lower::index_scalar(b, -1)}, 0))) == Dims{kOpen, 24});
  CHECK(dims(b.reshape(x, Dims{-1, 24})) == Dims{kOpen, 24});
  CHECK(lower::constant_ints(b, b.cast(doubled, DType::kInt64), "it") == Dims{8});
  CHECK(!all_known(known_elements(b.graph(), dim(x, 0))));
}

TEST_CASE_FIXTURE(Scene, "another tensor's open dimension does not cancel") {
  const Value shape = b.concat({b.dim(input({kOpen}), 0), b.ints({-1})}, 0);
  CHECK(dims(b.reshape(input({kOpen, 6}), shape)) == Dims{kOpen, kOpen});
}

TEST_CASE_FIXTURE(Scene, "an open batch leaves the other dimensions known") {
  const Value x = input({kOpen, 8, 6, 4});
  const ConvAttrs halving = {{Padding::kSame, {.stride = 2}, {.stride = 2}}};
  CHECK(dims(b.emit(Op::kConv, halving, {x, input({5, 3, 3, 4})})) == Dims{kOpen, 4, 3, 5});
  CHECK(dims(b.emit(Op::kTransposeConv, halving, {x, input({5, 3, 3, 4})})) == Dims{kOpen, 16, 12, 5});
  CHECK(dims(b.concat({x, x}, -1)) == Dims{kOpen, 8, 6, 8});
  CHECK(dims(b.reduce(ReduceFn::kMean, x, b.ints({1, 2}), false)) == Dims{kOpen, 4});
  CHECK(dims(lower::tile(b, x, b.ints({1, 2, 1, 3}))) == Dims{kOpen, 16, 6, 12});
  CHECK(dims(lower::depth_to_space(b, x, 2)) == Dims{kOpen, 16, 12, 1});
  CHECK(dims(lower::space_to_batch(b, x, b.ints({2, 2}), b.ints({1, 1, 0, 0}))) == Dims{kOpen, 5, 3, 4});
  CHECK(dims(lower::slice_by_size(b, x, b.ints({0, 1, 0, 0}), b.ints({-1, 2, -1, 1}))) == Dims{kOpen, 2, 6, 1});
  CHECK(dims(lower::conv3d(b, input({kOpen, 4, 8, 6, 4}), input({3, 3, 3, 4, 5}), Value::kAbsent, {})) ==
        Dims{kOpen, 2, 6, 4, 5});
}

TEST_CASE_FIXTURE(Scene, "an open dimension may be 1, and so broadcast") {
  CHECK(dims(b.add(input({kOpen, 1, kOpen}), input({3, kOpen, 1}))) == Dims{3, kOpen, kOpen});
  CHECK(!b.has_rank(b.emit(Op::kSqueeze, {}, {input({kOpen, 1})})));
}

TEST_CASE_FIXTURE(Scene, "a long chain of shape arithmetic is followed only so far") {
  Value size = b.shape(input({kOpen, 2}));
  for (int step = 0; step < 200; ++step) size = b.binary(BinaryFn::kMaximum, size, size);
  CHECK(dims(b.broadcast(b.scalar(0), size)).size() == 2);
}

}  // namespace
}  // namespace thimble::test
