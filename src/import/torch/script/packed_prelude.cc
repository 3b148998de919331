// The operators that quantization and optimize_for_mobile leave, and the classes that hold their weights.
//
// A quantized operator is spelled as dequantize, the float operator, quantize: the optimizer makes one integer operator
// of that. Weights stay quantized all along.
#include "import/torch/script/prelude.h"

namespace thimble::torch::script {
namespace {

constexpr std::string_view kQuantizedClasses = R"(
class LinearPackedParamsBase:
  def __setstate__(self, state):
    self.weight, self.bias = state
  def unpack(self):
    return (self.weight, self.bias)
  def bias(self):
    return self.bias
class Conv2dPackedParamsBase:
  def __setstate__(self, state):
    if isinstance(state[0], Tensor):
      ops.thimble.refuse("packed convolutions from before PyTorch 1.7")
    if isinstance(state[0], str):
      settings, weight, bias = torch.tolist(state[1][0]), state[1][1], state[2][0]
    else:
      settings, weight, bias = state[1], state[2][1], state[2][2]
    axes = settings[0]
    lists = []
    for index in range(4):
      torch.append(lists, torch.slice(settings, 1 + index * axes, 1 + (index + 1) * axes))
    self.weight, self.bias, self.groups, self.is_transposed = weight, bias, settings[-2], settings[-1] % 2 == 1
    self.stride, self.padding, self.dilation, self.output_padding = lists
  def unpack(self):
    return (self.weight, self.bias)
class EmbeddingPackedParamsBase:
  def __setstate__(self, state):
    self.weight = state[1][0]
)";

constexpr std::string_view kRecurrentClasses = R"(
class CellParamsBase:
  def __setstate__(self, state):
    if torch.len(state[4]) != 2:
      ops.thimble.refuse("quantized recurrent layers from before PyTorch 1.6")
    self.input_weights, self.state_weights = state[4]
    self.reduce_range = torch.any(state[3])
)";

constexpr std::string_view kMobileClasses = R"(
class LinearOpContext:
  def __setstate__(self, state):
    self.state = state
class Conv2dOpContext:
  def __setstate__(self, state):
    self.state = state
class TransposeConv2dOpContext:
  def __setstate__(self, state):
    self.state = state
)";

constexpr std::string_view kPrepacked = R"(
def _pack(state):
  packed = __torch__.torch.classes.xnnpack.LinearOpContext.__new__()
  packed.state = state
  return packed
def linear_clamp_prepack(weight, bias=None, low=None, high=None):
  return ops.prepacked._pack((weight, bias, low, high))
def conv2d_clamp_prepack(weight, bias, stride, padding, dilation, groups, low=None, high=None):
  return ops.prepacked._pack((weight, bias, stride, padding, dilation, groups, low, high))
def conv2d_transpose_clamp_prepack(weight, bias, stride, padding, extra, dilation, groups, low=None, high=None):
  return ops.prepacked._pack((weight, bias, stride, padding, extra, dilation, groups, low, high))
def _clamp(x, low, high):
  if torch.__or__(low is not None, high is not None):
    x = torch.clamp(x, low, high)
  return x
def linear_clamp_run(x, packed):
  weight, bias, low, high = packed.state
  return ops.prepacked._clamp(torch.linear(x, weight, bias), low, high)
def conv2d_clamp_run(x, packed):
  weight, bias, stride, padding, dilation, groups, low, high = packed.state
  return ops.prepacked._clamp(torch.conv2d(x, weight, bias, stride, padding, dilation, groups), low, high)
def conv2d_transpose_clamp_run(x, packed):
  weight, bias, stride, padding, extra, dilation, groups, low, high = packed.state
  y = torch.conv_transpose2d(x, weight, bias, stride, padding, extra, groups, dilation)
  return ops.prepacked._clamp(y, low, high)
)";

constexpr std::string_view kQuantized = R"(
def _like(x, y, scale, zero_point):
  return torch.quantize_per_tensor(y, scale, zero_point, ops.prim.dtype(x))

