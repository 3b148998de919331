// Plans Fft of several short rows whose length has small factors, as in a spectrogram.
#include "backends/cpu/fft_kernels.h"
#include "backends/cpu/support.h"
#include "runtime/kernel_table.h"

namespace thimble::cpu {
namespace {

// Longer rows would not stay in the cache, and fewer would leave most lanes idle.
constexpr int64_t kMaxLength = 4096;
constexpr int kMinRows = 4;

struct FftStep : FftPlan {
  int rows;
  int parts;
};

bool has_small_factors(int64_t length) {
  for (int factor = 2; factor <= FftPlan::kLargestFactor; ++factor) {
    while (length % factor == 0) length /= factor;
  }
  return length == 1;
}

Status run_fft(const Step& step, Context& context) {
  const auto& state = *static_cast<const FftStep*>(step.state);
  context.threads.run(state.parts, [&](int part, int thread) {
    fft_f32_for(context.isa)(state, step.node->input(0).as<float>(), step.node->output().as<float>(),
                             share(state.rows, part, state.parts, FftPlan::kMostLanes), context.thread_scratch(thread));
  });
  return {};
}

}  // namespace

bool accepts_fft_f32(const Node& node) {
  const auto is_float = [](const Tensor& tensor) {
    return tensor.type == DType::kFloat32 || tensor.type == DType::kComplex64;
  };
  return node.op == Op::kFft && is_float(node.input(0)) && is_float(node.output());
}

Status plan_fft_f32(Planner& planner, const Node& node) {
  int64_t length = 0;
  THIMBLE_TRY(read_fft_length(node, length));
  const Shape& shape = node.output().shape;
  const auto rows = static_cast<int>(shape.product(0, shape.rank() - 1));
  if (rows < kMinRows || length > kMaxLength || !has_small_factors(length)) {
    plan_reference(planner, node);
    return {};
  }
  Complex* roots = nullptr;
  THIMBLE_TRY(planner.memory().make(roots, length));
  for (int64_t index = 0; index < length; ++index) {
    roots[index] = Complex::turn(-static_cast<double>(index) / static_cast<double>(length));
  }
  FftStep* state = nullptr;
  THIMBLE_TRY(planner.memory().make(state));
  *state = {{node.attrs<FftAttrs>().kind, static_cast<int>(length), static_cast<int>(node.input(0).shape.back()),
             static_cast<int>(shape.back()), roots},
            rows,
            worthwhile_threads(4 * static_cast<float>(rows) * static_cast<float>(length), planner.threads())};
  planner.need_scratch(state->scratch_bytes());
  add_lone_step(planner, node, {"fft_f32", run_fft, state});
  return {};
}

}  // namespace thimble::cpu
