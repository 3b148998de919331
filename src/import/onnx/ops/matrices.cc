// Matrix products and other operators on the last two axes.
#include "import/common/matrices.h"
#include "import/common/arithmetic.h"
#include "import/common/arranging.h"
#include "import/onnx/mappings.h"
#include "import/onnx/ops/layers.h"

namespace thimble::onnx {
namespace {

bool is_vector(const Builder& b, Value x) { return b.has_rank(x) && b.rank(x) == 1; }

Operands matmul(Lowering& node) { return {matrix_product(node.b, node.input(0), node.weights(1))}; }

Operands general_product(Lowering& node) {
  return {gemm(node, node.input(0), node.weights(1), node.optional_input(2))};
}

Operands grouped_matmul(Lowering& node) {
  Builder& b = node.b;
  const Value groups = node.input(2);
  const Value rows = node.input(0).unsqueeze({1, 2});
  const Value products =
      b.squeeze(lower::matmul(b, rows, b.gather(node.input(1), groups), false, node.flag("transB")), {2});
  return {node.has_input(3) ? b.add(products, b.gather(node.input(3), groups)) : products};
}

Operands einsum(Lowering& node) {
  std::string equation = node.text("equation");
  std::erase(equation, ' ');
  return {lower::einsum(node.b, equation, node.inputs())};
}

Operands determinant(Lowering& node) {
  Builder& b = node.b;
  const Values parts = b.emit_many(Op::kSolve, {}, {node.input(0)}, std::vector<Encoding>(3, DType::kFloat64));
  const Expr result = Expr(b, parts[2]).apply(UnaryFn::kExp) * parts[1];
  return {b.reshape(result.to(node.input(0).type()), lower::dims_of(b, node.input(0), 0, -2))};
}

Operands triangle(Lowering& node) {
  return {lower::triangle(node.b, node.input(0), node.has_input(1) ? Value(node.input(1)) : node.b.ints({0}),
                          node.flag("upper", true))};
}

constexpr Mapping kMappings[] = {
    {"Det", determinant}, {"Einsum", einsum},  {"Gemm", general_product}, {"GroupedMatMul", grouped_matmul},
    {"MatMul", matmul},   {"Trilu", triangle},
};

}  // namespace

Mappings matrices_mappings() { return kMappings; }

Value matrix_product(Builder& b, Value left, Value right, const std::optional<Encoding>& output) {
  const bool is_layer = b.is_constant(right) && b.rank(right) == 2;
  const bool are_both_bytes = b.encoding(left).is_quantized() && b.encoding(right).scales.size() == 1;
  right = is_layer ? layer_weights(b, right, 1) : are_both_bytes ? right : lower::dequantized(b, right);
  if (is_vector(b, right)) return b.squeeze(matrix_product(b, left, b.unsqueeze(right, {1}), output), {-1});
  if (is_vector(b, left)) return b.squeeze(matrix_product(b, b.unsqueeze(left, {0}), right, output), {-2});
  return lower::matmul(b, left, right, false, false, output);
}

Value gemm(const Lowering& node, Value left, Value right, Value added) {
  Builder& b = node.b;
  const auto scaled = [&](Value x, float factor) -> Value {
    return factor == 1 ? x : b.multiply(x, b.scalar(factor, is_float(b.type(x)) ? b.type(x) : DType::kFloat64));
  };
  const bool is_row = is_vector(b, left);
  Value product = lower::matmul(b, is_row ? b.unsqueeze(left, {0}) : left,
                                layer_weights(b, lower::with_rank(b, right, 2), node.flag("transB") ? 0 : 1),
                                !is_row && node.flag("transA"), node.flag("transB"));
  product = scaled(is_row ? b.squeeze(product, {0}) : product, node.real("alpha", 1));
  return added == kAbsent || node.real("beta", 1) == 0 ? product : b.add(product, scaled(added, node.real("beta", 1)));
}

}  // namespace thimble::onnx
