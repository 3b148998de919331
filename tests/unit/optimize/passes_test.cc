// Each pass leaves the expected operators, and the answer of the graph that it was given.
#include <doctest/doctest.h>

#include "ops/conv.h"
#include "ops/resize.h"
#include "optimize/optimize.h"
#include "support/runner.h"

namespace thimble::test {
namespace {

Data wavy(const Dims& dims) {
  std::vector<double> values(Shape(dims).elements());
  for (size_t index = 0; index < values.size(); ++index)
    values[index] = 2 * std::sin(static_cast<double>(index * index + 1));
  return {DType::kFloat32, dims, values};
}

Value conv(Builder& builder, Value x) {
  return builder.emit(Op::kConv, ConvAttrs{}, {x, wavy({4, 2, 2, 4}).as_constant(builder)});
}

void check_optimized(const std::string& operators, const Recipe& recipe) {
  const std::vector<Data> inputs = {wavy({1, 4, 4, 4})};
  Module module = make_module(inputs, recipe);
  check_outputs(inputs, recipe, Runner(module, all_setups()[0]).run(inputs), 1e-4);
  optimize(module);
  std::string found;
  for (const GraphNode& node : module.graphs[0].nodes)
    found += (found.empty() ? "" : " ") + std::string(traits(node.op).name);
  CHECK(found == operators);
}

}  // namespace

TEST_CASE("padding, batch norm and ReLU fold into a convolution") {
  check_optimized("Conv", [](Builder& builder, const Values& inputs) {
    const Value amounts = builder.reshape(builder.ints({0, 0, 1, 0, 2, 1, 0, 0}), Dims{4, 2});
    const Value sums = conv(builder, builder.emit(Op::kPad, {}, {inputs[0], amounts}));
    const Value scaled = builder.multiply(wavy({4}).as_constant(builder), builder.add(sums, builder.scalar(0.5)));
    return Values{builder.clamp(
        builder.clamp(builder.subtract(scaled, wavy({1, 1, 4}).as_constant(builder)), 0, INFINITY), -1, 6)};
  });
}

TEST_CASE("nothing folds into a convolution whose own result is needed, or across a clamp or another axis") {
  check_optimized("Conv Unary", [](Builder& builder, const Values& inputs) {
    const Value sums = conv(builder, inputs[0]);
    return Values{sums, builder.clamp(sums, 0, 6)};
  });
  check_optimized("Conv Binary", [](Builder& builder, const Values& inputs) {
    return Values{builder.multiply(builder.clamp(conv(builder, inputs[0]), 0, 6), builder.scalar(-2))};
  });
  check_optimized("Conv Binary", [](Builder& builder, const Values& inputs) {
    return Values{builder.add(conv(builder, inputs[0]), wavy({4, 1, 1, 1}).as_constant(builder))};
  });
}

TEST_CASE("a channels-first model keeps only its outer transposes") {
  check_optimized("Transpose Conv Conv Binary Transpose", [](Builder& builder, const Values& inputs) {
    const auto layer = [&](Value x) {
      return builder.transpose(conv(builder, builder.transpose(x, {0, 2, 3, 1})), {0, 3, 1, 2});
    };
    const Value hidden = builder.clamp(builder.add(layer(inputs[0]), wavy({4, 1, 1}).as_constant(builder)), 0, 1);
    const Value last = layer(hidden);
    return Values{builder.multiply(last, last)};
  });
}

TEST_CASE("a bias and a ReLU reach a convolution through a squeeze") {
  check_optimized("Slice Conv Squeeze", [](Builder& builder, const Values& inputs) {
    const Value line = builder.squeeze(conv(builder, builder.slice(inputs[0], 1, 0, 2)), {1});
    return Values{builder.clamp(builder.add(wavy({1, 1, 4}).as_constant(builder), line), 0, 6)};
  });
}

TEST_CASE("a pooled branch is mixed before it is stretched, on either side of a concatenation") {
  for (const bool is_first : {true, false}) {
    check_optimized("Reduce Conv Conv Conv Shape Resize Reshape Binary", [=](Builder& builder, const Values& inputs) {
      const auto mix = [&](Value x, int64_t from, int64_t to) {
        return builder.emit(Op::kConv, ConvAttrs{.clamp = {0, 6}},
                            {x, wavy({to, 1, 1, from}).as_constant(builder), wavy({to}).as_constant(builder)});
      };
      const Value pooled = mix(builder.reduce(ReduceFn::kMean, inputs[0], builder.ints({1}), true), 4, 3);
      const Value stretched =
          builder.emit(Op::kResize, ResizeAttrs{ResizeMode::kBilinear}, {pooled, builder.ints({4, 4})});
      return Values{
          mix(builder.concat(is_first ? Values{stretched, inputs[0]} : Values{inputs[0], stretched}, 3), 7, 5)};
    });
  }
}

TEST_CASE("swish and hard swish are found, and their look-alikes are left") {
  const auto ramp = [](Builder& builder, Value x) { return builder.clamp(builder.add(x, builder.scalar(3)), 0, 6); };
  check_optimized("Unary Unary Unary", [&](Builder& builder, const Values& inputs) {
    const Value x = inputs[0];
    return Values{builder.multiply(builder.unary(UnaryFn::kSigmoid, x), x),
                  builder.divide(builder.multiply(x, ramp(builder, x)), builder.scalar(6)),
                  builder.multiply(x, builder.multiply(ramp(builder, x), builder.scalar(1.0 / 6)))};
  });
  check_optimized("Binary Binary Binary", [&](Builder& builder, const Values& inputs) {
    return Values{builder.divide(builder.multiply(inputs[0], ramp(builder, inputs[0])), builder.scalar(5))};
  });
}

}  // namespace thimble::test
