// Sums that saturate or scales that slip on some instruction sets in other runtimes.
#include <doctest/doctest.h>

#include "ops/conv.h"
#include "support/runner.h"

namespace thimble::test {
namespace {

// The output is 8-bit, so a bias takes off all but 7 of the expected sum.
void check_sum(Op op, DType input_type, double input, double weight, double sum) {
  const Dims dims = op == Op::kConv ? Dims{1, 1, 1, 64} : Dims{1, 64};
  const auto recipe = [&](Builder& builder, const Values& inputs) {
    const Value weights = Data({DType::kInt8, 1, 0}, dims, std::vector(64, weight)).as_constant(builder);
    const Value bias = Data(DType::kInt32, {1}, {7 - sum}).as_constant(builder);
    return Values{builder.emit(op, {}, {inputs[0], weights, bias}, Encoding(DType::kInt8, 1, 0)),
                  builder.emit(op, {},
                               {builder.emit(Op::kReinterpret, {}, inputs, input_type),
                                builder.emit(Op::kReinterpret, {}, {weights}, DType::kInt8)},
                               DType::kInt32)};
  };
  const Dims one(dims.size(), 1);
  check_outputs({{{input_type, 1, 0}, dims, std::vector(64, input)}}, recipe,
                {{DType::kInt8, one, {7}}, {DType::kInt32, one, {sum}}});
}

}  // namespace

TEST_CASE("8-bit products never saturate") {
  for (const Op op : {Op::kFullyConnected, Op::kConv}) {
    check_sum(op, DType::kUInt8, 255, 127, 2'072'640);
    check_sum(op, DType::kUInt8, 255, -128, -2'088'960);
    check_sum(op, DType::kInt8, -128, -128, 1'048'576);
  }
}

TEST_CASE("an 8-bit mean of more elements than 32 bits can sum") {
  constexpr int64_t kSide = 3000;
  const std::vector<uint8_t> pixels(kSide * kSide, 255);
  const Dims dims = {1, kSide, kSide, 1};
  const Data image({DType::kUInt8, 1, 0}, thimble_tensor{THIMBLE_UINT8, 4, dims.data(), pixels.data(), pixels.size()});
  Runner runner(make_module({image}, [](Builder& builder, const Values& inputs) {
    return Values{builder.reduce(ReduceFn::kMean, inputs[0], builder.ints({1, 2}), false)};
  }));
  CHECK(runner.run({image})[0].values() == std::vector{255.0});
}

TEST_CASE("NaN and infinity go through float kernels as they do through the reference") {
  const Data x(DType::kFloat32, {5}, {NAN, INFINITY, -INFINITY, 200, -200});
  const auto recipe = [](Builder& builder, const Values& inputs) {
    return Values{builder.clamp(inputs[0], 0, 6), builder.unary(UnaryFn::kExp, inputs[0]),
                  builder.unary(UnaryFn::kSigmoid, inputs[0]), builder.unary(UnaryFn::kTanh, inputs[0]),
                  builder.binary(BinaryFn::kMaximum, builder.scalar(1), inputs[0])};
  };
  const auto floats = [](const std::vector<double>& values) { return Data(DType::kFloat32, {5}, values); };
  check_outputs({x}, recipe,
                {floats({NAN, 6, 0, 6, 0}), floats({NAN, INFINITY, 0, INFINITY, 0}), floats({NAN, 1, 0, 1, 0}),
                 floats({NAN, 1, -1, 1, -1}), floats({NAN, INFINITY, 1, 200, 1})},
                1e-6);
}

}  // namespace thimble::test
