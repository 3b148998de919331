#include "ops/accumulator.h"

#include "ops/pool.h"

namespace thimble {

Accumulator::Accumulator(ReduceFn function, const Tensor& input, const Tensor& output, const Clamp& clamp)
    : function_(function),
      input_(input),
      output_(output),
      clamp_(clamp),
      is_quantized_mean_(function == ReduceFn::kMean && input.is_quantized_8bit() && output.is_quantized_8bit()),
      is_exact_(is_quantized_mean_ || (!input.is_fractional() && !output.is_fractional())) {
  reset();
}

void Accumulator::reset() {
  if (function_ == ReduceFn::kMin) {
    real_ = INFINITY;
    if (is_exact_) integer_ = input_.type == DType::kUInt64 ? -1 : max_value(input_.type);
  } else if (function_ == ReduceFn::kMax) {
    real_ = -INFINITY;
    if (is_exact_) integer_ = input_.type == DType::kBool ? 0 : min_value(input_.type);
  } else {
    integer_ = function_ == ReduceFn::kProduct ? 1 : 0;
    real_ = static_cast<double>(integer_);
  }
}

void Accumulator::add(const Tensor& tensor, int64_t index) {
  const bool is_extreme = function_ == ReduceFn::kMin || function_ == ReduceFn::kMax;
  if (is_exact_) {
    const int64_t value = load_int(tensor, index) - tensor.quantization.zero_point();
    const auto a = static_cast<uint64_t>(integer_);
    const auto b = static_cast<uint64_t>(value);
    if (!is_extreme) {
      integer_ = static_cast<int64_t>(function_ == ReduceFn::kProduct ? a * b : a + b);
    } else if (is_less(tensor.type, value, integer_) == (function_ == ReduceFn::kMin)) {
      integer_ = value;
    }
    return;
  }
  const double value = load_real(tensor, index);
  if (!is_extreme) {
    real_ = function_ == ReduceFn::kProduct ? real_ * value : real_ + value;
  } else if (std::isnan(value) || (function_ == ReduceFn::kMin ? value < real_ : value > real_)) {
    real_ = value;
  }
}

void Accumulator::store(int64_t output_index, int64_t count) const {
  if (function_ != ReduceFn::kMean) count = 1;
  const int64_t divisor = std::max<int64_t>(count, 1);
  if (is_quantized_mean_) {
    const float steps = static_cast<float>(integer_) * average_multiplier(input_, output_, divisor);
    store_int(output_, output_index, Requantizer(output_, clamp_)(steps));
  } else if (is_exact_) {
    store_int(output_, output_index, clamp_.apply_int(integer_ / divisor));
  } else {
    store_real(output_, output_index, clamp_.apply(real_ / static_cast<double>(count)));
  }
}

}  // namespace thimble
