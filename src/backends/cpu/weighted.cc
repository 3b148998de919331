#include "backends/cpu/weighted.h"

#include "backends/cpu/panels.h"
#include "ops/elementwise.h"
#include "ops/movement.h"

namespace thimble::cpu {
namespace {

// The node that alone reads the layer's output and gives a tensor just like it, if it can still be fused.
const Node* follower(const Planner& planner, const ConvTask& task, const Tensor& output, Op op, Numbers numbers) {
  const Node* next = task.fuses ? planner.sole_reader(output) : nullptr;
  if (next == nullptr || next->op != op || planner.is_covered(*next) || next->output().shape != output.shape) {
    return nullptr;
  }
  const bool has_numbers = std::all_of(next->inputs.begin(), next->inputs.end(),
                                       [&](const Tensor* input) { return consists_of(*input, numbers); });
  return has_numbers && consists_of(next->output(), numbers) ? next : nullptr;
}

// The Pad that only adds channels of zeros after its input's, if that is where the tensor comes from.
const Node* channel_padding(const Planner& planner, const Tensor& tensor) {
  const Node* pad = planner.producer(tensor);
  if (pad == nullptr || pad->op != Op::kPad || planner.sole_reader(tensor) == nullptr ||
      pad->attrs<PadAttrs>().mode != PadMode::kConstant || pad->optional_input(2) != nullptr) {
    return nullptr;
  }
  const Tensor& amounts = pad->input(1);
  for (int64_t index = 0; index < amounts.elements(); ++index) {
    const int64_t amount = load_int(amounts, index);
    if (amount < 0 || (amount > 0 && index != amounts.elements() - 1)) return nullptr;
  }
  return pad;
}

// Gives the Binary node, if it is fused.
const Node* fuse_residual(const Planner& planner, const ConvTask& task, Numbers numbers, const Tensor*& output,
                          Epilogue& epilogue, Fused& fused) {
  const Node* sum = follower(planner, task, *output, Op::kBinary, numbers);
  if (sum == nullptr || sum->attrs<BinaryAttrs>().function != BinaryFn::kAdd) return nullptr;
  const Tensor* residual = sum->inputs[sum->inputs[0] == output ? 1 : 0];
  if (residual->shape != output->shape) return nullptr;
  if (const Node* pad = channel_padding(planner, *residual)) {
    fused.add(*pad);
    residual = pad->inputs[0];
  }
  fused.add(*sum);
  output = &sum->output();
  const Clamp clamp = sum->attrs<BinaryAttrs>().clamp;
  epilogue.residual = &residual->data;
  epilogue.residual_channels = static_cast<int>(residual->shape.back());
  epilogue.residual_code = byte_code(*residual);
  epilogue.clamps_sum = !clamp.is_open();
  epilogue.sum_bounds = bounds(*output, clamp);
  return sum;
}

Status fuse_activation(Planner& planner, const ConvTask& task, const Tensor*& output, Epilogue& epilogue,
                       Fused& fused) {
  const int channels = task.geometry.out_channels;
  const Node* next = follower(planner, task, *output, Op::kUnary, Numbers::kFloat);
  if (next != nullptr) {
    if (next->attrs<UnaryAttrs>().function != UnaryFn::kHardSwish &&
        next->attrs<UnaryAttrs>().function != UnaryFn::kLeakyRelu) {
      return {};
    }
    epilogue.hard_swish = next->attrs<UnaryAttrs>().function == UnaryFn::kHardSwish;
  } else {
    next = follower(planner, task, *output, Op::kBinary, Numbers::kFloat);
    if (next == nullptr) return {};
    const auto attrs = next->attrs<BinaryAttrs>();
    const Tensor& slope = next->input(1);
    const bool is_by_channel =
        slope.elements() == 1 || (slope.elements() == channels && slope.shape.back() == channels);
    if (attrs.function != BinaryFn::kPrelu || !attrs.clamp.is_open() || !slope.is_constant || !is_by_channel) return {};
  }
  if (!epilogue.hard_swish) {
    float* slopes = nullptr;
    THIMBLE_TRY(make_channel_array(planner, channels, slopes));
    for (int channel = 0; channel < channels; ++channel) {
      slopes[channel] = next->op == Op::kUnary
                            ? next->attrs<UnaryAttrs>().alpha
                            : next->input(1).as<float>()[next->input(1).elements() == 1 ? 0 : channel];
    }
    epilogue.slopes = slopes;
  }
  fused.add(*next);
  output = &next->output();
  return {};
}

void begin(const ConvTask& task, WeightedLayer& layer, Fused& fused) {
  const ConvGeometry& geometry = task.geometry;
  fused.add(*task.node);
  layer.batch = geometry.batch;
  layer.y = geometry.y;
  layer.x = geometry.x;
  layer.in_channels = geometry.in_channels;
  layer.out_channels = geometry.out_channels;
  layer.padded_width = (geometry.x.output - 1) * geometry.x.stride + geometry.x.extent();
  layer.epilogue.clamps = !geometry.clamp.is_open();
  layer.epilogue.bounds = bounds(task.node->output(), geometry.clamp);
}

}  // namespace

bool has_tuned_weights(const Node& node, Numbers numbers) {
  const Tensor& filter = node.input(1);
  const Tensor* bias = node.optional_input(2);
  const Quantization& scales = filter.quantization;
  if (!maps(node, numbers) || !filter.is_constant || filter.rank() < 2 || filter.elements() == 0 ||
      (bias != nullptr && !bias->is_constant) || (scales.count > 1 && scales.axis != 0)) {
    return false;
  }
  return numbers == Numbers::kFloat ||
         (is_quantized_conv(node) &&
          std::count(scales.zero_points, scales.zero_points + scales.count, scales.zero_point()) == scales.count);
}

Status ConvTask::settle(const Node& given) {
  node = &given;
  filter = given.input(1).data;
  filter_code = byte_code(given.input(1));
  THIMBLE_TRY(settle_conv(given, geometry));
  variant = static_cast<uint64_t>(geometry.groups) << 8;
  return {};
}

float ConvTask::decoded_weight(int output, int64_t index) const {
  const Tensor& source = node->input(1);
  Tensor stored;
  stored.type = source.type;
  stored.data = const_cast<void*>(filter);
  const int channel = node_channel(output);
  return static_cast<float>(load_real(stored, index) - source.quantization.zero_point(channel)) *
         source.quantization.scale(channel);
}

Status plan_weighted_f32(Planner& planner, const ConvTask& task, WeightedLayer& layer, Fused& fused) {
  begin(task, layer, fused);
  float* bias = nullptr;
  THIMBLE_TRY(make_channel_array(planner, layer.out_channels, bias));
  if (const Tensor* given = task.node->optional_input(2)) {
    for (int channel = 0; channel < layer.out_channels; ++channel) {
      bias[channel] = static_cast<float>(load_real(*given, task.node_channel(channel)));
    }
  }
  layer.epilogue.bias = bias;
  const Tensor* output = &task.node->output();
  fuse_residual(planner, task, Numbers::kFloat, output, layer.epilogue, fused);
  THIMBLE_TRY(fuse_activation(planner, task, output, layer.epilogue, fused));
  connect(layer, task.node->input(0), *output);
  return {};
}

Status plan_weighted_q8(Planner& planner, const ConvTask& task, WeightedLayer& layer, Fused& fused) {
  begin(task, layer, fused);
  const Node& node = *task.node;
  const WordFormat format = dot_format(planner.isa());
  layer.input_code = byte_code(node.input(0));
  const auto staged_zero = static_cast<uint32_t>(format.depth == 4 ? layer.input_code.zero - format.offset : 0);
  const int32_t* weight_sums = nullptr;
  if (staged_zero != 0) THIMBLE_TRY(find_weight_sums(planner, task, weight_sums));
  uint32_t* bias = nullptr;
  float* scales = nullptr;
  THIMBLE_TRY(make_channel_array(planner, layer.out_channels, bias));
  THIMBLE_TRY(make_channel_array(planner, layer.out_channels, scales));
  const Tensor* given = node.optional_input(2);
  for (int output = 0; output < layer.out_channels; ++output) {
    const int channel = task.node_channel(output);
    if (given != nullptr) bias[output] = given->as<uint32_t>()[channel];
    if (staged_zero != 0) bias[output] -= staged_zero * static_cast<uint32_t>(weight_sums[output]);
    scales[output] = conv_multiplier(node, channel);
  }
  Epilogue& epilogue = layer.epilogue;
  epilogue.bias = bias;
  epilogue.scales = scales;
  const Tensor* output = &node.output();
  if (const Node* sum = fuse_residual(planner, task, Numbers::kQuantized, output, epilogue, fused)) {
    const QuantizedBinary rule(sum->attrs<BinaryAttrs>(), sum->input(0), sum->input(1), sum->output());
    const bool is_first = sum->inputs[0] == &node.output();
    epilogue.own_scale = is_first ? rule.a_scale : rule.b_scale;
    epilogue.residual_scale = is_first ? rule.b_scale : rule.a_scale;
  }
  const Bounds& own = epilogue.bounds;
  epilogue.only_saturates = epilogue.residual == nullptr && own.low + static_cast<float>(own.zero_point) == INT8_MIN &&
                            own.high - own.low == UINT8_MAX &&
                            *std::max_element(scales, scales + layer.out_channels) <= 0.5F;
  connect(layer, node.input(0), *output);
  return {};
}

}  // namespace thimble::cpu