def linear_prepack(weight, bias=None):
  packed = __torch__.torch.classes.quantized.LinearPackedParamsBase.__new__()
  packed.weight, packed.bias = weight, bias
  return packed
def linear_prepack_fp16(weight, bias=None):
  return ops.quantized.linear_prepack(torch.to(torch.to(torch.clamp(weight, -65504, 65504), 5), 6), bias)
def conv_prepack(weight, bias, stride, padding, dilation, groups):
  packed = ops.quantized.conv_transpose_prepack(weight, bias, stride, padding, [0, 0, 0], dilation, groups)
  packed.is_transposed = False
  return packed
def conv_transpose_prepack(weight, bias, stride, padding, output_padding, dilation, groups):
  packed = ops.quantized.linear_prepack(weight, bias)
  packed.stride, packed.padding, packed.output_padding, packed.dilation = stride, padding, output_padding, dilation
  packed.groups, packed.is_transposed = groups, True
  return packed
def embedding_bag_prepack(weight):
  return ops.quantized.linear_prepack(weight)
def linear_unpack(packed):
  return packed.unpack()

def _convolve(x, axes, packed):
  return ops.thimble.convolution(x, packed.weight, packed.bias, axes, packed.stride, packed.padding, packed.dilation,
                                 packed.groups, packed.is_transposed, packed.output_padding)
def conv1d(x, packed, scale, zero_point):
  return ops.quantized._like(x, ops.quantized._convolve(torch.dequantize(x), 1, packed), scale, zero_point)
def conv2d(x, packed, scale, zero_point):
  return ops.quantized._like(x, ops.quantized._convolve(torch.dequantize(x), 2, packed), scale, zero_point)
def conv3d(x, packed, scale, zero_point):
  return ops.quantized._like(x, ops.quantized._convolve(torch.dequantize(x), 3, packed), scale, zero_point)
def conv2d_add(x, other, packed, scale, zero_point):
  y = ops.quantized._convolve(torch.dequantize(x), 2, packed) + torch.dequantize(other)
  return ops.quantized._like(x, y, scale, zero_point)
def linear(x, packed, scale, zero_point):
  return ops.quantized._like(x, ops.thimble.linear(torch.dequantize(x), packed.weight, packed.bias), scale, zero_point)
def matmul(x, other, scale, zero_point):
  return ops.quantized._like(x, torch.matmul(torch.dequantize(x), torch.dequantize(other)), scale, zero_point)
def cat(parts, dim, scale=None, zero_point=None):
  if scale is None:
    scale = torch.q_scale(parts[0])
  if zero_point is None:
    zero_point = torch.q_zero_point(parts[0])
  return ops.quantized._like(parts[0], torch.cat(torch.dequantize(parts), dim), scale, zero_point)

def _range(x):
  least = 0
  if ops.prim.dtype(x) == 12:
    least = -128
  return (least, least + 255)
def add_scalar(x, number):
  least, most = ops.quantized._range(x)
  step = torch.q_scale(x)
  steps = int(torch.round(float(number) / step))
  zero_point = torch.q_zero_point(x) - steps
  scale = step * (ops.prim.max(most, zero_point) - ops.prim.min(least, zero_point)) / (most - least)
  zero_point = ops.prim.min(ops.prim.max(zero_point, least), most)
  return ops.quantized._like(x, torch.dequantize(x) + steps * step, scale, zero_point)
def mul_scalar(x, number):
  least, most = ops.quantized._range(x)
  factor = float(number)
  scale, zero_point = torch.q_scale(x) * ops.prim.abs(factor), torch.q_zero_point(x)
  if factor < 0:
    zero_point = most + least - zero_point
  if factor == 0:
    scale, zero_point = 1., 0
  return ops.quantized._like(x, torch.dequantize(x) * factor, scale, zero_point)
def add(x, other, scale=None, zero_point=None):
  if scale is None:
    y = ops.quantized.add_scalar(x, other)
  else:
    y = ops.quantized._like(x, torch.dequantize(x) + torch.dequantize(other), scale, zero_point)
  return y
