#include "ops/product.h"

#include "ops/conv.h"

namespace thimble {
namespace {

// Rows are decoded this many at a time, which spreads the cost of decoding each weight.
constexpr int kBlockRows = 64;

// Sums are doubles, or integers that wrap.
template <class Sum>
Sum load(const Tensor& tensor, int64_t index, int channel) {
  if constexpr (std::is_floating_point_v<Sum>) {
    return load_real(tensor, index);
  } else {
    return static_cast<Sum>(load_int(tensor, index)) - static_cast<Sum>(tensor.quantization.zero_point(channel));
  }
}

void store(const Node& node, const Product& product, int64_t index, int channel, double sum) {
  if (const Tensor* bias = node.optional_input(2)) sum += load_real(*bias, channel);
  store_real(node.output(), index, product.clamp.apply(sum));
}

void store(const Node& node, const Product& product, int64_t index, int channel, uint64_t sum) {
  if (const Tensor* bias = node.optional_input(2)) sum += static_cast<uint64_t>(load_int(*bias, channel));
  if (product.is_quantized) {
    const float steps = static_cast<float>(static_cast<int32_t>(sum)) * conv_multiplier(node, channel);
    store_int(node.output(), index, Requantizer(node.output(), product.clamp)(steps));
  } else {
    store_int(node.output(), index, product.clamp.apply_int(static_cast<int64_t>(sum)));
  }
}

// Fills `block` as [depth, rows].
template <class Sum>
void load_rows(const Tensor& x, const Product& product, int batch, int first_row, int rows, Sum* block) {
  for (int row = 0; row < rows; ++row) {
    int64_t at = row;
    for (int run = 0; run < product.runs; ++run) {
      const int64_t start = product.find_run(batch, first_row + row, run);
      for (int i = 0; i < product.run_length; ++i, at += rows) block[at] = start < 0 ? 0 : load<Sum>(x, start + i, 0);
    }
  }
}

template <class Sum>
Status multiply(const Node& node, const Product& product, Workspace& workspace) {
  const int depth = product.runs * product.run_length;
  Sum* block = nullptr;
  THIMBLE_TRY(workspace.scratch.make(block, static_cast<uint64_t>(depth) * std::min(product.rows, kBlockRows) + 1));
  for (int batch = 0; batch < product.batches; ++batch) {
    for (int first_row = 0, rows = 0; first_row < product.rows; first_row += rows) {
      rows = std::min(product.rows - first_row, kBlockRows);
      if (depth > 0) load_rows(node.input(0), product, batch, first_row, rows, block);
      for (int column = 0; column < product.columns; ++column) {
        THIMBLE_TRY(workspace.spend(static_cast<uint64_t>(depth) * rows));
        const int channel = (product.batches_are_groups ? batch * product.columns : 0) + column;
        Sum sums[kBlockRows] = {};
        const Sum* values = block;
        for (int k = 0; k < depth; ++k, values += rows) {
          const Sum weight = load<Sum>(node.input(1), product.find_weight(batch, column, k), channel);
          for (int row = 0; row < rows; ++row) sums[row] += weight * values[row];
        }
        const int64_t start = batch * product.batch_stride + first_row * product.row_stride + column;
        for (int row = 0; row < rows; ++row) store(node, product, start + row * product.row_stride, channel, sums[row]);
      }
    }
  }
  return {};
}

}  // namespace

Status evaluate_product(const Node& node, const Product& product, Workspace& workspace) {
  const Tensor* bias = node.optional_input(2);
  const bool is_fractional = node.input(0).is_fractional() || node.input(1).is_fractional() ||
                             node.output().is_fractional() || (bias != nullptr && bias->is_fractional());
  return is_fractional && !product.is_quantized ? multiply<double>(node, product, workspace)
                                                : multiply<uint64_t>(node, product, workspace);
}

}  // namespace thimble
