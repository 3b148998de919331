// Operators that change a value's type, or pass it on.
#include "import/common/checks.h"
#include "import/common/text.h"
#include "import/onnx/mappings.h"
#include "ops/text.h"

namespace thimble::onnx {
namespace {

Value to_text(Builder& b, Expr x) {
  const FormatNumberAttrs attrs = {.notation = Notation::kShortest, .precision = 8};
  Expr text = lower::map_elements(b, Op::kFormatNumber, encode_attrs(attrs),
                                  {x.type() == DType::kBool ? x.to(DType::kInt8) : x}, DType::kString);
  if (!is_float(x.type())) return text;
  text = text.unless(x.apply(UnaryFn::kIsNan), lower::text_constant(b, "NaN"));
  return text.unless(x.equals(INFINITY), lower::text_constant(b, "INF"))
      .unless(x.equals(-INFINITY), lower::text_constant(b, "-INF"));
}

Operand convert(Builder& b, Expr x, DType to) {
  if (x.type() == to) return typed(b, x);
  if (to == DType::kString) return to_text(b, x);
  if (x.type() == DType::kString)
    x = lower::map_elements(b, Op::kParseNumber, {}, {x}, is_integer(to) ? to : DType::kFloat64);
  return typed(b, x, to);
}

Operands cast_to(Lowering& node, DType to) {
  // Rounding again what is computed in float32 would only cost time.
  return {node.element(0) == to && node.input(0).type() == computed_as(to) ? node.operand(0)
                                                                           : convert(node.b, node.input(0), to)};
}

Operands cast(Lowering& node) { return cast_to(node, node.dtype("to")); }
Operands cast_like(Lowering& node) { return cast_to(node, node.element(1)); }

Operands bit_cast(Lowering& node) {
  return {typed(node.b, node.b.emit(Op::kReinterpret, {}, {node.input(0).to(node.element(0))}, node.dtype("to")))};
}

Operands identity(Lowering& node) { return {node.operand(0)}; }

Operands dropout(Lowering& node) {
  Builder& b = node.b;
  if (node.has_input(2)) {
    const Expr trains = node.has_input(1) ? node.input(2) & (node.input(1) > 0) : node.input(2);
    if (b.known_ints(trains) == Dims{1}) node.refuse("training mode");
    lower::require(b, !trains, "Dropout in training mode is not supported");
  }
  if (!node.needs_output(1)) return {node.operand(0)};
  return {node.operand(0),
          b.broadcast(b.scalar(1, node.opset() < 10 ? node.input(0).type() : DType::kBool), b.shape(node.input(0)))};
}

constexpr Mapping kMappings[] = {
    {"BitCast", bit_cast}, {"Cast", cast}, {"CastLike", cast_like}, {"Dropout", dropout}, {"Identity", identity},
};

}  // namespace

Mappings casts_mappings() { return kMappings; }

}  // namespace thimble::onnx
