// Each pass leaves the expected operators, and the answer of the graph that it was given.
#include <doctest/doctest.h>

#include "import/common/expression.h"
#include "ops/conv.h"
#include "ops/matmul.h"
#include "ops/movement.h"
#include "ops/normalize.h"
#include "ops/pool.h"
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

Value channels_first_conv(Builder& builder, Value x) {
  return builder.transpose(conv(builder, builder.transpose(x, {0, 2, 3, 1})), {0, 3, 1, 2});
}

// `known` is what the optimizer is told of the input's shape.
void check_optimized(const std::string& operators, const Recipe& given, const Dims& known = {-1, -1, -1, -1}) {
  const std::vector<Data> inputs = {wavy({1, 4, 4, 4})};
  const Recipe recipe = [&](Builder& builder, const Values& values) {
    builder.assume_dims(values[0], known);
    return given(builder, values);
  };
  Module module = make_module(inputs, recipe);
  check_outputs(inputs, recipe, Runner(module, all_setups()[0]).run(inputs), 1e-4);
  optimize(module);
  std::string found;
  for (const GraphNode& node : module.graphs[0].nodes)
    found += (found.empty() ? "" : " ") + std::string(traits(node.op).name);
  CHECK(found == operators);
}

using lower::Expr;

void check_formula(const std::string& operators, const std::function<Value(Builder&, Expr)>& formula) {
  const Recipe recipe = [&](Builder& builder, const Values& inputs) {
    return Values{formula(builder, {builder, inputs[0]})};
  };
  check_optimized(operators, recipe, {-1, 4, 4, 4});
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
    const auto layer = [&](Value x) { return channels_first_conv(builder, x); };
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

TEST_CASE("channels stay last through slices, joins, shuffles and reductions") {
  check_formula(
      "Transpose Conv Slice Slice Concat Reshape Transpose Reshape Conv Reduce", [](Builder& builder, Expr x) {
        const Value first = channels_first_conv(builder, x);
        const Value joined = builder.concat({builder.slice(first, 1, 2, 4), builder.slice(first, 1, 0, 2)}, 1);
        const Value shuffled = builder.transpose(builder.reshape(joined, Dims{-1, 2, 2, 3, 3}), {0, 2, 1, 3, 4});
        return x.with(channels_first_conv(builder, builder.reshape(shuffled, Dims{-1, 4, 3, 3})))
            .reduce(ReduceFn::kMean, {2, 3});
      });
}

TEST_CASE("channels stay last through a shuffle of open dimensions") {
  const std::string shuffle = "Shape Gather Gather Gather Gather Concat Gather Reshape Concat Gather Transpose Reshape";
  check_optimized("Transpose Conv " + shuffle + " Conv Transpose", [](Builder& builder, const Values& inputs) {
    const Value x = channels_first_conv(builder, inputs[0]);
    const auto regroup = [&](Value value, const Dims& channels) {
      return builder.reshape(
          value, builder.concat({builder.dim(x, 0), builder.ints(channels), builder.dim(x, 2), builder.dim(x, 3)}, 0));
    };
    return Values{channels_first_conv(builder, regroup(builder.transpose(regroup(x, {2, 2}), {0, 2, 1, 3, 4}), {4}))};
  });
}

TEST_CASE("an image of open size becomes a sequence without moving") {
  check_optimized("Transpose Conv Shape Gather Concat Reshape", [](Builder& builder, const Values& inputs) {
    const Value x = channels_first_conv(builder, inputs[0]);
    const Value flat = builder.emit(Op::kReshape, ReshapeAttrs{.zero_keeps_dim = 1}, {x, builder.ints({0, 0, -1})});
    return Values{builder.transpose(flat, {0, 2, 1})};
  });
}

TEST_CASE("an instance norm of an image's groups is a group norm") {
  check_optimized("Transpose Conv Normalize Conv Transpose", [](Builder& builder, const Values& inputs) {
    const Value x = channels_first_conv(builder, inputs[0]);
    const Value groups = builder.emit(Op::kReshape, ReshapeAttrs{.zero_keeps_dim = 1}, {x, builder.ints({0, 2, -1})});
    const Value norm =
        builder.emit(Op::kNormalize, NormalizeAttrs{.groups = 2}, {builder.transpose(groups, {0, 2, 1})});
    return Values{channels_first_conv(builder, builder.reshape(builder.transpose(norm, {0, 2, 1}), builder.shape(x)))};
  });
}

TEST_CASE("slices and pads that do nothing are dropped") {
  check_formula("Slice Squeeze", [](Builder& builder, Expr x) {
    const Value padded = builder.emit(Op::kPad, {}, {x, builder.ints(Dims(8))});
    const Value whole = builder.slice(builder.slice(padded, 0, 0, Builder::kEnd), 1, 0, 4);
    return x.with(builder.slice(whole, 2, 0, 1)).at(0, 2);
  });
}

TEST_CASE("a batch norm that follows no convolution takes one pass") {
  check_formula("Concat Conv", [](Builder& builder, Expr x) {
    const Value numbers = wavy({16}).as_constant(builder);
    return (x.with(builder.concat({x, x, x, x}, 3)) * numbers + numbers).clamp(0, 6);
  });
}

TEST_CASE("matrices that are flattened only to be transposed are not flattened") {
  check_optimized("Transpose", [](Builder& builder, const Values& inputs) {
    const auto dim = [&](int axis) { return builder.dim(inputs[0], axis); };
    const Value flat = builder.reshape(inputs[0], builder.concat({builder.ints({-1}), dim(2), dim(3)}, 0));
    return Values{
        builder.reshape(builder.transpose(flat, {0, 2, 1}), builder.concat({dim(0), dim(1), dim(3), dim(2)}, 0))};
  });
}

TEST_CASE("what is asked for twice is computed once") {
  check_optimized("Binary Binary", [](Builder& builder, const Values& inputs) {
    const Expr x(builder, inputs[0]);
    return Values{x + 1, x + 1, x + 2};
  });
}

TEST_CASE("GELU is found however it is spelled, and its look-alikes are left") {
  using enum UnaryFn;
  const auto gate = [](Expr x) { return (x / std::sqrt(2)).apply(kErf) + 1; };
  check_formula("Unary", [&](Builder&, Expr x) { return x * gate(x) * 0.5; });
  check_formula("Unary", [&](Builder&, Expr x) { return x * 0.5 * gate(x); });
  check_formula("Unary", [&](Builder&, Expr x) { return (-x * std::sqrt(0.5)).apply(kErfc) * x / 2; });
  check_formula("Unary", [](Builder&, Expr x) {
    return x * 0.5 * (((x + x.apply(BinaryFn::kPower, 3) * 0.044715) * 0.7978845608).apply(kTanh) + 1);
  });
  check_formula("Binary Unary Binary Binary Binary", [&](Builder&, Expr x) { return x * gate(x) * 0.5001; });
  check_formula("Binary Unary Binary", [](Builder&, Expr x) { return x * (x * 1.702).apply(kSigmoid); });
}

TEST_CASE("norms are found however they are spelled, and their look-alikes are left") {
  using enum UnaryFn;
  const auto mean = [](Expr x, const Dims& axes = {-1}) { return x.reduce(ReduceFn::kMean, axes, true); };
  check_formula("Normalize", [&](Builder& builder, Expr x) {
    const Expr centered = x - mean(x);
    const Value factors = wavy({4}).as_constant(builder);
    return centered / (mean(centered.apply(BinaryFn::kPower, 2)) + 1e-5).apply(kSqrt) * factors + factors;
  });
  for (const Dims& axes : {Dims{3}, Dims{1, 2}}) {
    check_formula("Normalize", [&](Builder& builder, Expr x) {
      const Expr variance = mean(x.apply(kSquare), axes) - mean(x, axes).apply(kSquare);
      const Expr factor = (variance + 1e-3).apply(kRsqrt) * wavy({4}).as_constant(builder);
      return x * factor + (-mean(x, axes) * factor + 2);
    });
  }
  check_formula("Normalize", [&](Builder&, Expr x) {
    return x * ((x * x).reduce(ReduceFn::kSum, {3}, true) / 3 + 1e-6).apply(kSqrt).apply(kReciprocal);
  });
  check_formula("Binary Reduce Unary Binary", [&](Builder&, Expr x) { return x / mean(x * x, {2}).apply(kSqrt); });
  check_formula("Reduce Binary Binary Reduce Unary Binary",
                [&](Builder&, Expr x) { return x / mean((x - mean(x)).apply(BinaryFn::kPower, 2)).apply(kSqrt); });
}

TEST_CASE("attention is found, and reads its heads where they lie") {
  const auto attend = [](Builder& builder, Expr x, const std::function<Value(Expr)>& mask) {
    const Value heads = builder.transpose(x, {0, 2, 1, 3});
    const Expr scores = x.with(builder.emit(Op::kMatMul, MatMulAttrs{}, {heads, builder.transpose(x, {0, 2, 3, 1})}));
    const Value weights = builder.emit(Op::kSoftmax, SoftmaxAttrs{}, {mask(scores / 2)});
    return builder.transpose(builder.emit(Op::kMatMul, MatMulAttrs{}, {weights, heads}), {0, 2, 1, 3});
  };
  check_formula("Attention", [&](Builder& builder, Expr x) {
    return attend(builder, x, [&](Expr scores) { return scores + wavy({4, 4}).as_constant(builder); });
  });
  check_formula("Compare Select Attention", [&](Builder& builder, Expr x) {
    return attend(builder, x, [&](Expr scores) { return scores.unless(x < 1, -3e38); });
  });
}

TEST_CASE("a dequantized operator that is quantized again runs on integers") {
  const Encoding bytes(DType::kUInt8, 0.125F, 120);
  check_formula("Cast Transpose Conv Pool Cast Transpose", [&](Builder& builder, Expr x) {
    const auto rounded = [&](Value value) { return builder.cast(builder.cast(value, bytes), DType::kFloat32); };
    const Value filter = builder.cast(wavy({4, 2, 2, 4}).as_constant(builder), {DType::kInt8, 0.0625F, 0});
    const Value bias = Data(DType::kFloat32, {4}, {0.5, -1, 0.25, 0}).as_constant(builder);
    const Value sums =
        builder.emit(Op::kConv, ConvAttrs{}, {builder.transpose(rounded(x), {0, 2, 3, 1}), filter, bias});
    const Value pooled = builder.emit(Op::kPool, PoolAttrs{PoolFn::kMax, 2, 2}, {rounded(builder.clamp(sums, 0, 6))});
    return rounded(builder.transpose(pooled, {0, 3, 1, 2}));
  });
}

}  // namespace thimble::test
