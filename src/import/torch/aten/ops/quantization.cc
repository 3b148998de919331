// Simulated quantization, and the quantize and dequantize steps of PyTorch 2's export flow.
#include "import/torch/aten/operands.h"
#include "import/torch/aten/ops/mappings.h"

namespace thimble::torch {
namespace {

// A scale or zero point: one number, or one for each place along `axis`.
Expr parameter(const Call& c, std::string_view name) {
  const Expr given = c.value(name, DType::kFloat32);
  return c.has("axis") ? along_axis(c, given, c.self(), c.axis("axis", c.self())) : given.reshape({});
}

// PyTorch multiplies by the reciprocal of the scale.
Expr unbounded_steps(const Call& c) {
  return (c.self() * parameter(c, "scale").apply(UnaryFn::kReciprocal)).apply(UnaryFn::kRound) +
         parameter(c, "zero_point");
}

Expr steps(const Call& c) { return unbounded_steps(c).clamp(c.single("quant_min"), c.single("quant_max")); }

Value from_steps(const Call& c, Expr whole) {
  return (c.has("zero_point") ? whole - parameter(c, "zero_point") : whole) * parameter(c, "scale");
}

Value fake_quantize(Call& c) { return from_steps(c, steps(c)); }

Datum fake_quantize_with_mask(Call& c) { return c.tuple({fake_quantize(c), steps(c).equals(unbounded_steps(c))}); }

// Thimble's own encoding, if one with a fixed scale for the whole of an 8-bit type is meant. The optimizer makes
// integer operators of what lies between such steps.
std::optional<Encoding> encoding_of(const Call& c) {
  const DType type = c.dtype({});
  const bool is_fixed = c["scale"].is_number() && c["scale"].is_known() && c["zero_point"].is_known();
  if (!is_fixed || !is_8bit(type) || c.integer("quant_min") != min_value(type) ||
      c.integer("quant_max") != max_value(type))
    return std::nullopt;
  return Encoding(type, c.single("scale"), static_cast<int32_t>(c.integer("zero_point")));
}

Value quantize(Call& c) {
  const std::optional<Encoding> encoding = encoding_of(c);
  return encoding ? c.b.emit(Op::kReinterpret, {}, {c.b.cast(c.self(), *encoding)}, encoding->type)
                  : Value(steps(c).to(c.dtype({})));
}

Value dequantize(Call& c) {
  const std::optional<Encoding> encoding = encoding_of(c);
  if (!encoding) return from_steps(c, c.self().to(DType::kFloat32));
  return c.b.cast(c.b.emit(Op::kReinterpret, {}, {c.self()}, *encoding), DType::kFloat32);
}

constexpr const char* kPerTensor = "self scale zero_point quant_min quant_max dtype";
constexpr const char* kPerChannel = "self scale zero_point axis quant_min quant_max dtype";

constexpr Mapping kMappings[] = {
    {"fake_quantize_per_channel_affine", "self scale zero_point axis quant_min quant_max", fake_quantize},
    {"fake_quantize_per_tensor_affine", "self scale zero_point quant_min quant_max", fake_quantize},
    {"fake_quantize_per_channel_affine_cachemask", "self scale zero_point axis quant_min quant_max",
     fake_quantize_with_mask},
    {"fake_quantize_per_tensor_affine_cachemask", "self scale zero_point quant_min quant_max", fake_quantize_with_mask},
    {"quantized_decomposed::dequantize_per_channel", kPerChannel, dequantize},
    {"quantized_decomposed::dequantize_per_tensor", kPerTensor, dequantize},
    {"quantized_decomposed::quantize_per_channel", kPerChannel, quantize},
    {"quantized_decomposed::quantize_per_tensor", kPerTensor, quantize},
};

}  // namespace

Mappings quantization_mappings() { return kMappings; }

}  // namespace thimble::torch
