// The float16 mode, and subnormal numbers.
#include <doctest/doctest.h>

#include <random>

#include "ops/conv.h"
#include "support/runner.h"

namespace thimble::test {
namespace {

// From -2 to 2, so that short sums of their products are exact in float16.
Data small_integers(const Dims& dims, std::mt19937& random) {
  std::vector<double> values(static_cast<size_t>(Shape(dims).elements()));
  for (double& value : values) value = static_cast<int>(random() % 5) - 2;
  return {DType::kFloat32, dims, values};
}

Module convolution(const Data& x, const Data& filter, const ConvAttrs& attrs = {}) {
  const Dims channels = {filter.dims[0]};
  return make_module({x}, [&](Builder& builder, const Values& inputs) {
    const Data bias(DType::kFloat32, channels, std::vector(static_cast<size_t>(channels[0]), 0.0));
    return Values{builder.emit(Op::kConv, attrs, {inputs[0], filter.as_constant(builder), bias.as_constant(builder)})};
  });
}

bool has_half_kernels([[maybe_unused]] const Setup& setup) {
#if defined(__aarch64__)
  return setup.isa != nullptr && std::string_view(setup.isa) != "neon";
#else
  return false;
#endif
}

}  // namespace

TEST_CASE("float16 is used only when asked for, and only where the CPU has it") {
  const Data x(DType::kFloat32, {1, 1, 1, 2}, {2049, 0});
  const Module module = convolution(x, {DType::kFloat32, {1, 1, 1, 2}, {1, 1}});
  for (Setup setup : all_setups()) {
    INFO(setup.name());
    CHECK(Runner(module, setup).run({x})[0].values()[0] == 2049);
    setup.fp16 = true;
    CHECK(Runner(module, setup).run({x})[0].values()[0] == (has_half_kernels(setup) ? 2048 : 2049));
  }
}

TEST_CASE("float16 convolution is exact where its sums are") {
  std::mt19937 random(1);
  const auto between = [&](int low, int high) { return low + static_cast<int>(random() % (high - low + 1)); };
  for (int round = 0; round < 30; ++round) {
    const int64_t groups = round % 3 == 0 ? between(2, 3) : 1;
    const int64_t inputs = int64_t{2} * between(1, 5);
    const int64_t outputs = groups * between(2, round % 5 == 0 ? 70 : 20);
    const int size = round % 7 == 0 ? 1 : between(2, 9);
    const Data x = small_integers({between(1, 2), size, size, groups * inputs}, random);
    const Data filter = small_integers({outputs, between(1, 3), between(1, 3), inputs}, random);
    ConvAttrs attrs = {.groups = static_cast<int32_t>(groups), .clamp = {-7, 9}};
    attrs.window.padding = Padding::kSame;
    attrs.window.y.stride = between(1, 2);
    attrs.window.x.dilation = between(1, 2);
    const Module module = convolution(x, filter, attrs);
    std::vector<double> reference;
    for (Setup setup : all_setups()) {
      INFO("round ", round, " on ", setup.name());
      setup.fp16 = true;
      const std::vector<double> result = Runner(module, setup).run({x})[0].values();
      if (reference.empty()) reference = result;
      CHECK(result == reference);
    }
  }
}

TEST_CASE("a norm's statistics stay in float32 in the float16 mode") {
  const Data x(DType::kFloat32, {1, 4}, {300, -300, 300, -300});
  const Module spelled_out = make_module({x}, [](Builder& builder, const Values& inputs) {
    builder.assume_dims(inputs[0], {1, 4});
    const auto mean = [&](Value value) { return builder.reduce(ReduceFn::kMean, value, builder.ints({-1}), true); };
    const Value centred = builder.subtract(inputs[0], mean(inputs[0]));
    const Value variance = builder.add(mean(builder.multiply(centred, centred)), builder.scalar(1e-5));
    return Values{builder.multiply(centred, builder.unary(UnaryFn::kRsqrt, variance))};
  });
  for (Setup setup : all_setups()) {
    for (const bool is_fused : {false, true}) {
      INFO(setup.name(), ", fused: ", is_fused);
      setup.fp16 = true;
      setup.optimize = is_fused;
      Runner runner(spelled_out, setup);
      const std::vector<double> result = runner.run({x})[0].values();
      CHECK((runner.session().frames()[0].nodes().back().op == Op::kNormalize) == is_fused);
      for (size_t index = 0; index < 4; ++index) CHECK(std::abs(result[index] - (index % 2 == 0 ? 1 : -1)) < 1e-6);
    }
  }
}

// Were they not, each sum would be 64e-40 * 1e30, and some CPUs would take a hundred times as long over it.
TEST_CASE("subnormal weights count as zero on every thread") {
  const Dims dims = {1, 32, 32, 64};
  const Data x(DType::kFloat32, dims, std::vector(size_t{32} * 32 * 64, 1e30));
  const Module module = convolution(x, {DType::kFloat32, {16, 1, 1, 64}, std::vector(size_t{16} * 64, 1e-40)});
  for (const int threads : {1, 4}) {
    Runner runner(module, {.threads = threads});
    for (int run = 0; run < 5; ++run) CHECK(runner.run({x})[0].values() == std::vector(size_t{32} * 32 * 16, 0.0));
  }
}

}  // namespace thimble::test
