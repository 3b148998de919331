#include "backends/plugin/attributes.h"

#include <array>
#include <bit>

#include "ops/conv.h"
#include "ops/elementwise.h"
#include "ops/matmul.h"
#include "ops/movement.h"
#include "ops/normalize.h"
#include "ops/pool.h"
#include "ops/reduce.h"
#include "ops/resize.h"

namespace thimble::plugin {
namespace {

// One word of an operator's attributes.
struct Field {
  const char* name;
  thimble_type type = THIMBLE_INT64;
  std::span<const char* const> choices = {};  // an enum's, which becomes a string
};

constexpr Field real(const char* name) { return {name, THIMBLE_FLOAT64}; }

template <class Enum, size_t kCount>
constexpr Field choice(const char* name, const char* const (&choices)[kCount]) {
  static_assert(kCount == static_cast<size_t>(Enum::kCount));
  return {name, THIMBLE_STRING, choices};
}

// clang-format off
constexpr const char* kUnaryFns[] = {
    "clamp", "abs", "negate", "sign", "square", "not", "floor", "ceil", "round", "truncate", "sqrt", "rsqrt",
    "reciprocal", "exp", "expm1", "log", "log1p", "sin", "cos", "tan", "asin", "acos", "atan", "sinh", "cosh", "tanh",
    "asinh", "acosh", "atanh", "erf", "erfc", "sigmoid", "softplus", "leaky_relu", "elu", "hard_sigmoid", "hard_swish",
    "swish", "gelu", "gelu_tanh", "is_nan", "is_inf", "is_finite", "round_away", "lgamma", "digamma", "erfinv",
    "pop_count"};
constexpr const char* kBinaryFns[] = {
    "add", "subtract", "multiply", "divide", "minimum", "maximum", "squared_difference", "prelu", "floor_divide",
    "remainder", "floor_mod", "power", "atan2", "and", "or", "xor", "shift_left", "shift_right"};
// clang-format on
constexpr const char* kCompareFns[] = {"equal", "not_equal", "less", "less_equal", "greater", "greater_equal"};
constexpr const char* kPaddings[] = {"explicit", "same", "same_lower"};
constexpr const char* kPoolFns[] = {"max", "average"};
constexpr const char* kReduceFns[] = {"sum", "mean", "product", "min", "max"};
constexpr const char* kResizeModes[] = {"nearest", "bilinear", "bicubic", "area"};
constexpr const char* kGrids[] = {"asymmetric", "half_pixel", "align_corners", "half_pixel_or_first"};
constexpr const char* kRoundings[] = {"floor", "half_up", "half_down", "ceil"};
constexpr const char* kPadModes[] = {"constant", "reflect", "symmetric", "edge", "wrap"};

// clang-format off
#define THIMBLE_CLAMP real("min"), real("max")
#define THIMBLE_WINDOW choice<Padding>("padding", kPaddings), {"stride_y"}, {"dilation_y"}, {"pad_top"}, \
                       {"pad_bottom"}, {"stride_x"}, {"dilation_x"}, {"pad_left"}, {"pad_right"}
constexpr Field kUnary[] = {choice<UnaryFn>("function", kUnaryFns), real("alpha"), real("beta")};
constexpr Field kBinary[] = {choice<BinaryFn>("function", kBinaryFns), THIMBLE_CLAMP};
constexpr Field kCompare[] = {choice<CompareFn>("function", kCompareFns)};
constexpr Field kConv[] = {THIMBLE_WINDOW, {"groups"}, THIMBLE_CLAMP};
constexpr Field kFullyConnected[] = {THIMBLE_CLAMP};
constexpr Field kMatMul[] = {{"transpose_a"}, {"transpose_b"}};
constexpr Field kNormalize[] = {real("epsilon"), {"groups"}, {"centered"}, THIMBLE_CLAMP};
constexpr Field kPool[] = {choice<PoolFn>("function", kPoolFns), {"height"}, {"width"}, THIMBLE_WINDOW, {"round_up"},
                           {"count_padding"}, THIMBLE_CLAMP};
constexpr Field kResize[] = {choice<ResizeMode>("mode", kResizeModes), choice<ResizeGrid>("grid", kGrids),
                             choice<NearestRounding>("rounding", kRoundings), real("step_y"), real("step_x"),
                             real("cubic_coefficient"), {"skip_outside"}, {"position_steps"}, {"divides"}};
constexpr Field kReduce[] = {choice<ReduceFn>("function", kReduceFns), {"keep_dims"}};
constexpr Field kSoftmax[] = {{"axis"}, real("beta"), {"logarithm"}};
constexpr Field kAxis[] = {{"axis"}};
constexpr Field kPad[] = {choice<PadMode>("mode", kPadModes)};
constexpr Field kGather[] = {{"axis"}, {"batch_dims"}};
#undef THIMBLE_WINDOW
#undef THIMBLE_CLAMP
// clang-format on

template <class Attrs>
constexpr auto kDefaults = std::bit_cast<std::array<uint32_t, sizeof(Attrs) / 4>>(Attrs{});

struct Schema {
  Op op;
  std::span<const Field> fields;
  const uint32_t* defaults;  // for the words that a node lacks
};

template <class Attrs, size_t kCount>
constexpr Schema schema(Op op, const Field (&fields)[kCount]) {
  static_assert(kCount == kDefaults<Attrs>.size(), "a plug-in that missed a new field would give wrong answers");
  return {op, fields, kDefaults<Attrs>.data()};
}

constexpr Schema kSchemas[] = {
    schema<UnaryAttrs>(Op::kUnary, kUnary),
    schema<BinaryAttrs>(Op::kBinary, kBinary),
    schema<CompareAttrs>(Op::kCompare, kCompare),
    schema<ConvAttrs>(Op::kConv, kConv),
    schema<ConvAttrs>(Op::kTransposeConv, kConv),
    schema<FullyConnectedAttrs>(Op::kFullyConnected, kFullyConnected),
    schema<MatMulAttrs>(Op::kMatMul, kMatMul),
    schema<NormalizeAttrs>(Op::kNormalize, kNormalize),
    schema<PoolAttrs>(Op::kPool, kPool),
    schema<ResizeAttrs>(Op::kResize, kResize),
    schema<ReduceAttrs>(Op::kReduce, kReduce),
    schema<SoftmaxAttrs>(Op::kSoftmax, kSoftmax),
    schema<AxisAttrs>(Op::kSplit, kAxis),
    schema<AxisAttrs>(Op::kConcat, kAxis),
    schema<PadAttrs>(Op::kPad, kPad),
    schema<GatherAttrs>(Op::kGather, kGather),
};

template <class T>
Status hold(T value, Pool& memory, thimble_tensor& tensor) {
  T* held = nullptr;
  THIMBLE_TRY(memory.make(held));
  *held = value;
  tensor.data = held;
  tensor.bytes = sizeof(T);
  return {};
}

Status decode(const Field& field, uint32_t word, Pool& memory, thimble_tensor& tensor) {
  tensor.type = field.type;
  if (field.type == THIMBLE_INT64) return hold<int64_t>(static_cast<int32_t>(word), memory, tensor);
  if (field.type == THIMBLE_FLOAT64) return hold<double>(std::bit_cast<float>(word), memory, tensor);
  const std::string_view text = word < field.choices.size() ? field.choices[word] : "unknown";
  return hold<String>({text.data(), text.size()}, memory, tensor);
}

}  // namespace

Status name_attributes(const Node& node, Pool& memory, thimble_node& view) {
  const Schema* found =
      std::find_if(std::begin(kSchemas), std::end(kSchemas), [&](const Schema& one) { return one.op == node.op; });
  if (found == std::end(kSchemas)) return {};
  std::span<thimble_attribute> attributes;
  THIMBLE_TRY(memory.make(attributes, found->fields.size()));
  for (size_t index = 0; index < attributes.size(); ++index) {
    const uint32_t word = index < node.attr_words.size() ? node.attr_words[index] : found->defaults[index];
    attributes[index].name = found->fields[index].name;
    THIMBLE_TRY(decode(found->fields[index], word, memory, attributes[index].value));
  }
  view.attributes = attributes.data();
  view.attribute_count = attributes.size();
  return {};
}

}  // namespace thimble::plugin
