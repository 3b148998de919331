// Transposes move through reshapes whose shapes are worked out from open dimensions, and the answer stays the same.
#include <doctest/doctest.h>

#include <numeric>
#include <random>

#include "ops/movement.h"
#include "support/runner.h"

namespace thimble::test {
namespace {

class Regrouper {
 public:
  explicit Regrouper(int seed) : random_(seed) {}

  int below(size_t count) { return static_cast<int>(random_() % count); }

  Dims order(size_t rank) {
    Dims axes = iota(0, static_cast<int64_t>(rank));
    for (size_t axis = 1; axis < rank; ++axis) std::swap(axes[axis], axes[below(axis + 1)]);
    return axes;
  }

  // Transposes x, and then copies, exchanges, merges or splits its dimensions. `dims` follows.
  Value step(Builder& b, Value x, Dims& dims) {
    const Dims axes = order(dims.size());
    x = b.transpose(x, axes);
    const Dims before = dims;
    const ReshapeAttrs attrs = {.zero_keeps_dim = below(2)};
    Values parts;
    for (int axis = 0; axis < std::ssize(axes); ++axis) {
      dims[axis] = before[axes[axis]];
      parts.push_back(b.dim(x, axis));
    }
    const int at = below(dims.size());
    if (const int change = below(4); change < 2 && at > 0) {
      if (change == 0) {
        std::swap(parts[at], parts[at - 1]);
        std::swap(dims[at], dims[at - 1]);
      } else {
        parts[at - 1] = b.multiply(parts[at - 1], parts[at]);
        dims[at - 1] *= dims[at];
        parts.erase(parts.begin() + at);
        dims.erase(dims.begin() + at);
      }
    } else if (change == 2) {
      const int64_t factor = dims[at] % 2 == 0 ? 2 : 1;
      parts[at] = b.divide(parts[at], b.ints({factor}));
      dims[at] /= factor;
      parts.insert(parts.begin() + at, b.ints({factor}));
      dims.insert(dims.begin() + at, factor);
    }
    if (attrs.zero_keeps_dim != 0 && at > 1) parts[0] = b.ints({0});
    if (below(2) == 0) parts[below(parts.size())] = b.ints({-1});
    return b.emit(Op::kReshape, attrs, {x, b.concat(parts, 0)});
  }

 private:
  std::mt19937 random_;
};

}  // namespace

TEST_CASE("random transposes and reshapes of open dimensions keep their answers") {
  for (int seed = 0; seed < 600; ++seed) {
    INFO("seed ", seed);
    Regrouper regrouper(seed);
    Dims dims(3 + regrouper.below(2));
    Dims known;
    for (int64_t& dim : dims) {
      dim = 1 + regrouper.below(4);
      known.push_back(regrouper.below(2) == 0 ? dim : kUnknownDim);
    }
    std::vector<double> values(static_cast<size_t>(Shape(dims).elements()));
    std::iota(values.begin(), values.end(), 0);
    const std::vector<Data> inputs = {{DType::kFloat32, dims, values}};
    const Module module = make_module(inputs, [&](Builder& builder, const Values& given) {
      builder.assume_dims(given[0], known);
      return Values{regrouper.step(builder, regrouper.step(builder, given[0], dims), dims)};
    });
    const Data plain = Runner(module, all_setups()[0]).run(inputs)[0];
    const Data optimized = Runner(module).run(inputs)[0];
    CHECK(plain.dims == dims);
    CHECK(optimized.dims == dims);
    CHECK(optimized.values() == plain.values());
  }
}

}  // namespace thimble::test
