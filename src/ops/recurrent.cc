// The loops here have no branches or calls, so that the compiler can vectorize them. Each is kept out of line, since
// it is then large.
#include "ops/recurrent.h"

#include <bit>

#include "ops/checks.h"

namespace thimble {
namespace {

constexpr float kNormEpsilon = 1e-8F;
// Adding this leaves a float no bits below the point, so it rounds to even.
constexpr float kRounder = 12582912.0F;

float clamped(float x, float low, float high) {
  const float raised = x < low ? low : x;
  return raised > high ? high : raised;
}

float rounded(float x) { return (x + kRounder) - kRounder; }

// exp(x) - 1 to float32's precision, for x within 80 of 0: 2^n * exp(r) with |r| under ln(2) / 2.
float exp_less_one(float unbounded) {
  const float x = clamped(unbounded, -80, 80);
  const float shifted = x * 1.44269504F + kRounder;
  const float n = shifted - kRounder;
  const float r = (x - n * 0.693359375F) + n * 2.12194440e-4F;
  const float series =
      r + r * r * (1.0F / 2 + r * (1.0F / 6 + r * (1.0F / 24 + r * (1.0F / 120 + r * (1.0F / 720 + r / 5040)))));
  const auto power = std::bit_cast<float>((std::bit_cast<uint32_t>(shifted) + 127) << 23);
  return power * series + (power - 1);
}

[[gnu::noinline]] void apply_sigmoid(std::span<float> values) {
  for (float& x : values) x = 1 / (2 + exp_less_one(-x));
}

[[gnu::noinline]] void apply_clamp(std::span<float> values, float low, float high) {
  for (float& x : values) x = clamped(x, low, high);
}

[[gnu::noinline]] void apply_activation(std::span<float> values, const UnaryAttrs& activation) {
  const auto [function, alpha, beta] = activation;
  if (function == UnaryFn::kSigmoid) return apply_sigmoid(values);
  if (function == UnaryFn::kClamp) return apply_clamp(values, alpha, beta);
  if (function == UnaryFn::kHardSigmoid) {
    for (float& x : values) x = clamped(alpha * x + beta, 0, 1);
  } else if (function == UnaryFn::kLeakyRelu) {
    for (float& x : values) x *= x < 0 ? alpha : 1;
  } else {
    for (float& x : values) {
      const float grown = exp_less_one(2 * x);
      x = grown / (grown + 2);
    }
  }
}

void apply_limit(std::span<float> values, float limit) {
  if (limit != INFINITY) apply_clamp(values, -limit, limit);
}

// To `low` to `high` whole steps.
[[gnu::noinline]] void round_to_steps(std::span<float> values, float step, float low, float high) {
  for (float& x : values) x = rounded(clamped(x / step, low, high)) * step;
}

void requantize(std::span<float> values, const Tensor& like) {
  if (!like.is_quantized()) return;
  const Requantizer range(like, {});
  round_to_steps(values, like.quantization.scale(), range.low, range.high);
}

// A block of columns stays in registers for all the rows.
template <size_t kWidth, class Weight>
void add_columns(std::span<const float> x, const Tensor& matrix, size_t first, float* sums) {
  const auto stride = static_cast<size_t>(matrix.shape[1]);
  const Weight* row = matrix.as<const Weight>() + first;
  float block[kWidth] = {};
  for (size_t k = 0; k < x.size(); ++k) {
    for (size_t j = 0; j < kWidth; ++j) block[j] += x[k] * static_cast<float>(row[k * stride + j]);
  }
  for (size_t j = 0; j < kWidth; ++j) {
    const float scale = std::is_same_v<Weight, float> ? 1 : matrix.quantization.scale(static_cast<int64_t>(first + j));
    sums[first + j] += block[j] * scale;
  }
}

template <class Weight>
void add_product_of(std::span<const float> x, const Tensor& matrix, std::span<float> sums, size_t first) {
  constexpr size_t kBlock = 16;
  for (; first + kBlock <= sums.size(); first += kBlock) add_columns<kBlock, Weight>(x, matrix, first, sums.data());
  for (; first < sums.size(); ++first) add_columns<1, Weight>(x, matrix, first, sums.data());
}

void add_product(std::span<const float> x, const Tensor& matrix, std::span<float> sums, size_t first) {
  matrix.type == DType::kFloat32 ? add_product_of<float>(x, matrix, sums, first)
                                 : add_product_of<int8_t>(x, matrix, sums, first);
}

void normalize(std::span<float> values, const float* scale, const float* bias) {
  const auto count = static_cast<float>(values.size());
  float mean = 0;
  for (const float x : values) mean += x;
  mean /= count;
  float squares = 0;
  for (const float x : values) squares += (x - mean) * (x - mean);
  const float inverse = 1 / std::sqrt(squares / count + kNormEpsilon);
  for (size_t j = 0; j < values.size(); ++j) values[j] = (values[j] - mean) * inverse * scale[j] + bias[j];
}

[[gnu::noinline]] void store_row(const Tensor& tensor, int64_t row, std::span<const float> values) {
  int64_t at = row * std::ssize(values);
  if (tensor.type == DType::kFloat32) return copy_bytes(tensor.as<float>() + at, values.data(), values.size_bytes());
  for (const float value : values) store_real(tensor, at++, value);
}

int gate_count(RecurrentCell cell) {
  return cell == RecurrentCell::kSimple ? 1 : cell == RecurrentCell::kCoupledLstm ? 3 : 4;
}

bool is_gru(RecurrentCell cell) { return cell >= RecurrentCell::kGru; }

RecurrentAttrs attrs_of(const Node& node) {
  auto attrs = node.attrs<RecurrentAttrs>();
  if (attrs.cell_activation.function == UnaryFn::kCount) attrs.cell_activation = attrs.activation;
  return attrs;
}

class Layer {
 public:
  Layer(const Node& node, const RecurrentMath& math) : node_(node), math_(math), attrs_(attrs_of(node)) {}