def mul(x, other, scale=None, zero_point=None):
  if scale is None:
    y = ops.quantized.mul_scalar(x, other)
  else:
    y = ops.quantized._like(x, torch.dequantize(x) * torch.dequantize(other), scale, zero_point)
  return y

def relu6(x, inplace=False):
  if inplace:
    y = torch.hardtanh_(x, 0., 6.)
  else:
    y = torch.hardtanh(x, 0., 6.)
  return y
def hardswish(x, scale, zero_point):
  return ops.quantized._like(x, torch.hardswish(torch.dequantize(x)), scale, zero_point)
def sigmoid(x, scale, zero_point):
  return ops.quantized._like(x, torch.sigmoid(torch.dequantize(x)), scale, zero_point)
def elu(x, scale, zero_point, alpha=1, output_scale=1, input_scale=1):
  return ops.quantized._like(x, torch.elu(torch.dequantize(x), alpha, output_scale, input_scale), scale, zero_point)
def celu(x, scale, zero_point, alpha=1):
  return ops.quantized._like(x, torch.celu(torch.dequantize(x), alpha), scale, zero_point)
def leaky_relu(x, slope, inplace, scale, zero_point):
  return ops.quantized._like(x, torch.leaky_relu(torch.dequantize(x), slope), scale, zero_point)
def prelu(x, weight, scale, zero_point):
  return ops.quantized._like(x, torch.prelu(torch.dequantize(x), torch.dequantize(weight)), scale, zero_point)
def softmax(x, dim, scale, zero_point):
  return ops.quantized._like(x, torch.softmax(torch.dequantize(x), dim), scale, zero_point)
def batch_norm(x, weight, bias, mean, variance, eps, scale, zero_point):
  y = torch.batch_norm(torch.dequantize(x), weight, bias, mean, variance, False, 0., eps, False)
  return ops.quantized._like(x, y, scale, zero_point)
def layer_norm(x, shape, weight, bias, eps, scale, zero_point):
  return ops.quantized._like(x, torch.layer_norm(torch.dequantize(x), shape, weight, bias, eps), scale, zero_point)
def group_norm(x, groups, weight, bias, eps, scale, zero_point):
  return ops.quantized._like(x, torch.group_norm(torch.dequantize(x), groups, weight, bias, eps), scale, zero_point)
def instance_norm(x, weight, bias, eps, scale, zero_point):
  y = torch.instance_norm(torch.dequantize(x), weight, bias, None, None, True, 0., eps, False)
  return ops.quantized._like(x, y, scale, zero_point)

# The weight is the rows' bytes, and a scale and a zero point for each row.
def embedding_byte(packed, indices, pruned_weights=False):
  rows, scales, zero_points = packed.weight
  scale = torch.embedding(torch.unsqueeze(scales, 1), indices)
  zero_point = torch.embedding(torch.unsqueeze(zero_points, 1), indices)
  return (torch.to(torch.embedding(rows, indices), 6) - zero_point) * scale
def embedding_bag_byte(packed, indices, offsets=None, scale_grad_by_freq=False, mode=0, pruned_weights=False,
                       per_sample_weights=None, compressed_indices_mapping=None, include_last_offset=False):
  if torch.__or__(pruned_weights, offsets is None):
    ops.thimble.refuse("pruned weights or no offsets")
  rows = ops.quantized.embedding_byte(packed, indices)
  places = torch.arange(torch.size(rows, 0))
  return torch.embedding_bag(rows, places, offsets, False, 0, False, per_sample_weights, include_last_offset)[0]

# Dynamic quantization rounds x to 8 bits, or 7, over the range of its own values.
def _rounded(x, reduce_range):
  low = torch.clamp(torch.min(x), None, 0.)
  step = (torch.clamp(torch.max(x), 0.) - low) / (255 - 128 * int(reduce_range))
  lowest = torch.round(low / torch.clamp(step, 1e-30))
  step = torch.clamp(step, 6.1e-05)
  return torch.minimum(torch.maximum(torch.round(x / step), lowest), lowest + 255) * step
def linear_dynamic(x, packed, reduce_range=False):
  if ops.prim.is_quantized(packed.weight):
    x = ops.quantized._rounded(x, reduce_range)
  return ops.thimble.linear(x, packed.weight, packed.bias)

