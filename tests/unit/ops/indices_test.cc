// Indices that come from data are checked.
#include <doctest/doctest.h>

#include "import/common/lists.h"
#include "ops/indexing.h"
#include "ops/movement.h"
#include "ops/resize.h"
#include "support/runner.h"

namespace thimble::test {
namespace {

constexpr double kLowest = -0x1p63;

// From `x`, which is [1, 2, 3], and a vector of one index.
using Use = std::function<Value(Builder& b, Value x, Value index)>;

std::vector<Data> inputs_with(double index) {
  return {{DType::kFloat32, {3}, {1, 2, 3}}, {DType::kInt64, {1}, {index}}};
}

Module module_of(const Use& use) {
  return make_module(inputs_with(0),
                     [&](Builder& b, const Values& inputs) { return Values{use(b, inputs[0], inputs[1])}; });
}

Value column(Builder& b, Value vector) { return b.unsqueeze(vector, {1}); }

Value crop(Builder& b, Value x, Value index) {
  const Value box = Data(DType::kFloat32, {1, 4}, {0, 0, 1, 1}).as_constant(b);
  return b.emit(Op::kCropAndResize, CropAndResizeAttrs{}, {b.reshape(x, Dims{3, 1, 1, 1}), box, index, b.ints({1, 1})});
}

Value list_item(Builder& b, Value x, Value index) {
  const Value list = lower::write_list(b, {ListPart::kSlices, 1}, lower::bare_list(b), x, Value::kAbsent);
  return lower::read_list(b, ListPart::kSlices, DType::kFloat32, list, index, Value::kAbsent)[0];
}

}  // namespace

TEST_CASE("an index that is out of range fails the run, and the next run is unharmed") {
  const std::pair<const char*, Use> uses[] = {
      {"Gather", [](Builder& b, Value x, Value index) { return b.gather(x, index); }},
      {"GatherNd", [](Builder& b, Value x, Value index) { return b.emit(Op::kGatherNd, {}, {x, column(b, index)}); }},
      {"GatherElements", [](Builder& b, Value x, Value index) { return b.emit(Op::kGatherElements, {}, {x, index}); }},
      {"ScatterNd",
       [](Builder& b, Value x, Value index) { return b.emit(Op::kScatterNd, {}, {x, column(b, index), b.scalar(3)}); }},
      {"CropAndResize", crop},
      {"ListRead", list_item},
  };
  for (const auto& [name, use] : uses) {
    for (const Setup& setup : all_setups()) {
      const std::string what = name + (" on " + setup.name());
      INFO(what);
      Runner runner(module_of(use), setup);
      for (const double index : {3.0, -4.0, 0x1p31, 0x1p32, 0x1p32 + 1, -0x1p32, 0x1p62, kLowest}) {
        CAPTURE(index);
        CHECK(error_of([&] { runner.run(inputs_with(index)); }).find("out of range") != std::string::npos);
      }
      CHECK(runner.run(inputs_with(2))[0].values().back() == 3);
    }
  }
}

TEST_CASE("the bounds of a slice are clamped, however far out they are") {
  Runner from(
      module_of([](Builder& b, Value x, Value index) { return b.emit(Op::kSlice, {}, {x, index, b.ints({3})}); }));
  Runner by(module_of(
      [](Builder& b, Value x, Value step) { return b.emit(Op::kSlice, {}, {x, b.ints({1}), b.ints({3}), step}); }));
  for (const double far : {4.0, 0x1p32, 0x1p63}) {
    CHECK(from.run(inputs_with(far))[0].values().empty());
    CHECK(from.run(inputs_with(-far))[0].values() == std::vector<double>{1, 2, 3});
    CHECK(by.run(inputs_with(far))[0].values() == std::vector<double>{2});
    CHECK(by.run(inputs_with(-far))[0].values().empty());
  }
  CHECK(error_of([&] { by.run(inputs_with(0)); }).ends_with("step is 0"));
}

TEST_CASE("a size that comes from data is refused if it is negative or past the limits") {
  const Use uses[] = {
      [](Builder& b, Value x, Value size) { return b.reshape(x, size); },
      [](Builder& b, Value x, Value size) { return b.broadcast(b.slice(x, 0, 0, 1), size); },
      [](Builder& b, Value x, Value size) { return b.emit(Op::kPad, {}, {x, column(b, b.concat({size, size}, 0))}); },
      [](Builder& b, Value x, Value k) { return b.emit_many(Op::kTopK, {}, {x, k}, {{}, DType::kInt32})[0]; },
      [](Builder& b, Value x, Value count) { return b.emit(Op::kSegmentReduce, {}, {x, b.ints({0, 0, 0}), count}); },
  };
  for (const Use& use : uses) {
    Runner runner(module_of(use));
    for (const double size : {-5.0, 0x1p31, 0x1p32 + 3, 0x1p63, kLowest}) {
      INFO("use ", &use - uses, " with ", size);
      CHECK(!error_of([&] { runner.run(inputs_with(size)); }).empty());
    }
    CHECK(!runner.run(inputs_with(3))[0].values().empty());
  }
}

TEST_CASE("a segment past the last is refused") {
  Runner runner(module_of([](Builder& b, Value x, Value id) {
    return b.emit(Op::kSegmentReduce, {}, {b.slice(x, 0, 0, 1), id, b.ints({2})});
  }));
  for (const double id : {2.0, 0x1p32}) CHECK(!error_of([&] { runner.run(inputs_with(id)); }).empty());
  CHECK(runner.run(inputs_with(1))[0].values() == std::vector<double>{0, 1});
}

}  // namespace thimble::test