  Status run(Pool& scratch) {
    const Shape& shape = node_.input(kRecurrentGates).shape;
    THIMBLE_TRY(scratch.make(gates_, shape[2]));
    THIMBLE_TRY(scratch.make(state_, node_.output(1).shape[1]));
    THIMBLE_TRY(scratch.make(cell_, node_.output(2).shape[1]));
    const int64_t batches = node_.output(1).shape[0];
    const int64_t steps = shape[attrs_.time_major != 0 ? 0 : 1];
    const Tensor* lengths = node_.optional_input(kRecurrentLengths);
    for (int64_t index = 0; lengths != nullptr && index < node_.output(0).elements(); ++index)
      store_real(node_.output(0), index, 0);
    for (int64_t batch = 0; batch < batches; ++batch) {
      const int64_t length = lengths != nullptr ? load_int(*lengths, batch) : steps;
      THIMBLE_REQUIRE(length >= 0 && length <= steps, "a length of {} does not fit {} steps", length, steps);
      load_row(node_.input(kRecurrentState), batch, batches, state_);
      load_row(node_.input(kRecurrentCell), batch, batches, cell_);
      for (int64_t count = 0; count < length; ++count) {
        THIMBLE_TRY(scratch.allowance()->spend(node_.input(kRecurrentWeights).elements() + 1));
        const int64_t time = attrs_.reverse != 0 ? length - 1 - count : count;
        step(attrs_.time_major != 0 ? time * batches + batch : batch * steps + time);
      }
      store_row(node_.output(1), batch, state_);
      store_row(node_.output(2), batch, cell_);
    }
    return {};
  }

 private:
  enum Gate : uint8_t { kForget, kCandidate, kOutput, kInput };

  static void load_row(const Tensor& tensor, int64_t row, int64_t rows, std::span<float> values) {
    const bool fits = tensor.elements() == rows * std::ssize(values);
    int64_t at = row * std::ssize(values);
    if (fits && tensor.type == DType::kFloat32)
      return copy_bytes(values.data(), tensor.as<float>() + at, values.size_bytes());
    for (float& value : values) value = fits ? static_cast<float>(load_real(tensor, at++)) : 0;
  }

