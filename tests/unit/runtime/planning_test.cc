// Shapes that change, between runs and within one.
#include <doctest/doctest.h>

#include <numeric>

#include "import/common/lists.h"
#include "ops/control.h"
#include "ops/conv.h"
#include "support/runner.h"

namespace thimble::test {
namespace {

Data filled(const Encoding& encoding, const Dims& dims, double value) {
  return {encoding, dims, std::vector(Shape(dims).elements(), value)};
}

Data integer(double value) { return {DType::kInt32, {}, {value}}; }

uint64_t arena_bytes(const Runner& runner) { return runner.session().frames()[0].planned_stages()[0].arena_bytes; }

}  // namespace

TEST_CASE("a resized input gives the new shape, and weights are not packed again") {
  for (const Encoding& encoding : {Encoding(DType::kFloat32), Encoding(DType::kInt8, 1, 0)}) {
    const Module module = make_module({filled(encoding, {1, 5, 5, 1}, 1)}, [&](Builder& builder, const Values& inputs) {
      return Values{
          builder.emit(Op::kConv, ConvAttrs{}, {inputs[0], filled(encoding, {2, 3, 3, 1}, 1).as_constant(builder)})};
    });
    for (const Setup& setup : all_setups()) {
      INFO(setup.name());
      Runner runner(module, setup);
      std::optional<size_t> derived;
      for (const auto& [height, width] : {std::pair(5, 5), {9, 7}, {5, 5}}) {
        const Data output = runner.run({filled(encoding, {1, height, width, 1}, 1)})[0];
        CHECK(output.dims == Dims{1, height - 2, width - 2, 2});
        CHECK(output.values() == std::vector(output.values().size(), 9.0));
        if (!derived) derived = runner.model().derived_count();
        CHECK(runner.model().derived_count() == derived);
      }
      CHECK((derived > 0U) == setup.optimize);
    }
  }
}

TEST_CASE("a shape that is computed from an input's values follows them") {
  const Data x(DType::kFloat32, {6}, {1, 2, 3, 4, 5, 6});
  Runner runner(make_module({x, integer(0)}, [](Builder& builder, const Values& inputs) {
    const Value rows = builder.unsqueeze(builder.add(inputs[1], builder.scalar(1, DType::kInt32)), {0});
    const Value matrix = builder.reshape(inputs[0], builder.concat({rows, builder.ints({-1})}, 0));
    return Values{builder.reduce(ReduceFn::kSum, matrix, builder.ints({1}), false)};
  }));
  CHECK(runner.run({x, integer(1)})[0].values() == std::vector<double>{6, 15});
  CHECK(runner.run({x, integer(2)})[0].values() == std::vector<double>{3, 7, 11});
  CHECK(error_of([&] { runner.run({x, integer(3)}); }).starts_with("Reshape"));
  CHECK(runner.run({x, integer(2)})[0].values() == std::vector<double>{3, 7, 11});
}

TEST_CASE("what follows a shape that depends on data is planned again, even when it is empty") {
  const auto flags = [](const std::vector<double>& values) { return Data(DType::kBool, {4}, values); };
  Runner runner(make_module({flags({0, 0, 0, 0})}, [](Builder& builder, const Values& inputs) {
    const Value places = builder.cast(builder.emit(Op::kNonZero, {}, inputs, DType::kInt64), DType::kFloat32);
    return Values{builder.add(places, places)};
  }));
  CHECK(runner.run({flags({0, 1, 0, 1})})[0].values() == std::vector<double>{2, 6});
  CHECK(runner.run({flags({0, 0, 0, 0})})[0].values().empty());
  CHECK(runner.run({flags({1, 1, 1, 0})})[0].values() == std::vector<double>{0, 2, 4});
  CHECK(runner.run({flags({0, 1, 1, 1})})[0].values() == std::vector<double>{2, 4, 6});
}

TEST_CASE("a loop's values may grow and trade places") {
  const auto recipe = [](Builder& outer, const Values& inputs) {
    Builder condition = outer.subgraph();
    Builder body = outer.subgraph();
    for (Builder* inner : {&condition, &body}) {
      for (const Value input : inputs) inner->input(outer.encoding(input), outer.info(input).dims);
    }
    const Values tested = condition.graph().inputs;
    condition.graph().outputs = {condition.compare(CompareFn::kLess, condition.dim(tested[1], 0), tested[2])};
    const Values old = body.graph().inputs;
    body.graph().outputs = {old[1], body.concat({old[1], old[0]}, 0)};
    return outer.emit_many(Op::kWhile, encode_attrs(WhileAttrs{condition.index(), body.index()}), inputs,
                           {DType::kString, DType::kString});
  };
  using Strings = std::vector<std::string>;
  check_outputs({{{1}, Strings{"a"}}, {{1}, Strings{"b"}}, integer(4)}, recipe,
                {{{3}, Strings{"b", "a", "b"}}, {{5}, Strings{"b", "a", "b", "b", "a"}}});
}

TEST_CASE("a list that grows in a branch of a loop has one buffer") {
  const auto recipe = [](Builder& outer, const Values& inputs) {
    const auto on_list = [](const Builder& parent) {
      Builder inner = parent.subgraph();
      inner.input(DType::kString, Dims{kUnknownDim});
      inner.input(DType::kInt32, Dims{});
      return inner;
    };
    Builder condition = on_list(outer);
    Builder body = on_list(outer);
    Builder branch = on_list(body);
    const Values tested = condition.graph().inputs;
    condition.graph().outputs = {
        condition.compare(CompareFn::kLess, lower::list_length(condition, tested[0]), tested[1])};
    const Values old = body.graph().inputs;
    body.graph().outputs = body.emit_many(Op::kCase, {branch.index()}, {old[1], old[0], old[1]}, {DType::kString});
    const Value length = lower::list_length(branch, branch.graph().inputs[0]);
    branch.graph().outputs = {
        lower::write_list(branch, {ListPart::kSlices, 1}, branch.graph().inputs[0], length, length)};
    const Value list =
        outer.emit(Op::kWhile, WhileAttrs{condition.index(), body.index()}, {lower::bare_list(outer), inputs[0]});
    return Values{lower::read_list(outer, ListPart::kSlices, DType::kInt32, list, Value::kAbsent, Value::kAbsent)[0]};
  };
  Runner runner(make_module({integer(0)}, recipe));
  for (const size_t count : {1000, 3, 1000}) {
    std::vector<double> numbers(count);
    std::iota(numbers.begin(), numbers.end(), 0);
    CHECK(runner.run({integer(static_cast<double>(count))})[0].values() == numbers);
  }
  int long_lists = 0;
  for (const Frame& frame : runner.session().frames()) {
    for (uint32_t index = 0; index < frame.subgraph().tensors.size(); ++index) {
      const Tensor& tensor = frame.tensor(index);
      if (tensor.type == DType::kString && tensor.storage.capacity() >= 500 * sizeof(String)) ++long_lists;
    }
  }
  CHECK(long_lists == 1);
}

TEST_CASE("a run that fails leaves variables as they were") {
  Runner runner(make_module({integer(0)}, [](Builder& builder, const Values& inputs) {
    const VariableAttrs counter = {builder.variable(builder.scalar(0, DType::kInt32))};
    const Value next =
        builder.add(builder.emit(Op::kReadVariable, counter, {}, DType::kInt32), builder.scalar(10, DType::kInt32));
    builder.emit_many(Op::kWriteVariable, encode_attrs(counter), {next}, {});
    return Values{builder.divide(next, inputs[0])};
  }));
  CHECK(runner.run({integer(1)})[0].values()[0] == 10);
  CHECK(error_of([&] { runner.run({integer(0)}); }).ends_with("division by zero"));
  CHECK(runner.run({integer(1)})[0].values()[0] == 20);
}

TEST_CASE("a long sequence of nodes needs memory for two tensors") {
  const Data x = filled(DType::kFloat32, {1024}, 1);
  Runner runner(make_module({x}, [](Builder& builder, const Values& inputs) {
    Value value = inputs[0];
    for (int step = 0; step < 101; ++step) value = builder.unary(UnaryFn::kNegate, builder.reshape(value, Dims{-1}));
    return Values{value};
  }));
  CHECK(runner.run({x})[0].values() == std::vector(1024, -1.0));
  CHECK(arena_bytes(runner) == 2 * 1024 * sizeof(float));
}

}  // namespace thimble::test
