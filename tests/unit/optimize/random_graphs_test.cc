// The optimizer never changes an answer: seeded graphs that rearrange a tensor, which may be empty, give what they give
// unoptimized.
#include <doctest/doctest.h>

#include "backends/random_model.h"
#include "ops/movement.h"

namespace thimble::test {
namespace {

// Adds a random operator. It is told the dims, which the graph itself may not know.
class Steps {
 public:
  Steps(RandomModel& random, Builder& builder) : random_(random), b_(builder) {}

  Value take(Value x, const Dims& dims, Value alike) {
    const auto rank = static_cast<int>(dims.size());
    if (rank == 0) return b_.unsqueeze(x, {0, 1});
    const int axis = random_.between(0, rank - 1);
    const int named = random_.one_in(2) ? axis : axis - rank;
    switch (random_.between(0, 14)) {
      case 0:
        return b_.binary(random_.pick({BinaryFn::kAdd, BinaryFn::kSubtract, BinaryFn::kMaximum}), alike, x);
      case 1:
        return b_.concat({x, alike}, named);
      case 2:
        return b_.slice(x, named, dims[axis] / 2, Builder::kEnd);
      case 3:
        return b_.reduce(ReduceFn::kMean, x, b_.ints({named}), random_.one_in(2));
      case 4:
        return rank < 6 ? b_.unsqueeze(x, {random_.between(-rank - 1, rank)}) : x;
      case 5:
        return dims[axis] == 1 ? b_.squeeze(x, {named}) : b_.emit(Op::kSoftmax, SoftmaxAttrs{named}, {x});
      case 6:
        if (dims[axis] == 0) return x;
        return b_.gather(x, random_.one_in(2) ? b_.ints({-1, 0}) : b_.scalar(0, DType::kInt32), named);
      case 7:
        return pad(x, rank);
      case 8:
        return b_.emit_many(Op::kSplit, encode_attrs(AxisAttrs{named}), {x, b_.ints({0, -1})}, {{}, {}})[1];
      case 9:
        return b_.multiply(x, b_.reduce(ReduceFn::kMax, alike, b_.ints({0}), false));
      case 10:
      case 11:
        return reshape(x, dims);
      default:
        return transpose(x, rank);
    }
  }

 private:
  Value pad(Value x, int rank) {
    Dims amounts(2 * static_cast<size_t>(rank));
    amounts[random_.between(0, 2 * rank - 1)] = 1;
    return b_.emit(Op::kPad, {}, {x, b_.reshape(b_.ints(amounts), Dims{rank, 2})});
  }

  Value transpose(Value x, int rank) {
    Dims order;
    for (int axis = 0; axis < rank; ++axis) order.insert(order.begin() + random_.between(0, axis), axis);
    if (rank > 2 && random_.one_in(2)) {
      std::ranges::sort(order);
      std::rotate(order.begin() + 1, random_.one_in(2) ? order.begin() + 2 : order.end() - 1, order.end());
    }
    return b_.transpose(x, order);
  }

  Value reshape(Value x, const Dims& dims) {
    Dims shape;
    for (const int64_t dim : dims) {
      if (!shape.empty() && random_.one_in(3)) {
        shape.back() *= dim;
      } else {
        shape.push_back(dim);
      }
      if (shape.back() % 2 == 0 && shape.size() < 5 && random_.one_in(3))
        shape.push_back(std::exchange(shape.back(), 2) / 2);
    }
    if (Shape(dims).elements() != 0) shape.front() = -1;
    return shape.size() < 7 ? b_.reshape(x, shape) : x;
  }

  RandomModel& random_;
  Builder& b_;
};

}  // namespace

TEST_CASE("random rearrangements keep their answers") {
  for (uint32_t seed = 0; seed < 1800; ++seed) {
    CAPTURE(seed);
    RandomModel twin(seed, DType::kFloat32);
    Dims shape(twin.between(2, 4));
    for (int64_t& dim : shape) dim = twin.pick({1, 2, 3, 4, 6});
    if (seed >= 1500) shape[twin.between(0, static_cast<int>(shape.size()) - 1)] = 0;
    Values fixed = {twin.input(shape)};
    for (int64_t& dim : shape) dim = twin.one_in(5) ? kUnknownDim : dim;
    Module module;
    Builder builder(module);
    Values open = {builder.input(DType::kFloat32, shape)};
    for (uint32_t step = 0; step < 10; ++step) {
      const Dims dims = twin.dims(fixed.back());
      const auto alike =
          std::ranges::find_if(fixed, [&](Value value) { return twin.dims(value) == dims; }) - fixed.begin();
      for (const auto& [values, target] : {std::pair(&fixed, &twin.builder()), std::pair(&open, &builder)}) {
        RandomModel choices(seed * 16 + step, DType::kFloat32);
        values->push_back(Steps(choices, *target).take(values->back(), dims, (*values)[alike]));
      }
    }
    module.graphs[0].outputs = {open.back(), open[twin.between(0, 10)], builder.shape(open[twin.between(0, 10)])};
    const std::vector<Data> want = Runner(module, all_setups()[0]).run(twin.inputs());
    const std::vector<Data> got = Runner(module).run(twin.inputs());
    for (size_t output = 0; output < want.size(); ++output) {
      REQUIRE(got[output].dims == want[output].dims);
      const auto is_near = [](double a, double b) {
        return a == b || (std::isnan(a) && std::isnan(b)) || std::abs(a - b) <= 1e-5 * std::max(1.0, std::abs(b));
      };
      REQUIRE(std::ranges::equal(got[output].values(), want[output].values(), is_near));
    }
  }
}

}  // namespace thimble::test
