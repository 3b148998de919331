// What the kernels that multiply two activations are given. They lay one out as panels, and convolve the other by it.
#pragma once

#include "backends/cpu/layer.h"
#include "ops/tensor.h"

namespace thimble::cpu {

// One of the steps is 1, unless its axis has one element.
struct Matrix {
  const float* data = nullptr;
  size_t row_step = 0;
  size_t column_step = 0;
  int rows = 0;
  int columns = 0;

  Matrix transposed() const { return {data, column_step, row_step, columns, rows}; }
  Matrix some_rows(Range range) const {
    return {data + range.first * row_step, row_step, column_step, range.size(), columns};
  }
  uint64_t panel_floats() const { return static_cast<uint64_t>(rows) * round_up<uint64_t>(columns, kPanelWidth); }
};

// `left`, whose rows are dense, times the panels of a matrix with this many columns.
struct PanelProduct {
  Matrix left;
  const float* panels = nullptr;
  int columns = 0;
  const float* zeros = nullptr;  // a channel array
  float* output = nullptr;
  size_t output_step = 0;
};

// Turns some rows of scores into weights that are yet to be divided by their sums.
struct AttentionRows {
  float* scores = nullptr;
  size_t score_step = 0;
  Range queries;
  size_t keys = 0;
  float scale = 1;
  bool is_causal = false;
  bool blind_rows_zero = false;
  const std::byte* mask = nullptr;  // of query 0
  size_t mask_step = 0;             // in bytes
  bool mask_is_bool = false;
  bool mask_repeats = false;  // one element serves a row
  float* inverse_sums = nullptr;
};

// The copy's rows are dense, and `to_step` apart.
THIMBLE_PER_ISA(copy_matrix, void(const Matrix& from, float* to, size_t to_step))
// Takes three planes, `plane_step` elements apart, to `count` pixels.
THIMBLE_PER_ISA(interleave,
                void(const std::byte* from, size_t plane_step, std::byte* to, size_t count, size_t element_size))
THIMBLE_PER_ISA(pack_panels, void(const Matrix& from, float* panels))
THIMBLE_PER_ISA(multiply_panels, void(const PanelProduct& product))
// Adds one row times a matrix whose rows are dense.
THIMBLE_PER_ISA(add_row_product, void(const float* row, const Matrix& matrix, float* sums))
THIMBLE_PER_ISA(weigh_scores, void(const AttentionRows& rows))
THIMBLE_PER_ISA(scale_rows, void(const PanelProduct& product, const float* factors))

}  // namespace thimble::cpu
