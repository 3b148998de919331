// Quantized tensors: making them, the layers that take quantized weights, and ATen's operators on them.
#include "import/common/arithmetic.h"
#include "import/common/channels_first.h"
#include "import/torch/aten/types.h"
#include "import/torch/script/builtins.h"
#include "import/torch/script/packed_operators.h"
#include "import/torch/script/prelude.h"
#include "ops/conv.h"

namespace thimble::torch::script {
namespace {

// Quantized operators that differ from another only in name.
constexpr std::pair<std::string_view, std::string_view> kSynonyms[] = {
    {"conv1d_prepack", "conv_prepack"},
    {"conv2d_prepack", "conv_prepack"},
    {"conv3d_prepack", "conv_prepack"},
    {"conv_transpose1d_prepack", "conv_transpose_prepack"},
    {"conv_transpose2d_prepack", "conv_transpose_prepack"},
    {"conv_transpose3d_prepack", "conv_transpose_prepack"},
    {"conv_transpose1d", "conv1d"},
    {"conv_transpose2d", "conv2d"},
    {"conv_transpose3d", "conv3d"},
    {"conv1d_unpack", "linear_unpack"},
    {"conv2d_unpack", "linear_unpack"},
    {"conv3d_unpack", "linear_unpack"},
    {"linear_unpack_fp16", "linear_unpack"},
    {"linear_dynamic_fp16", "linear_dynamic"},
    {"batch_norm1d", "batch_norm"},
    {"batch_norm2d", "batch_norm"},
    {"batch_norm3d", "batch_norm"},
};

// These give a view, the tensor itself or a fact about it, so they take it as it is.
constexpr std::string_view kTakeIntegers[] = {"alias",
                                              "chunk",
                                              "clone",
                                              "contiguous",
                                              "cpu",
                                              "detach",
                                              "dim",
                                              "dropout",
                                              "expand",
                                              "flatten",
                                              "len",
                                              "narrow",
                                              "numel",
                                              "permute",
                                              "reshape",
                                              "reshape_as",
                                              "select",
                                              "size",
                                              "slice",
                                              "split",
                                              "squeeze",
                                              "t",
                                              "transpose",
                                              "unbind",
                                              "unflatten",
                                              "unsqueeze",
                                              "view",
                                              "view_as",
                                              "movedim",
                                              "feature_dropout",
                                              "split_with_sizes",
                                              "expand_as",
                                              "is_floating_point",
                                              "is_contiguous"};

// The results of these have a set range, as 256 steps from `low`. Any other is quantized like its first operand.
struct FixedRange {
  std::string_view name;
  float low;
  float high;
};
constexpr FixedRange kFixedRanges[] = {{"sigmoid", 0, 1}, {"hardsigmoid", 0, 1}, {"tanh", -1, 1}};

double known_real(Flow& flow, const Datum& datum) {
  return (datum.is_tensor() ? Datum::number(flow.scope(), datum.value(flow.scope())) : datum).as_real();
}

int32_t as_zero_point(double value) { return static_cast<int32_t>(std::fmin(std::fmax(value, INT32_MIN), INT32_MAX)); }

Encoding per_tensor_encoding(Flow& flow, const Data& arguments, DType type) {
  return {type, static_cast<float>(known_real(flow, arguments[1])), as_zero_point(known_real(flow, arguments[2]))};
}

Value float_input(Flow& flow, const Datum& tensor) {
  const Value x = tensor.as_tensor().read(flow.scope());
  expect(flow.builder().type(x) == DType::kFloat32, "a float32 tensor is needed, not {}", flow.builder().type(x));
  return x;
}

Datum quantize(Flow& flow, const Data& arguments) {
  const Encoding encoding = per_tensor_encoding(flow, arguments, element_type(arguments[3].as_int()));
  return Tensor(flow.scope(), flow.builder().cast(float_input(flow, arguments[0]), encoding));
}

Datum quantize_per_channel(Flow& flow, const Data& arguments) {
  Builder& b = flow.builder();
  const Encoding encoding =
      per_channel_encoding(b, element_type(arguments[4].as_int()), arguments[1].value(flow.scope()),
                           arguments[2].value(flow.scope()), arguments[3].as_int());
  return Tensor(flow.scope(), b.cast(float_input(flow, arguments[0]), encoding));
}

Datum dequantize(Flow& flow, const Data& arguments) {
  const Budget::Level level(flow.budget());
  const Datum& given = arguments[0];
  if (given.is_tensor()) return Tensor(flow.scope(), lower::dequantized(flow.builder(), given.value(flow.scope())));
  if (!given.is_sequence()) return given;
  Data items;
  for (const Datum& item : given.items()) items.push_back(dequantize(flow, {item}));
  return given.kind() == Datum::Kind::kList ? Datum::list(std::move(items)) : Datum::tuple(std::move(items));
}

const Encoding& single_encoding(Flow& flow, const Datum& tensor) {
  const Encoding& encoding = flow.builder().encoding(tensor.as_tensor().read(flow.scope()));
  expect(encoding.scales.size() == 1, "a tensor with one scale is needed");
  return encoding;
}

Datum integers_of(Flow& flow, const Data& arguments) {
  const Value x = arguments[0].as_tensor().read(flow.scope());
  return Tensor(flow.scope(), flow.builder().emit(Op::kReinterpret, {}, {x}, flow.builder().type(x)));
}

Datum from_integers(Flow& flow, const Data& arguments) {
  const Value x = arguments[0].as_tensor().read(flow.scope());
  const Encoding encoding = per_tensor_encoding(flow, arguments, flow.builder().type(x));
  return Tensor(flow.scope(), flow.builder().emit(Op::kReinterpret, {}, {x}, encoding));
}

Value optional_tensor(Flow& flow, const Datum& datum) {
  return datum.is_none() ? Value::kAbsent : datum.as_tensor().read(flow.scope());
}

Datum linear(Flow& flow, const Data& arguments) {
  const Values inputs = {float_input(flow, arguments[0]), arguments[1].as_tensor().read(flow.scope()),
                         optional_tensor(flow, arguments[2])};
  return Tensor(flow.scope(), flow.builder().emit(Op::kFullyConnected, FullyConnectedAttrs{}, inputs));
}

// (x, weight, bias, axes, stride, padding, dilation, groups, is_transposed, output_padding). A 1-D layer may be packed
// as a 2-D one of height 1.
Datum convolution(Flow& flow, const Data& arguments) {
  Builder& b = flow.builder();
  const int64_t axes = arguments[3].as_int();
  const auto last_entries = [&](size_t index) {
    const Data& items = arguments[index].items();
    expect(axes >= 1 && axes <= std::ssize(items), "a packed convolution lacks a setting for an axis");
    Dims entries;
    for (const Datum& item : std::span(items).last(static_cast<size_t>(axes))) entries.push_back(item.as_int());
    return entries;
  };
  const lower::SpatialWindow window = {last_entries(4), last_entries(6), last_entries(5), last_entries(5)};
  const Value x = float_input(flow, arguments[0]);
  expect(b.rank(x) == axes + 2, "the input must have {} dimensions, not {}", axes + 2, b.rank(x));
  Value filter = arguments[1].as_tensor().read(flow.scope());
  if (const ValueInfo& packed = b.info(filter); axes == 1 && b.rank(filter) == 4 && packed.constant) {
    filter = b.constant(packed.encoding, {(*packed.dims)[0], (*packed.dims)[1], (*packed.dims)[3]}, *packed.constant);
  }
  const Value bias = optional_tensor(flow, arguments[2]);
  const int64_t groups = arguments[7].as_int();
  return Tensor(flow.scope(), arguments[8].as_bool()
                                  ? lower::transposed_convolution(b, x, filter, bias, window, groups, last_entries(9))
                                  : lower::convolution(b, x, filter, bias, window, groups));
}

// Of the first operand, or the first of a list, if that is quantized.
std::optional<Encoding> leading_quantization(Flow& flow, const Data& operands) {
  if (operands.empty()) return std::nullopt;
  const Datum& first = operands[0].is_sequence() && !operands[0].items().empty() ? operands[0].items()[0] : operands[0];
  if (!first.is_tensor()) return std::nullopt;
  const Encoding& encoding = flow.builder().encoding(first.value(flow.scope()));
  return encoding.is_quantized() ? std::optional(encoding) : std::nullopt;
}

Datum requantized(Flow& flow, const Datum& result, const Encoding& encoding) {
  if (result.is_sequence()) {
    for (Datum& item : result.items()) item = requantized(flow, item, encoding);
  }
  if (!result.is_tensor() || !is_float(flow.builder().type(result.value(flow.scope())))) return result;
  return Tensor(flow.scope(), flow.builder().cast(result.value(flow.scope()), encoding));
}

constexpr Builtin kBuiltins[] = {
    {"aten.quantize_per_tensor", 4, quantize},
    {"aten.quantize_per_channel", 5, quantize_per_channel},
    {"aten.dequantize", 1, dequantize},
    {"aten.int_repr", 1, integers_of},
    {"aten._make_per_tensor_quantized_tensor", 3, from_integers},
    {"aten.q_scale", 1, [](Flow& flow, const Data& a) { return Datum::real(single_encoding(flow, a[0]).scales[0]); }},
    {"aten.q_zero_point", 1,
     [](Flow& flow, const Data& a) { return Datum::integer(single_encoding(flow, a[0]).zero_points[0]); }},
    {"thimble.linear", 3, linear},
    {"thimble.convolution", 10, convolution},
};

}  // namespace

std::span<const Builtin> quantization_builtins() { return kBuiltins; }

std::vector<std::string> packed_operators() {
  std::vector<std::string> names;
  for (const auto& [synonym, meaning] : kSynonyms) names.push_back("quantized::" + std::string(synonym));
  for (const Builtin& builtin : kBuiltins) {
    if (builtin.name.starts_with("aten.")) names.emplace_back(builtin.name.substr(builtin.name.find('.') + 1));
  }
  for (const std::string space : {"quantized", "prepacked"}) {
    for (const auto& [name, function] : parse_source(prelude(space)).functions) {
      const bool is_helper = name.starts_with('_') || name == "conv_prepack" || name == "conv_transpose_prepack";
      if (!is_helper) names.push_back(space + "::" + name);
    }
  }
  std::ranges::sort(names);
  return names;
}

QuantizedName plain_quantized_name(std::string name) {
  constexpr std::string_view kRelu = "_relu";
  const size_t place = name.find(kRelu);
  const bool has_relu =
      place != std::string::npos && !name.ends_with("relu_cell_dynamic") && !name.ends_with("leaky_relu");
  if (has_relu) name.erase(place, kRelu.size());
  for (const auto& [synonym, meaning] : kSynonyms) {
    if (synonym == name) name = meaning;
  }
  return {name, has_relu};
}

Encoding per_channel_encoding(const Builder& b, DType type, Value scales, Value zero_points, int64_t axis) {
  if (!b.is_constant(scales) || !b.is_constant(zero_points)) {
    throw Error(unsupported("scales and zero points must be known before the model runs"));
  }
  expect(axis >= 0 && axis < kMaxRank, "a tensor is quantized along axis {}", axis);
  Encoding encoding = type;
  const std::vector<double> steps = *b.known_reals(scales);
  const std::vector<double> zeros = *b.known_reals(zero_points);
  for (const double step : steps) encoding.scales.push_back(static_cast<float>(step));
  for (const double zero : zeros) encoding.zero_points.push_back(as_zero_point(zero));
  if (steps.size() > 1) encoding.axis = static_cast<int32_t>(axis);
  return encoding;
}

Datum lower_aten(Flow& flow, const std::string& name, const Arguments& arguments) {
  std::optional<Encoding> encoding = leading_quantization(flow, arguments.positional);
  const bool is_in_place = name.ends_with('_') && !name.ends_with("__");
  const std::string plain = name.substr(0, name.size() - (is_in_place ? 1 : 0));
  const std::string_view bare = std::string_view(plain).substr(plain.find("::") + 2);
  if (!encoding || std::ranges::count(kTakeIntegers, bare) != 0) return lower_operator(flow.scope(), name, arguments);

  const FixedRange* range = std::ranges::find(kFixedRanges, bare, &FixedRange::name);
  if (range != std::end(kFixedRanges)) {
    const float scale = (range->high - range->low) / 256;
    encoding = Encoding(encoding->type, scale,
                        as_zero_point(static_cast<double>(min_value(encoding->type)) - range->low / scale));
  }
  const Arguments real = {dequantize(flow, {Datum::tuple(arguments.positional)}).items(), arguments.keywords};
  Datum result = requantized(flow, lower_operator(flow.scope(), name, real), *encoding);
  if (!is_in_place) return result;
  const Datum& target = arguments.positional[0];
  if (range == std::end(kFixedRanges)) {
    target.as_tensor().write(flow.scope(), result.value(flow.scope()));
    return target;
  }
  // A storage keeps its encoding, so only the result has the new values.
  flow.aliases().retire(target);
  return result;
}

}  // namespace thimble::torch::script