# One step of an LSTM, whose state is [h, c], or of a GRU, whose state is [h].
def _step(gates, state, weights, reduce_range):
  hidden = ops.quantized.linear_dynamic(state[0], weights, reduce_range)
  if torch.len(state) == 2:
    admit, forget, candidate, emit = torch.chunk(gates + hidden, 4, -1)
    cell = torch.sigmoid(forget) * state[1] + torch.sigmoid(admit) * torch.tanh(candidate)
    state = [torch.sigmoid(emit) * torch.tanh(cell), cell]
  else:
    reset, update, candidate = torch.chunk(gates, 3, -1)
    own_reset, own_update, own_candidate = torch.chunk(hidden, 3, -1)
    candidate = torch.tanh(candidate + torch.sigmoid(reset + own_reset) * own_candidate)
    state = [(state[0] - candidate) * torch.sigmoid(update + own_update) + candidate]
  return state
def _direction(x, state, cell, is_reverse):
  gates = ops.quantized.linear_dynamic(x, cell.input_weights, cell.reduce_range)
  if is_reverse:
    gates = torch.flip(gates, [0])
  outputs = []
  for time in range(torch.size(gates, 0)):
    state = ops.quantized._step(torch.select(gates, 0, time), state, cell.state_weights, cell.reduce_range)
    torch.append(outputs, state[0])
  y = torch.stack(outputs)
  if is_reverse:
    y = torch.flip(y, [0])
  return (y, state)
def _layers(x, firsts, cells, layers, bidirectional, batch_first):
  if torch.dim(x) != 3:
    ops.prim.RaiseException("the input must have 3 dimensions")
  if batch_first:
    x = torch.transpose(x, 0, 1)
  directions = 1 + int(bidirectional)
  lasts = []
  for layer in range(layers):
    outputs = []
    for direction in range(directions):
      index = layer * directions + direction
      state = []
      for part in range(torch.len(firsts)):
        torch.append(state, torch.select(firsts[part], 0, index))
      y, state = ops.quantized._direction(x, state, cells[index], direction == 1)
      torch.append(outputs, y)
      torch.extend(lasts, state)
    x = torch.cat(outputs, 2)
  if batch_first:
    x = torch.transpose(x, 0, 1)
  results = [x]
  for part in range(torch.len(firsts)):
    torch.append(results, torch.stack(torch.slice(lasts, part, None, torch.len(firsts))))
  return results
def quantized_lstm_cell_dynamic(x, state, input_weights, state_weights, input_bias, state_bias):
  return ops.quantized._step(ops.quantized.linear_dynamic(x, input_weights, True), state, state_weights, True)
def quantized_gru_cell_dynamic(x, state, input_weights, state_weights, input_bias, state_bias):
  return ops.quantized._step(ops.quantized.linear_dynamic(x, input_weights, True), [state], state_weights, True)[0]
def _simple_step(x, state, input_weights, state_weights):
  return ops.quantized.linear_dynamic(x, input_weights, True) + ops.quantized.linear_dynamic(state, state_weights, True)
def quantized_rnn_tanh_cell_dynamic(x, state, input_weights, state_weights, input_bias, state_bias):
  return torch.tanh(ops.quantized._simple_step(x, state, input_weights, state_weights))
def quantized_rnn_relu_cell_dynamic(x, state, input_weights, state_weights, input_bias, state_bias):
  return torch.relu(ops.quantized._simple_step(x, state, input_weights, state_weights))
)";

}  // namespace

std::string_view packed_prelude(std::string_view qualifier) {
  constexpr std::pair<std::string_view, std::string_view> kSources[] = {
      {"quantized", kQuantized},
      {"prepacked", kPrepacked},
      {"__torch__.torch.classes.quantized", kQuantizedClasses},
      {"__torch__.torch.classes.rnn", kRecurrentClasses},
      {"__torch__.torch.classes.xnnpack", kMobileClasses}};
  for (const auto& [name, source] : kSources) {
    if (name == qualifier) return source;
  }
  return {};
}

}  // namespace thimble::torch::script