  const float* vector(RecurrentInput input, size_t first) const {
    const Tensor* tensor = node_.optional_input(input);
    return tensor != nullptr ? tensor->as<const float>() + first : nullptr;
  }

  void step(int64_t row) {
    copy_bytes(gates_.data(), vector(kRecurrentGates, static_cast<size_t>(row) * gates_.size()), gates_.size_bytes());
    if (is_gru(attrs_.cell)) {
      step_gru();
    } else {
      math_.add_product(state_, node_.input(kRecurrentWeights), gates_, 0);
      project(attrs_.cell == RecurrentCell::kSimple ? activate(gates_, attrs_.activation) : step_lstm());
    }
    requantize(state_, node_.output(1));
    store_row(node_.output(0), row, state_);
  }

  std::span<float> activate(std::span<float> gate, const UnaryAttrs& activation) const {
    apply_limit(gate, attrs_.gate_limit);
    math_.activate(gate, activation);
    return gate;
  }

  void step_gru() {
    const size_t size = state_.size();
    const Tensor& weights = node_.input(kRecurrentWeights);
    const bool resets_first = attrs_.cell == RecurrentCell::kGruResetFirst;
    math_.add_product(state_, weights, gates_.first((resets_first ? 2 : 3) * size), 0);
    const std::span<float> reset = activate(gates_.first(2 * size), attrs_.gate_activation).first(size);
    const std::span<float> update = gates_.subspan(size, size);
    const std::span<float> recalled = gates_.subspan(2 * size, size);
    const std::span<float> candidate = gates_.last(size);
    if (resets_first) {
      for (size_t j = 0; j < size; ++j) reset[j] *= state_[j];
      math_.add_product(reset, weights, gates_.first(3 * size), 2 * size);
    }
    for (size_t j = 0; j < size; ++j) candidate[j] += recalled[j] * (resets_first ? 1 : reset[j]);
    activate(candidate, attrs_.activation);
    for (size_t j = 0; j < size; ++j) state_[j] = candidate[j] + update[j] * (state_[j] - candidate[j]);
  }

  std::span<float> open_gate(Gate which) {
    const size_t first = which * cell_.size();
    const std::span<float> gate = gates_.subspan(first, cell_.size());
    if (const float* peepholes = vector(kRecurrentPeepholes, first)) {
      for (size_t j = 0; j < gate.size(); ++j) gate[j] += peepholes[j] * cell_[j];
    }
    if (const float* scale = vector(kRecurrentNormScale, first)) {
      normalize(gate, scale, vector(kRecurrentNormBias, first));
    }
    return activate(gate, which == kCandidate ? attrs_.activation : attrs_.gate_activation);
  }

  std::span<float> step_lstm() {
    const std::span<float> forget = open_gate(kForget);
    const std::span<float> candidate = open_gate(kCandidate);
    const bool is_coupled = attrs_.cell == RecurrentCell::kCoupledLstm;
    const std::span<float> input = is_coupled ? forget : open_gate(kInput);
    for (size_t j = 0; j < cell_.size(); ++j) {
      cell_[j] = forget[j] * cell_[j] + (is_coupled ? 1 - input[j] : input[j]) * candidate[j];
    }
    apply_limit(cell_, attrs_.cell_limit);
    requantize(cell_, node_.output(2));

    const std::span<float> hidden = open_gate(kOutput);
    copy_bytes(candidate.data(), cell_.data(), cell_.size_bytes());
    math_.activate(candidate, attrs_.cell_activation);
    for (size_t j = 0; j < hidden.size(); ++j) hidden[j] *= candidate[j];
    return hidden;
  }

  void project(std::span<float> hidden) {
    const Tensor* projection = node_.optional_input(kRecurrentProjection);
    if (projection == nullptr) return copy_bytes(state_.data(), hidden.data(), state_.size_bytes());
    if (attrs_.hidden_step > 0) round_to_steps(hidden, attrs_.hidden_step, INT16_MIN, INT16_MAX);
    const float* bias = vector(kRecurrentProjectionBias, 0);
    for (size_t j = 0; j < state_.size(); ++j) state_[j] = bias != nullptr ? bias[j] : 0;
    math_.add_product(hidden, *projection, state_, 0);
    apply_limit(state_, attrs_.projection_limit);
  }

