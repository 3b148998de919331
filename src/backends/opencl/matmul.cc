// Plans MatMul and Attention.
#include "ops/matmul.h"

#include "backends/opencl/lines.h"
#include "backends/opencl/movement.h"
#include "backends/opencl/product.h"
#include "ops/attention.h"
#include "ops/broadcast.h"

namespace thimble::opencl {
namespace {

// Attention goes through its queries in runs with about this many scores, so that its memory is bounded.
constexpr int64_t kMaxScores = 4 << 20;

Matrices dense_matrices(const Operand& operand, const Shape& batch_strides, int64_t rows, int64_t columns) {
  return {operand, scaled(batch_strides, rows * columns), 0, columns, 1};
}

Matrices transposed(Matrices matrices) {
  std::swap(matrices.row_stride, matrices.column_stride);
  return matrices;
}

Matrices from_row(Matrices matrices, int row) {
  matrices.start += row * matrices.row_stride;
  return matrices;
}

// Takes the scores of queries [first, first + count) of each matrix to their weights.
SoftmaxArgs weighing_args(const Node& node, const AttentionGeometry& geometry, const Operand& mask, int first,
                          int count) {
  const auto attrs = node.attrs<AttentionAttrs>();
  SoftmaxArgs args = {};
  args.lines = lines_along(geometry.batch.elements() * count, geometry.keys, 1);
  args.beta = attrs.scale;
  args.is_causal = attrs.causal;
  args.queries = count;
  args.first_query = first;
  args.blind_rows_zero = attrs.blind_rows_zero;
  if (node.optional_input(kAttentionMask) == nullptr) return args;
  const MatrixStrides& strides = geometry.strides[kAttentionMask];
  Shape shape = geometry.batch;
  Shape steps = strides.batch;
  shape.push_back(count);
  steps.push_back(strides.row);
  args.has_mask = 1;
  args.mask = mask.format;
  args.mask_rows.walk = walk_through(shape, {steps});
  args.mask_rows.walk.starts[0] = static_cast<int>(first * strides.row);
  args.mask_rows.strides[0] = static_cast<int>(strides.column);
  return args;
}

}  // namespace

bool accepts_matmul(const Node& node) { return node.op == Op::kMatMul && has_product_types(node); }

Status plan_matmul(Recorder& recorder, const Fused& fused) {
  const Node& node = *fused.first;
  const auto attrs = node.attrs<MatMulAttrs>();
  MatMulGeometry geometry;
  THIMBLE_TRY(settle_matmul(node, geometry));
  const int rows = geometry.rows;
  const int columns = geometry.columns;
  const int depth = geometry.depth;
  Operand a = recorder.read(node.input(0));
  const Operand b = recorder.read(node.input(1));
  if (attrs.transpose_a != 0) {
    const Shape& shape = node.input(0).shape;
    a = rearranged(recorder, a, {shape.product(0, shape.rank() - 2), rows, depth}, {int64_t{rows} * depth, 1, rows});
  }
  Epilogue epilogue;
  THIMBLE_TRY(epilogue.take(recorder, fused, {}, false));
  launch_product(recorder,
                 {geometry.batch, rows, columns, depth, dense_matrices(a, geometry.a_strides, rows, depth),
                  attrs.transpose_b != 0 ? transposed(dense_matrices(b, geometry.b_strides, columns, depth))
                                         : dense_matrices(b, geometry.b_strides, depth, columns),
                  dense_matrices(epilogue.y, dense_strides(geometry.batch), rows, columns)},
                 epilogue);
  return {};
}

bool accepts_attention(const Node& node) {
  if (node.op != Op::kAttention) return false;
  const Tensor* mask = node.optional_input(kAttentionMask);
  return is_float32(node.input(kQueries)) && is_float32(node.input(kKeys)) && is_float32(node.input(kValues)) &&
         is_float32(node.output()) && (mask == nullptr || is_float32(*mask) || mask->type == DType::kBool);
}

Status plan_attention(Recorder& recorder, const Fused& fused) {
  const Node& node = *fused.first;
  AttentionGeometry geometry;
  THIMBLE_TRY(settle_attention(node, geometry));
  const auto matrices = [&](AttentionOperand which, const Operand& operand) {
    return Matrices{operand, geometry.strides[which].batch, 0, geometry.strides[which].row, 1};
  };
  const Matrices queries = matrices(kQueries, recorder.read(node.input(kQueries)));
  const Matrices keys = matrices(kKeys, recorder.read(node.input(kKeys)));
  const Matrices values = matrices(kValues, recorder.read(node.input(kValues)));
  const Tensor* given_mask = node.optional_input(kAttentionMask);
  const Operand mask = given_mask != nullptr ? recorder.read_wide(*given_mask) : Operand();
  const Matrices output = matrices(kAttentionOutput, recorder.write(node.output(), values.operand.is_halves()));

  const int64_t per_query = geometry.batch.elements() * geometry.keys;
  const auto run =
      static_cast<int>(std::clamp<int64_t>(kMaxScores / std::max<int64_t>(per_query, 1), 1, geometry.queries));
  const Operand scores = recorder.temporary(format_of(node.output()), sizeof(float) * per_query * run);
  const Operand weights = recorder.temporary(scores.format, sizeof(float) * per_query * run);
  for (int first = 0; first < geometry.queries; first += run) {
    const int count = std::min(run, geometry.queries - first);
    const auto by_query = [&](const Operand& operand) {
      return dense_matrices(operand, dense_strides(geometry.batch), count, geometry.keys);
    };
    launch_product(recorder,
                   {geometry.batch, count, geometry.keys, geometry.depth, from_row(queries, first), transposed(keys),
                    by_query(scores)},
                   Epilogue(scores));
    launch_softmax(recorder, weights, scores, mask, weighing_args(node, geometry, mask, first, count));
    launch_product(recorder,
                   {geometry.batch, count, geometry.value_depth, geometry.keys, by_query(weights), values,
                    from_row(output, first)},
                   Epilogue(output.operand));
  }
  return {};
}

}  // namespace thimble::opencl
