// Products of two float activations.
#include "backends/cpu/conv_layers.h"
#include "backends/cpu/kernels/vector.h"
#include "backends/cpu/product_kernels.h"

namespace thimble::cpu::THIMBLE_ISA {
namespace {

constexpr int kSide = 4;

THIMBLE_INLINE void transpose_square(const float* from, size_t from_step, float* to, size_t to_step) {
  constexpr hn::FixedTag<float, kSide> kFour;
  const auto row = [&](size_t index) THIMBLE_LAMBDA { return load(kFour, from + index * from_step); };
  const auto even_low = hn::InterleaveLower(kFour, row(0), row(2));
  const auto even_high = hn::InterleaveUpper(kFour, row(0), row(2));
  const auto odd_low = hn::InterleaveLower(kFour, row(1), row(3));
  const auto odd_high = hn::InterleaveUpper(kFour, row(1), row(3));
  store(kFour, hn::InterleaveLower(kFour, even_low, odd_low), to);
  store(kFour, hn::InterleaveUpper(kFour, even_low, odd_low), to + to_step);
  store(kFour, hn::InterleaveLower(kFour, even_high, odd_high), to + 2 * to_step);
  store(kFour, hn::InterleaveUpper(kFour, even_high, odd_high), to + 3 * to_step);
}

// In strips a cache line wide. The last square of each side may overlap the one before.
void transpose(const Matrix& from, float* to, size_t to_step) {
  for (int strip = 0; strip < from.columns; strip += kPanelWidth) {
    for (int next_row = 0; next_row < from.rows; next_row += kSide) {
      const size_t row = std::min(next_row, from.rows - kSide);
      THIMBLE_KEEP_LOOP
      for (int next = strip; next < std::min(strip + kPanelWidth, from.columns); next += kSide) {
        const size_t column = std::min(next, from.columns - kSide);
        transpose_square(from.data + column * from.column_step + row, from.column_step, to + row * to_step + column,
                         to_step);
      }
    }
  }
}

template <class Element>
void interleave_as(const std::byte* planes, size_t step, std::byte* pixels, size_t count) {
  constexpr hn::ScalableTag<Element> kTag;
  constexpr size_t kCount = hn::MaxLanes(kTag);
  const auto* from = reinterpret_cast<const Element*>(planes);
  auto* to = reinterpret_cast<Element*>(pixels);
  size_t at = 0;
  THIMBLE_KEEP_LOOP
  for (; at + kCount <= count; at += kCount) {
    hn::StoreInterleaved3(load(kTag, from + at), load(kTag, from + step + at), load(kTag, from + 2 * step + at), kTag,
                          to + 3 * at);
  }
  THIMBLE_KEEP_LOOP
  for (at *= 3; at < 3 * count; ++at) to[at] = from[at % 3 * step + at / 3];
}

template <size_t kRows>
THIMBLE_INLINE void add_rows(const float* factors, const float* rows, size_t step, size_t columns, float* sums) {
  Floats splats[kRows];
  for (size_t row = 0; row < kRows; ++row) splats[row] = splat(factors[row]);
  for_vectors(columns, [&](size_t at, auto lanes) THIMBLE_LAMBDA {
    Floats sum = load(kFloats, sums + at, lanes);
    THIMBLE_UNROLL
    for (size_t row = 0; row < kRows; ++row)
      sum = hn::MulAdd(splats[row], load(kFloats, rows + row * step + at, lanes), sum);
    store(kFloats, sum, sums + at, lanes);
  });
}

}  // namespace

// The matrix is read in order, a few rows at a time.
void add_row_product(const float* row, const Matrix& matrix, float* sums) {
  constexpr int kRows = 4;
  int done = 0;
  for (; done + kRows <= matrix.rows; done += kRows) {
    add_rows<kRows>(row + done, matrix.data + done * matrix.row_step, matrix.row_step, matrix.columns, sums);
  }
  for (; done < matrix.rows; ++done)
    add_rows<1>(row + done, matrix.data + done * matrix.row_step, 0, matrix.columns, sums);
}

void interleave(const std::byte* from, size_t plane_step, std::byte* to, size_t count, size_t element_size) {
  (element_size == 1 ? interleave_as<uint8_t> : interleave_as<float>)(from, plane_step, to, count);
}

void copy_matrix(const Matrix& from, float* to, size_t to_step) {
  if (from.column_step != 1 && from.rows >= kSide && from.columns >= kSide) return transpose(from, to, to_step);
  const float* row = from.data;
  for (int count = 0; count < from.rows; ++count, row += from.row_step, to += to_step) {
    if (from.column_step == 1) {
      for_vectors(from.columns, [&](size_t at, auto lanes)
                                    THIMBLE_LAMBDA { store(kFloats, load(kFloats, row + at, lanes), to + at, lanes); });
    } else {
      THIMBLE_KEEP_LOOP
      for (int column = 0; column < from.columns; ++column) to[column] = row[column * from.column_step];
    }
  }
}

void pack_panels(const Matrix& from, float* panels) {
  const size_t panel_floats = static_cast<size_t>(from.rows) * kPanelWidth;
  for (int first = 0; first < from.columns; first += kPanelWidth, panels += panel_floats) {
    const int count = std::min(kPanelWidth, from.columns - first);
    if (count < kPanelWidth) __builtin_memset(panels, 0, panel_floats * sizeof(float));
    copy_matrix({from.data + first * from.column_step, from.row_step, from.column_step, from.rows, count}, panels,
                kPanelWidth);
  }
}

void multiply_panels(const PanelProduct& product) {
  const Matrix& left = product.left;
  if (left.columns == 0)
    return copy_matrix({product.zeros, 0, 1, left.rows, product.columns}, product.output, product.output_step);
  size_t segment = 0;
  ConvLayer layer;
  layer.y = {.input = 1, .output = 1};
  layer.x = {.input = left.rows, .output = left.rows};
  layer.in_channels = static_cast<int>(left.row_step);
  layer.out_channels = static_cast<int>(product.output_step);
  layer.weights = reinterpret_cast<const std::byte*>(product.panels);
  layer.epilogue.bias = product.zeros;
  layer.group_outputs = product.columns;
  layer.segments = {&segment, 1};
  layer.segment_words = left.columns;
  const Rows input = {reinterpret_cast<std::byte*>(const_cast<float*>(left.data)), 0, 0, 1};
  conv_f32(layer, {input, reinterpret_cast<std::byte*>(product.output), 0, {0, 1}, {0, product.columns}, nullptr});
}

}  // namespace thimble::cpu::THIMBLE_ISA
