#include "ops/attention.h"

#include "ops/broadcast.h"
#include "ops/checks.h"

namespace thimble {
namespace {

// Between an operand's shape as it is stored and as [..., heads, rows, columns], either way.
Shape swap_heads(const AttentionAttrs& attrs, int operand, Shape shape) {
  if (((attrs.heads_after_rows >> operand) & 1) != 0 && shape.rank() >= 3) {
    std::swap(shape[shape.rank() - 3], shape[shape.rank() - 2]);
  }
  return shape;
}

Shape leading(const Shape& shape) { return Shape(std::span(shape.begin(), std::max(shape.rank() - 2, 0))); }

MatrixStrides find_strides(const AttentionAttrs& attrs, int operand, const Shape& stored, const Shape& batch) {
  const Shape own = swap_heads(attrs, operand, dense_strides(stored));
  Shape all;
  for (int axis = own.rank() - batch.rank() - 2; axis < own.rank(); ++axis) all.push_back(axis < 0 ? 0 : own[axis]);
  return {leading(all), all[all.rank() - 2], all.back()};
}

}  // namespace

Status settle_attention(const Node& node, AttentionGeometry& geometry) {
  const auto attrs = node.attrs<AttentionAttrs>();
  THIMBLE_TRY(require_real(node));
  Shape shapes[kAttentionOutput];
  geometry.batch = {};
  for (int operand = 0; operand < kAttentionOutput && node.optional_input(operand) != nullptr; ++operand) {
    shapes[operand] = swap_heads(attrs, operand, node.input(operand).shape);
    THIMBLE_TRY(broadcast_shapes(geometry.batch, leading(shapes[operand]), geometry.batch));
  }
  const auto& [q, k, v, mask] = shapes;
  const auto rows = [](const Shape& shape) { return shape.rank() < 2 ? 1 : static_cast<int>(shape[shape.rank() - 2]); };
  THIMBLE_REQUIRE(std::min({q.rank(), k.rank(), v.rank()}) >= 2 && q.back() == k.back() && rows(k) == rows(v),
                  "queries {}, keys {} and values {} do not fit each other", q, k, v);
  THIMBLE_REQUIRE(
      (rows(mask) == 1 || rows(mask) == rows(q)) && (mask.rank() == 0 || mask.back() == 1 || mask.back() == rows(k)),
      "a mask of shape {} does not fit {} queries and {} keys", mask, rows(q), rows(k));
  geometry.queries = rows(q);
  geometry.keys = rows(k);
  geometry.depth = static_cast<int>(q.back());
  geometry.value_depth = static_cast<int>(v.back());
  Shape output = geometry.batch;
  output.push_back(geometry.queries);
  output.push_back(geometry.value_depth);
  THIMBLE_REQUIRE(output.is_valid(), "the output {} is too large", output);
  geometry.output = swap_heads(attrs, kAttentionOutput, output);
  for (int operand = 0; operand < kAttentionOperands; ++operand) {
    const Tensor* input = node.optional_input(operand);
    const Shape stored = operand == kAttentionOutput ? geometry.output : (input != nullptr ? input->shape : Shape());
    geometry.strides[operand] = find_strides(attrs, operand, stored, geometry.batch);
  }
  return {};
}

Status infer_attention(const Node& node) {
  AttentionGeometry geometry;
  THIMBLE_TRY(settle_attention(node, geometry));
  node.output().shape = geometry.output;
  return {};
}

Status evaluate_attention(const Node& node, Workspace& workspace) {
  const auto attrs = node.attrs<AttentionAttrs>();
  AttentionGeometry geometry;
  THIMBLE_TRY(settle_attention(node, geometry));
  const Tensor* mask = node.optional_input(kAttentionMask);
  std::span<double> weights;
  THIMBLE_TRY(workspace.scratch.make(weights, geometry.keys));
  for (int64_t matrix = 0; matrix < geometry.batch.elements(); ++matrix) {
    int64_t starts[kAttentionOperands];
    for (int operand = 0; operand < kAttentionOperands; ++operand) {
      starts[operand] = strided_offset(geometry.batch, geometry.strides[operand].batch, matrix);
    }
    const auto place = [&](AttentionOperand operand, int row, int column) {
      return starts[operand] + row * geometry.strides[operand].row + column * geometry.strides[operand].column;
    };
    const auto element = [&](AttentionOperand operand, int row, int column) {
      return load_real(node.input(operand), place(operand, row, column));
    };
    const auto logit = [&](int query, int key) {
      double sum = 0;
      for (int k = 0; k < geometry.depth; ++k) sum += element(kQueries, query, k) * element(kKeys, key, k);
      double offset = mask != nullptr ? element(kAttentionMask, query, key) : 0;
      if (mask != nullptr && mask->type == DType::kBool) offset = offset != 0 ? 0 : -INFINITY;
      // In float32, where a mask of the lowest float swallows the product.
      return static_cast<float>(sum * attrs.scale + (attrs.causal != 0 && key > query ? -INFINITY : offset));
    };
    for (int query = 0; query < geometry.queries; ++query) {
      THIMBLE_TRY(workspace.spend(weights.size() * (uint64_t{1} + geometry.depth + geometry.value_depth)));
      double highest = -INFINITY;
      for (int key = 0; key < geometry.keys; ++key) highest = std::max(highest, weights[key] = logit(query, key));
      if (highest == -INFINITY && attrs.blind_rows_zero != 0) highest = 0;
      double total = 0;
      for (double& weight : weights) total += weight = std::exp(weight - highest);
      for (int column = 0; column < geometry.value_depth; ++column) {
        double sum = 0;
        for (int key = 0; key < geometry.keys; ++key) sum += weights[key] * element(kValues, key, column);
        store_real(node.output(), place(kAttentionOutput, query, column), total == 0 ? sum : sum / total);
      }
    }
  }
  return {};
}

}  // namespace thimble
