// Products, diagonals and linear algebra.
#include "import/common/matrices.h"

#include "import/common/rows.h"
#include "import/common/slicing.h"
#include "import/tensorflow/ops/fused.h"
#include "import/tensorflow/ops/mappings.h"
#include "import/tensorflow/ops/operands.h"
#include "import/tensorflow/ops/windows.h"
#include "ops/linear_algebra.h"

namespace thimble::tf {
namespace {

Value multiply(Builder& b, Value left, Value right, bool transpose_left, bool transpose_right) {
  if (b.type(left) != DType::kComplex64) return lower::matmul(b, left, right, transpose_left, transpose_right);
  const auto times = [&](Value (*left_part)(Builder&, Value), Value (*right_part)(Builder&, Value)) {
    return Expr(b, lower::matmul(b, left_part(b, left), right_part(b, right), transpose_left, transpose_right));
  };
  using lower::imaginary_part;
  using lower::real_part;
  return lower::make_complex(b, times(real_part, real_part) - times(imaginary_part, imaginary_part),
                             times(real_part, imaginary_part) + times(imaginary_part, real_part));
}

Values matmul(Lowering& node) {
  const Value result =
      multiply(node.b, node.input(0), node.input(1), node.flag("transpose_a"), node.flag("transpose_b"));
  return {apply_fused_steps(node, DataFormat(node, 2), result)};
}

// Its hints of sparseness change nothing in the result.
Values sparse_matmul(Lowering& node) {
  return {multiply(node.b, operand(node, 0).to(DType::kFloat32), operand(node, 1).to(DType::kFloat32),
                   node.flag("transpose_a"), node.flag("transpose_b"))};
}

Values batch_matmul(Lowering& node) {
  const auto side = [&](size_t input, const char* adjoint) {
    const Value x = operand(node, input).to(node.type("Tout", node.b.type(node.input(input))));
    return node.flag(adjoint) ? lower::conjugate(node.b, x) : x;
  };
  return {multiply(node.b, side(0, "adj_x"), side(1, "adj_y"), node.flag("adj_x"), node.flag("adj_y"))};
}

Values einsum(Lowering& node) { return {lower::einsum(node.b, node.text("equation"), node.inputs())}; }

Values diag(Lowering& node) {
  const Value shape = node.b.shape(node.input(0));
  return {node.b.reshape(lower::matrix_diag(node.b, operand(node, 0).flat()), node.b.concat({shape, shape}, 0))};
}

Values diag_part(Lowering& node) {
  Builder& b = node.b;
  const Value shape = lower::dims_of(b, node.input(0), 0, b.rank(node.input(0)) / 2);
  const Value side = lower::product_of(b, shape);
  return {b.reshape(lower::matrix_diag_part(b, b.reshape(node.input(0), b.concat({side, side}, 0))), shape)};
}

// Only the third version has `align`; the second aligns left.
lower::Diagonals diagonals(const Lowering& node, size_t input) {
  if (input >= node.input_count()) return {};
  const Dims range = lower::constant_ints(node.b, node.input(input), "the range of diagonals");
  expect(range.size() == 1 || range.size() == 2, "the range of diagonals must be one or two numbers");
  const std::string align = node.text("align", node.op().ends_with("V3") ? "RIGHT_LEFT" : "LEFT_LEFT");
  return {range.front(), range.back(), align.starts_with("RIGHT"), align.ends_with("RIGHT")};
}

Values matrix_diag(Lowering& node) {
  return {lower::matrix_diag(node.b, node.input(0), diagonals(node, 1), node.optional_input(2), node.optional_input(3),
                             node.optional_input(4))};
}

Values matrix_diag_part(Lowering& node) {
  return {lower::matrix_diag_part(node.b, node.input(0), diagonals(node, 1), node.optional_input(2))};
}

Values matrix_set_diag(Lowering& node) {
  return {lower::matrix_set_diag(node.b, node.input(0), node.input(1), diagonals(node, 2))};
}

Values band_part(Lowering& node) { return {lower::band_part(node.b, node.input(0), node.input(1), node.input(2))}; }

Value adjoint_if_asked(const Lowering& node, Value x) {
  if (!node.flag("adjoint")) return x;
  Dims order = iota(0, node.b.rank(x));
  expect(order.size() >= 2, "a matrix has at least two dimensions");
  std::swap(order[order.size() - 2], order.back());
  return node.b.transpose(x, order);
}

Values solve(Builder& b, Value matrix, Value right = Value::kAbsent) {
  return b.emit_many(Op::kSolve, {}, {matrix, right}, std::vector(3, b.encoding(matrix)));
}

Values matrix_solve(Lowering& node) { return {solve(node.b, adjoint_if_asked(node, node.input(0)), node.input(1))[0]}; }

Values matrix_inverse(Lowering& node) {
  Builder& b = node.b;
  const Expr x = operand(node, 0);
  const Expr rows = lower::places(b, x, -1);
  return {solve(b, adjoint_if_asked(node, x), rows.unsqueeze({1}).equals(rows).to(x.type()))[0]};
}

// Reversing both axes makes a lower triangle an upper one, which needs no elimination.
Values triangular_solve(Lowering& node) {
  Builder& b = node.b;
  const bool is_lower = node.flag("lower", true);
  const Value triangle = lower::band_part(b, node.input(0), lower::index_scalar(b, is_lower ? -1 : 0),
                                          lower::index_scalar(b, is_lower ? 0 : -1));
  const auto upright = [&](Value x, const Dims& axes) {
    return is_lower == node.flag("adjoint") ? x : lower::reverse(b, x, b.ints(axes));
  };
  return {
      upright(solve(b, upright(adjoint_if_asked(node, triangle), {-2, -1}), upright(node.input(1), {-2}))[0], {-2})};
}

Values log_determinant(Lowering& node) {
  const Values outputs = solve(node.b, node.input(0));
  return {outputs[1], outputs[2]};
}

Values determinant(Lowering& node) {
  const Values parts = solve(node.b, operand(node, 0).to(DType::kFloat64));
  return {(Expr(node.b, parts[2]).apply(UnaryFn::kExp) * parts[1]).to(operand(node, 0).type())};
}

Values cholesky(Lowering& node) { return {node.b.emit(Op::kCholesky, {}, {node.input(0)})}; }

Values qr(Lowering& node) {
  const QrAttrs attrs = {node.flag("full_matrices") ? 1 : 0};
  return node.b.emit_many(Op::kQr, encode_attrs(attrs), {node.input(0)},
                          std::vector(2, node.b.encoding(node.input(0))));
}

// Those named "BatchMatrix" are the first names of the others.
constexpr Mapping kMappings[] = {
    {"BatchMatMul", batch_matmul},
    {"BatchMatMulV2", batch_matmul},
    {"BatchMatMulV3", batch_matmul},
    {"Einsum", einsum},
    {"MatMul", matmul},
    {"SparseMatMul", sparse_matmul},
    {"_FusedMatMul", matmul},

    {"BatchMatrixBandPart", band_part},
    {"BatchMatrixDiag", matrix_diag},
    {"BatchMatrixDiagPart", matrix_diag_part},
    {"BatchMatrixSetDiag", matrix_set_diag},
    {"Diag", diag},
    {"DiagPart", diag_part},
    {"MatrixBandPart", band_part},
    {"MatrixDiag", matrix_diag},
    {"MatrixDiagPart", matrix_diag_part},
    {"MatrixDiagPartV2", matrix_diag_part},
    {"MatrixDiagPartV3", matrix_diag_part},
    {"MatrixDiagV2", matrix_diag},
    {"MatrixDiagV3", matrix_diag},
    {"MatrixSetDiag", matrix_set_diag},
    {"MatrixSetDiagV2", matrix_set_diag},
    {"MatrixSetDiagV3", matrix_set_diag},

    {"BatchCholesky", cholesky},
    {"BatchMatrixDeterminant", determinant},
    {"BatchMatrixInverse", matrix_inverse},
    {"BatchMatrixSolve", matrix_solve},
    {"BatchMatrixTriangularSolve", triangular_solve},
    {"Cholesky", cholesky},
    {"LogMatrixDeterminant", log_determinant, "sign log_abs_determinant"},
    {"MatrixDeterminant", determinant},
    {"MatrixInverse", matrix_inverse},
    {"MatrixSolve", matrix_solve},
    {"MatrixTriangularSolve", triangular_solve},
    {"Qr", qr, "q r"},
};

}  // namespace

Mappings matrix_mappings() { return kMappings; }

}  // namespace thimble::tf
