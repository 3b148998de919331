// The kernel property test: every backend, at every instruction set, agrees with the unoptimized reference on random
// models, and touches nothing outside its inputs and outputs. 8-bit results must be the same to the bit.
// thimble-conformance runs the same cases on any one backend.
#include <doctest/doctest.h>

#include <cstdlib>
#include <list>
#include <set>

#include "backends/random_model.h"
#include "ops/fft.h"
#include "ops/movement.h"
#include "ops/pool.h"
#include "ops/recurrent.h"
#include "ops/resize.h"
#include "support/candidate.h"
#include "support/guarded.h"

namespace thimble::test {
namespace {

// Of the largest magnitude: a few float32 roundings in each of a few layers.
constexpr double kFloatTolerance = 2e-5;
// Likewise in 16-bit floats.
constexpr double kHalfTolerance = 2e-2;

using Maker = Value (*)(RandomModel&);
using Kernels = std::set<std::string>;

Data run_guarded(const Runner& runner, const std::vector<Data>& inputs, bool guard_end, Kernels& kernels) {
  Session& session = runner.session();
  std::list<Guarded> buffers;
  for (size_t index = 0; index < inputs.size(); ++index) {
    thimble_tensor view = inputs[index].view();
    copy_bytes(buffers.emplace_back(view.bytes, guard_end).data(), view.data, view.bytes);
    view.data = buffers.back().data();
    check(session.set_input(index, view));
  }
  thimble_tensor output = {};
  check(session.plan());
  check(session.output(0, output));
  const Guarded written(output.bytes, guard_end);
  check(session.bind_output(0, written.data(), output.bytes));
  check(session.run());
  check(session.output(0, output));
  REQUIRE(written.is_pattern_whole());
  for (const Frame::Stage& stage : session.frames()[0].planned_stages()) {
    for (const Step& step : stage.steps) kernels.insert(step.kernel);
  }
  return {static_cast<DType>(output.type), output};
}

void check_agreement(const Data& got, const Data& want) {
  REQUIRE(got.dims == want.dims);
  const std::vector<double> actual = got.values();
  const std::vector<double> wanted = want.values();
  double largest = 1;
  for (const double value : wanted) largest = std::max(largest, std::isfinite(value) ? std::abs(value) : 0);
  const double tolerance = candidate && candidate->setup.fp16 ? kHalfTolerance : kFloatTolerance;
  const double limit = want.encoding.type == DType::kFloat32 ? tolerance * largest : 0;
  for (size_t index = 0; index < wanted.size(); ++index) {
    if (actual[index] == wanted[index] || std::abs(actual[index] - wanted[index]) <= limit) continue;
    if (std::isnan(actual[index]) && std::isnan(wanted[index])) continue;
    FAIL("element ", index, " of ", wanted.size(), " is ", actual[index], " instead of ", wanted[index]);
  }
}

void count_nodes(const Session& session, Tally& tally) {
  const Frame& frame = session.frames()[0];
  for (const Node& node : frame.nodes()) {
    const OpenBackend* backend = frame.facts(node).backend;
    tally.offered += backend != nullptr ? 1 : 0;
    tally.taken += backend == session.backends().opened().data() ? 1 : 0;
  }
}

void check_model(RandomModel& model, const Module& module, int seed, Kernels& kernels) {
  std::vector<Setup> setups = all_setups();
  const Data reference = run_guarded(Runner(module, setups[0]), model.inputs(), !model.one_in(4), kernels);
  setups = candidate ? std::vector{candidate->setup} : std::vector(setups.begin() + 1, setups.end());
  for (Setup& setup : setups) {
    setup.threads = model.pick({1, 1, 2, 3});
    INFO("seed ", seed, " on ", setup.name());
    const Runner runner(module, setup);
    const bool guard_end = !model.one_in(4);
    check_agreement(run_guarded(runner, model.inputs(), guard_end, kernels), reference);
    if (!candidate) continue;
    // Buffers move between runs, and a plan must not have kept their places.
    check_agreement(run_guarded(runner, model.inputs(), !guard_end, kernels), reference);
    count_nodes(runner.session(), candidate->tally);
  }
}

// THIMBLE_TEST_ROUNDS multiplies the number of models. `expected` is a cpu kernel that must have been reached.
void check_random_models(int count, const std::string& expected, Maker make) {
  const char* rounds = std::getenv("THIMBLE_TEST_ROUNDS");
  Kernels kernels;
  count *= rounds != nullptr ? std::stoi(rounds) : 1;
  if (candidate) count = std::min(count, candidate->most_models);
  for (int seed = 0; seed < count; ++seed) {
    constexpr DType kTypes[] = {DType::kFloat32, DType::kInt8, DType::kFloat32, DType::kUInt8};
    RandomModel model(seed, kTypes[seed % 4]);
    const Module module = model.finish(make(model));
    check_model(model, module, seed, kernels);
  }
  if (candidate) return;
  CHECK(std::any_of(kernels.begin(), kernels.end(),
                    [&](const std::string& name) { return name.find(expected) != std::string::npos; }));
}

Value grouped_conv(RandomModel& model) {
  const int groups = model.between(2, 5);
  Dims dims = model.image();
  dims[3] = int64_t{groups} * model.between(1, 9);
  const Value x = model.input(dims);
  return model.epilogue(model.conv(x, groups * model.between(1, 20), groups));
}

// Wide and tall enough to be run in bands.
Value chain(RandomModel& model) {
  Value x = model.input({model.pick({1, 1, 2}), model.between(30, 70), model.between(20, 50), model.between(1, 6)});
  x = model.conv(x, model.between(40, 90), 1, true);
  for (int count = model.between(1, 3); count > 0; --count) {
    const int choice = model.between(0, 5);
    x = choice == 0 ? model.pool(x) : choice == 1 ? model.resize(x) : model.epilogue(model.depthwise(x));
  }
  return model.epilogue(model.conv(x, model.between(1, 9), 1, true));
}

}  // namespace

TEST_SUITE("conformance") {
  TEST_CASE("dense convolution") {
    check_random_models(80, "conv_q8", [](RandomModel& model) {
      const Value x = model.input(model.image());
      const int outputs = model.channels();
      return model.epilogue(model.conv(x, outputs, 1, model.dims(x)[3] > 40 || model.one_in(3)));
    });
  }
  TEST_CASE("3x3 convolution of stride 1") {
    check_random_models(20, "winograd_f32", [](RandomModel& model) {
      const Value x =
          model.input({model.between(1, 2), model.between(6, 19), model.between(6, 23), model.between(12, 40)});
      return model.epilogue(model.plain_3x3(x, model.between(12, 50)));
    });
  }
  TEST_CASE("convolution with few outputs") {
    check_random_models(60, "conv_f32", [](RandomModel& model) {
      const Value x = model.input({1, model.between(5, 12), model.pick({24, 48, 60}), model.between(1, 9)});
      return model.epilogue(model.conv(x, model.between(1, 8), 1));
    });
  }
  TEST_CASE("grouped convolution") { check_random_models(40, "conv_f32", grouped_conv); }
  TEST_CASE("depthwise convolution") {
    check_random_models(160, "depthwise_q8",
                        [](RandomModel& model) { return model.epilogue(model.depthwise(model.input(model.image()))); });
  }
  TEST_CASE("transposed convolution") {
    check_random_models(40, "spread", [](RandomModel& model) {
      return model.transpose_conv(
          model.input({model.between(1, 2), model.between(1, 6), model.between(1, 9), model.between(1, 20)}));
    });
  }
  TEST_CASE("fully connected") {
    check_random_models(60, "conv_f32", [](RandomModel& model) {
      return model.epilogue(
          model.fully_connected(model.input({model.pick({1, 1, 2, 3, 13, 70}), model.between(1, 300)})));
    });
  }
  TEST_CASE("products of activations") {
    check_random_models(50, "matmul_f32", [](RandomModel& model) { return model.matmul(); });
  }
  TEST_CASE("attention") {
    check_random_models(50, "attention_f32", [](RandomModel& model) { return model.attention(); });
  }
  TEST_CASE("norms") {
    check_random_models(60, "normalize_f32", [](RandomModel& model) { return model.normalize(); });
  }
  TEST_CASE("chains of layers") { check_random_models(12, "+depthwise_f32", chain); }
  TEST_CASE("a gate for each channel, before a convolution") {
    check_random_models(8, "binary_f32+conv_f32", [](RandomModel& model) {
      const Dims dims = {model.between(1, 2), model.between(30, 40), model.between(30, 40), model.between(33, 50)};
      const Values x = {model.input(dims), model.input({model.pick<int64_t>({1, dims[0]}), 1, 1, dims[3]})};
      const int first = model.between(0, 1);
      const BinaryFn function = model.pick({BinaryFn::kMultiply, BinaryFn::kSubtract});
      return model.conv(model.builder().binary(function, x[first], x[1 - first]), model.between(9, 12), 1, true);
    });
  }
  TEST_CASE("Fourier transforms") {
    check_random_models(40, "fft_f32", [](RandomModel& model) {
      Builder& builder = model.builder();
      const auto kind = static_cast<FftKind>(model.between(0, 3));
      const int length = model.pick({model.between(1, 40), 64, 100});
      const Dims dims = {model.between(3, 20), model.pick({length, model.between(1, 50)})};
      const Value x = kind == FftKind::kRealForward
                          ? model.input(dims, DType::kFloat32)
                          : builder.emit(Op::kBitcast, {}, {model.input({dims[0], dims[1], 2}, DType::kFloat32)},
                                         DType::kComplex64);
      const DType type = kind == FftKind::kRealInverse ? DType::kFloat32 : DType::kComplex64;
      return builder.emit(Op::kBitcast, {}, {builder.emit(Op::kFft, FftAttrs{kind}, {x, builder.ints({length})}, type)},
                          DType::kFloat32);
    });
  }
  TEST_CASE("a max pool, and the way back") {
    check_random_models(20, "unpool", [](RandomModel& model) {
      PoolAttrs attrs = {PoolFn::kMax, model.between(1, 3), model.between(1, 3)};
      attrs.window.y.stride = attrs.height;
      attrs.window.x.stride = attrs.width;
      const Value x = model.input({model.between(1, 2), int64_t{attrs.height} * model.between(1, 5),
                                   int64_t{attrs.width} * model.between(1, 5), model.channels()},
                                  DType::kFloat32);
      Builder& builder = model.builder();
      return builder.emit(Op::kUnpool, attrs,
                          {builder.emit(Op::kPool, attrs, {x}), builder.emit(Op::kPoolTaps, attrs, {x})});
    });
  }
  TEST_CASE("cropping") {
    check_random_models(20, "crop_f32", [](RandomModel& model) {
      Builder& builder = model.builder();
      const Value x = model.input({2, model.between(1, 9), model.between(1, 9), model.between(1, 4)}, DType::kFloat32);
      const Value corners = builder.multiply(model.input({3, 4}, DType::kFloat32), builder.scalar(0.2));
      const CropAndResizeAttrs attrs = {model.pick({ResizeMode::kNearest, ResizeMode::kBilinear}), 7};
      return builder.emit(Op::kCropAndResize, attrs,
                          {x, builder.add(corners, builder.scalar(0.5)), builder.ints({1, 0, 1}),
                           builder.ints({model.between(1, 6), model.between(1, 6)})});
    });
  }
  TEST_CASE("transposing, padding and joining") {
    check_random_models(40, "transpose", [](RandomModel& model) {
      Builder& builder = model.builder();
      const Value x = model.input(
          {model.between(1, 2), model.pick({3, model.channels()}), model.between(1, 40), model.between(1, 40)});
      const Value moved =
          builder.transpose(x, model.pick<Dims>({{0, 2, 3, 1}, {0, 2, 3, 1}, {0, 3, 1, 2}, {2, 0, 3, 1}}));
      const Value amounts = builder.reshape(builder.ints({0, 0, 2, 1, 0, 3, 0, model.between(0, 1)}), Dims{4, 2});
      const Value padded = builder.emit(Op::kPad, PadAttrs{model.pick({PadMode::kConstant, PadMode::kReflect})},
                                        {builder.reshape(moved, builder.shape(x)), amounts});
      return builder.concat({padded, builder.slice(padded, 2, 1, -1)}, 2);
    });
  }
  TEST_CASE("masks and indices") {
    check_random_models(60, "exact_binary", [](RandomModel& model) {
      Builder& builder = model.builder();
      const DType type = model.pick({DType::kFloat32, DType::kInt32, DType::kInt64});
      const Dims dims = {model.between(1, 4), model.pick({model.channels(), 300})};
      const auto operand = [&] {
        const Value x =
            model.input({model.pick<int64_t>({1, dims[0]}), model.pick<int64_t>({1, dims[1]})}, DType::kFloat32);
        return builder.cast(builder.cast(x, DType::kInt32), type);
      };
      const Values x = {operand(), operand(), operand()};
      const Value mask = builder.compare(static_cast<CompareFn>(model.between(0, 5)), x[0], x[1]);
      const Value both =
          builder.binary(model.pick({BinaryFn::kAnd, BinaryFn::kOr}), mask, builder.cast(x[2], DType::kBool));
      const Value mixed = builder.binary(static_cast<BinaryFn>(model.between(0, 2)), x[2], builder.cast(mask, type));
      return builder.select(both, x[0], mixed);
    });
  }
  TEST_CASE("recurrent layers") {
    check_random_models(30, "recurrent_f32", [](RandomModel& model) {
      const auto cell = static_cast<RecurrentCell>(model.between(0, 4));
      const int64_t size = model.between(1, 24);
      const int64_t gates = size * (cell == RecurrentCell::kSimple ? 1 : cell == RecurrentCell::kCoupledLstm ? 3 : 4);
      Values inputs;
      for (const Dims& dims :
           {Dims{2, 3, gates}, {size, cell >= RecurrentCell::kGru ? 3 * size : gates}, {2, size}, {2, size}}) {
        inputs.push_back(model.builder().multiply(model.input(dims, DType::kFloat32), model.builder().scalar(0.25)));
      }
      return model.builder().emit_many(Op::kRecurrent, encode_attrs(RecurrentAttrs{cell}), inputs, {{}, {}, {}})[0];
    });
  }
  TEST_CASE("pooling") {
    check_random_models(80, "pool_q8", [](RandomModel& model) { return model.pool(model.input(model.image())); });
  }
  TEST_CASE("reductions") {
    check_random_models(80, "pool_f32", [](RandomModel& model) { return model.reduce(model.input(model.any_dims())); });
  }
  TEST_CASE("resizing") {
    check_random_models(60, "resize_q8", [](RandomModel& model) { return model.resize(model.input(model.image())); });
  }
  TEST_CASE("unary functions") {
    check_random_models(120, "unary_q8", [](RandomModel& model) { return model.unary(model.input(model.any_dims())); });
  }
  TEST_CASE("binary functions") {
    check_random_models(160, "binary_q8",
                        [](RandomModel& model) { return model.binary(model.input(model.any_dims())); });
  }
  TEST_CASE("softmax") {
    check_random_models(60, "softmax_q8", [](RandomModel& model) {
      return model.softmax(model.input({model.between(1, 3), model.channels(), model.channels()}));
    });
  }
  TEST_CASE("quantizing and dequantizing") {
    check_random_models(60, "requantize", [](RandomModel& model) { return model.cast(model.input(model.any_dims())); });
  }
}

}  // namespace thimble::test
