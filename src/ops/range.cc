// Range.
#include "ops/checks.h"

namespace thimble {
namespace {

bool is_exact_range(const Node& node) {
  return std::none_of(node.inputs.begin(), node.inputs.end(), [](const Tensor* x) { return x->is_fractional(); });
}

uint64_t count_integers(int64_t start, int64_t limit, int64_t delta) {
  if (delta > 0 ? limit <= start : limit >= start) return 0;
  const uint64_t distance =
      static_cast<uint64_t>(std::max(start, limit)) - static_cast<uint64_t>(std::min(start, limit));
  return (distance - 1) / (delta > 0 ? static_cast<uint64_t>(delta) : 0 - static_cast<uint64_t>(delta)) + 1;
}

// Frameworks count in the tensor's own precision, which decides whether a value next to the limit is in.
double count_reals(DType type, double start, double limit, double delta) {
  if (type == DType::kFloat64) return std::ceil((limit - start) / delta);
  return std::ceil(static_cast<float>(limit - start) / static_cast<float>(delta));
}

}  // namespace

Status infer_range(const Node& node) {
  THIMBLE_TRY(require_real(node));
  for (const Tensor* input : node.inputs) {
    THIMBLE_REQUIRE(input->elements() == 1, "a bound must be one number, but has shape {}", input->shape);
  }
  const auto real = [&](size_t input) { return load_real(node.input(input), 0); };
  const auto integer = [&](size_t input) { return load_int(node.input(input), 0); };
  THIMBLE_REQUIRE(real(2) != 0, "the step is 0");
  const double count = is_exact_range(node) ? static_cast<double>(count_integers(integer(0), integer(1), integer(2)))
                                            : count_reals(node.output().type, real(0), real(1), real(2));
  THIMBLE_REQUIRE(count <= kMaxElements, "the range is past the limit of {} elements", kMaxElements);
  node.output().shape = {static_cast<int64_t>(std::max(count, 0.0))};
  return {};
}

Status evaluate_range(const Node& node, Workspace& /*workspace*/) {
  const Tensor& output = node.output();
  const bool is_exact = is_exact_range(node) && !output.is_fractional();
  for (int64_t i = 0; i < output.shape[0]; ++i) {
    if (is_exact) {
      const uint64_t offset = static_cast<uint64_t>(i) * static_cast<uint64_t>(load_int(node.input(2), 0));
      store_int(output, i, static_cast<int64_t>(static_cast<uint64_t>(load_int(node.input(0), 0)) + offset));
    } else {
      store_real(output, i, load_real(node.input(0), 0) + static_cast<double>(i) * load_real(node.input(2), 0));
    }
  }
  return {};
}

}  // namespace thimble
