// Activations, clamps and softmax.
#include "import/common/arranging.h"
#include "import/torch/aten/operands.h"
#include "import/torch/aten/ops/mappings.h"

namespace thimble::torch {
namespace {

using enum UnaryFn;

constexpr float kInfinity = INFINITY;

template <UnaryFn kFunction>
Value plain(Call& c) {
  return floating_self(c).apply(kFunction);
}

Value clamp_between(Call& c, std::string_view low, std::string_view high) {
  const auto is_fixed = [&](std::string_view name) { return !c[name].is_tensor() && c[name].is_known(); };
  const bool is_quantized = c.b.encoding(c.self()).is_quantized();
  Expr x = is_quantized ? c.self() : c.value("self", common_type(c, {"self", low, high}));
  // The operator's own bounds are float32.
  if (is_fixed(low) && is_fixed(high) && (is_quantized || x.type() == DType::kFloat32)) {
    const float highest = c.has(high) ? c.single(high) : kInfinity;
    return x.clamp(std::min(c.has(low) ? c.single(low) : -kInfinity, highest), highest);
  }
  if (c.has(low)) x = x.max(c.value(low, x.type()));
  return c.has(high) ? x.min(c.value(high, x.type())) : x;
}

Value clamp(Call& c) { return clamp_between(c, "min", "max"); }

Value elu(Call& c) {
  const Expr x = floating_self(c);
  const float alpha = c.single("alpha");
  if (is_exactly(c["input_scale"], 1)) return scaled(c, c.expr(c.b.unary(kElu, x, alpha)), "scale");
  return scaled(c, x.where(x > 0, scaled(c, x, "input_scale").apply(kExpm1) * alpha), "scale");
}

Value celu(Call& c) {
  const Expr x = floating_self(c);
  return x.where(x > 0, (x / c.real("alpha")).apply(kExpm1) * c.real("alpha"));
}

Value selu(Call& c) { return c.expr(c.b.unary(kElu, floating_self(c), 1.67326324F)) * 1.0507009873554805; }

Value gelu(Call& c) {
  return floating_self(c).apply(c.choice("approximate", {"none", "tanh"}) == 0 ? kGelu : kGeluTanh);
}

Value softplus(Call& c) {
  const Expr x = floating_self(c);
  const Expr steep = scaled(c, x, "beta");
  const Expr soft = is_exactly(c["beta"], 1) ? steep.apply(kSoftplus) : steep.apply(kSoftplus) / c.real("beta");
  // From the default threshold on, the two are the same in float32.
  return c.real("threshold") >= 20 && x.type() != DType::kFloat64 ? soft : soft.unless(steep > c.real("threshold"), x);
}

Value log_sigmoid(Call& c) { return -(-floating_self(c)).apply(kSoftplus); }

Value prelu(Call& c) {
  const Expr x = c.self();
  const Expr weight = c.value("weight").flat();
  return x.apply(BinaryFn::kPrelu, c.b.rank(x) < 2 ? weight.reshape({}) : along_axis(c, weight, x, 1));
}

Value random_leaky_relu(Call& c) {
  if (c.flag("training")) throw Error(unsupported("RReLU is not supported in training mode. Call eval() first"));
  return c.b.unary(kLeakyRelu, c.self(), (c.single("lower") + c.single("upper")) / 2);
}

Value hard_shrink(Call& c) { return c.self().unless(c.self().apply(kAbs) <= c.real("lambd"), 0); }

Value soft_shrink(Call& c) { return c.self() - c.self().min(c.real("lambd")).max(-c.real("lambd")); }

Value threshold(Call& c) {
  const Expr x = c.self();
  return x.unless(x <= c.value("threshold", x.type()), c.value("value", x.type()));
}

Value gated_linear(Call& c) {
  const Values halves = lower::split(c.b, c.self(), 2, c.axis("dim", c.self()));
  return c.expr(halves[0]) * c.expr(halves[1]).apply(kSigmoid);
}

template <bool kIsLogarithm>
Value softmax(Call& c) {
  const Expr x = c.value("self", c.flag("half_to_float") ? DType::kFloat32 : c.dtype(c.self().type()));
  expect(is_float(x.type()), "softmax needs floats, not {}", x.type());
  const SoftmaxAttrs attrs = {.axis = c.axis("dim", x), .logarithm = kIsLogarithm ? 1 : 0};
  return like_rank_zero(c, c.b.emit(Op::kSoftmax, attrs, {with_an_axis(c, x)}), x);
}

// A row that is masked whole gives zeros.
Value safe_softmax(Call& c) {
  const Expr is_hidden = c.self().equals(-HUGE_VAL).reduce(ReduceFn::kMin, {c.axis("dim", c.self())}, true);
  return c.expr(softmax<false>(c)).unless(is_hidden, 0);
}

constexpr Mapping kMappings[] = {
    {"celu", "self alpha=1", celu},
    {"clamp clip", "self min? max?", clamp},
    {"clamp_max", "self max", clamp},
    {"clamp_min", "self min", clamp},
    {"elu", "self alpha=1 scale? input_scale=1", elu},
    {"gelu", "self approximate=none", gelu},
    {"glu", "self dim=-1", gated_linear},
    {"hardshrink", "self lambd=0.5", hard_shrink},
    {"hardsigmoid", "self", [](Call& c) { return c.b.unary(kHardSigmoid, c.self(), 1.0F / 6, 0.5F); }},
    {"hardswish", "self", plain<kHardSwish>},
    {"hardtanh", "self min_val=-1 max_val=1", [](Call& c) { return clamp_between(c, "min_val", "max_val"); }},
    {"leaky_relu", "self negative_slope=0.01",
     [](Call& c) { return c.b.unary(kLeakyRelu, c.self(), c.single("negative_slope")); }},
    {"log_sigmoid", "self", log_sigmoid},
    {"log_softmax special_log_softmax", "self dim dtype?", softmax<true>},
    {"_log_softmax", "self dim half_to_float", softmax<true>},
    {"mish", "self", [](Call& c) -> Value { return c.self() * floating_self(c).apply(kSoftplus).apply(kTanh); }},
    {"prelu", "self weight", prelu},
    {"relu", "self", [](Call& c) -> Value { return c.self().clamp(0, kInfinity); }},
    {"relu6", "self", [](Call& c) -> Value { return c.self().clamp(0, 6); }},
    {"rrelu", "self lower=0.125 upper=0.33333333333 training? generator?", random_leaky_relu},
    {"rrelu_with_noise_functional", "self noise lower=0.125 upper=0.33333333333 training? generator?",
     [](Call& c) { return c.tuple({random_leaky_relu(c), c.value("noise")}); }},
    {"_safe_softmax", "self dim dtype?", safe_softmax},
    {"selu", "self", selu},
    {"sigmoid special_expit", "self", plain<kSigmoid>},
    {"silu", "self", plain<kSwish>},
    {"softmax special_softmax", "self dim dtype?", softmax<false>},
    {"_softmax", "self dim half_to_float", softmax<false>},
    {"softplus", "self beta=1 threshold=20", softplus},
    {"softshrink", "self lambd=0.5", soft_shrink},
    {"tanh", "self", plain<kTanh>},
    {"threshold", "self threshold value", threshold},
};

}  // namespace

Mappings activation_mappings() { return kMappings; }

}  // namespace thimble::torch
