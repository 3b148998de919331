#include "ops/matmul.h"

#include "ops/broadcast.h"
#include "ops/checks.h"
#include "ops/conv.h"
#include "ops/product.h"

namespace thimble {

Status settle_matmul(const Node& node, MatMulGeometry& geometry) {
  const auto attrs = node.attrs<MatMulAttrs>();
  const Shape& a = node.input(0).shape;
  const Shape& b = node.input(1).shape;
  const auto dim = [](const Shape& shape, bool last) { return static_cast<int>(shape[shape.rank() - (last ? 1 : 2)]); };
  THIMBLE_TRY(require_real(node));
  THIMBLE_REQUIRE(a.rank() >= 2 && b.rank() >= 2 && dim(a, attrs.transpose_a == 0) == dim(b, attrs.transpose_b != 0),
                  "matrices of shapes {} and {} cannot be multiplied", a, b);
  geometry.rows = dim(a, attrs.transpose_a != 0);
  geometry.depth = dim(a, attrs.transpose_a == 0);
  geometry.columns = dim(b, attrs.transpose_b == 0);
  const Shape a_batch(std::span(a.begin(), a.end() - 2));
  const Shape b_batch(std::span(b.begin(), b.end() - 2));
  THIMBLE_TRY(broadcast_shapes(a_batch, b_batch, geometry.batch));
  geometry.a_strides = broadcast_strides(a_batch, geometry.batch);
  geometry.b_strides = broadcast_strides(b_batch, geometry.batch);
  return {};
}

Status infer_matmul(const Node& node) {
  MatMulGeometry geometry;
  THIMBLE_TRY(settle_matmul(node, geometry));
  Shape& shape = node.output().shape = geometry.batch;
  shape.push_back(geometry.rows);
  shape.push_back(geometry.columns);
  return {};
}

Status evaluate_matmul(const Node& node, Workspace& workspace) {
  MatMulGeometry geometry;
  THIMBLE_TRY(settle_matmul(node, geometry));
  const auto attrs = node.attrs<MatMulAttrs>();
  const int64_t rows = geometry.rows;
  const int64_t columns = geometry.columns;
  const int64_t depth = geometry.depth;
  const auto find_run = [&](int batch, int row, int k) {
    const int64_t matrix = strided_offset(geometry.batch, geometry.a_strides, batch) * rows * depth;
    return matrix + (attrs.transpose_a != 0 ? k * rows + row : row * depth);
  };
  const auto find_weight = [&](int batch, int column, int k) {
    const int64_t matrix = strided_offset(geometry.batch, geometry.b_strides, batch) * columns * depth;
    return matrix + (attrs.transpose_b != 0 ? column * depth + k : k * columns + column);
  };
  return evaluate_product(node,
                          {.batches = static_cast<int>(geometry.batch.elements()),
                           .rows = geometry.rows,
                           .columns = geometry.columns,
                           .runs = attrs.transpose_a != 0 ? geometry.depth : 1,
                           .run_length = attrs.transpose_a != 0 ? 1 : geometry.depth,
                           .batch_stride = rows * columns,
                           .row_stride = columns,
                           .batches_are_groups = false,
                           .is_quantized = node.input(1).is_quantized_8bit() && is_quantized_conv(node),
                           .clamp = {},
                           .find_run = find_run,
                           .find_weight = find_weight},
                          workspace);
}

}  // namespace thimble