  const Node& node_;
  const RecurrentMath& math_;
  RecurrentAttrs attrs_;
  std::span<float> gates_;
  std::span<float> state_;
  std::span<float> cell_;
};

bool is_matrix(const Tensor& tensor, int64_t rows, int64_t columns) {
  const Quantization& quantization = tensor.quantization;
  bool is_symmetric = tensor.type == DType::kInt8 && (quantization.count <= 1 || quantization.axis == 1);
  for (int32_t column = 0; column < quantization.count; ++column) is_symmetric &= quantization.zero_point(column) == 0;
  return tensor.shape == Shape{rows, columns} && (tensor.type == DType::kFloat32 || is_symmetric);
}

bool is_absent_or_vector(const Tensor* tensor, int64_t length) {
  return tensor == nullptr || (tensor->type == DType::kFloat32 && tensor->elements() == length);
}

}  // namespace

Status infer_recurrent(const Node& node) {
  const RecurrentAttrs attrs = attrs_of(node);
  const Tensor& gates = node.input(kRecurrentGates);
  const Tensor& weights = node.input(kRecurrentWeights);
  THIMBLE_TRY(require_known(attrs.cell));
  THIMBLE_TRY(require_real(node));
  THIMBLE_TRY(require_rank(gates, 3, "the sequence"));
  THIMBLE_TRY(require_rank(weights, 2, "the recurrent weights"));
  THIMBLE_TRY(require_same_encoding(node.output(0), node.output(1)));
  const int64_t width = gates.shape[2];
  const int64_t cells = width / gate_count(attrs.cell);
  const int64_t outputs = weights.shape[0];
  const Tensor* projection = node.optional_input(kRecurrentProjection);
  const Tensor* norm_scale = node.optional_input(kRecurrentNormScale);
  const Tensor* norm_bias = node.optional_input(kRecurrentNormBias);
  const bool fits =
      gates.type == DType::kFloat32 && width == cells * gate_count(attrs.cell) &&
      is_matrix(weights, outputs, is_gru(attrs.cell) ? width - cells : width) &&
      (projection != nullptr ? !is_gru(attrs.cell) && is_matrix(*projection, cells, outputs) : cells == outputs) &&
      is_absent_or_vector(node.optional_input(kRecurrentProjectionBias), outputs) &&
      is_absent_or_vector(node.optional_input(kRecurrentPeepholes), width) && is_absent_or_vector(norm_scale, width) &&
      is_absent_or_vector(norm_bias, width) && (norm_scale == nullptr) == (norm_bias == nullptr);
  THIMBLE_REQUIRE(fits, "gates {} {} do not fit recurrent weights {} {} and the other inputs", gates.type, gates.shape,
                  weights.type, weights.shape);
  for (const UnaryAttrs& activation : {attrs.activation, attrs.gate_activation, attrs.cell_activation}) {
    THIMBLE_REQUIRE(is_recurrent_activation(activation.function), "a recurrent layer cannot have this activation");
  }
  const int64_t batches = gates.shape[attrs.time_major != 0 ? 1 : 0];
  if (const Tensor* lengths = node.optional_input(kRecurrentLengths)) {
    THIMBLE_TRY(require_indices(*lengths, "the lengths"));
    THIMBLE_REQUIRE(lengths->elements() == batches, "lengths of shape {} do not fit {} sequences", lengths->shape,
                    batches);
  }
  node.output(0).shape = {gates.shape[0], gates.shape[1], outputs};
  node.output(1).shape = {batches, outputs};
  node.output(2).shape = {batches, cells};
  return {};
}

Status run_recurrent(const Node& node, const RecurrentMath& math, Pool& scratch) {
  return Layer(node, math).run(scratch);
}

Status evaluate_recurrent(const Node& node, Workspace& workspace) {
  const auto multiply = [](const auto&... operands) { add_product(operands...); };
  const auto activate = [](const auto&... operands) { apply_activation(operands...); };
  return run_recurrent(node, {multiply, activate}, workspace.scratch);
}

}  // namespace thimble
