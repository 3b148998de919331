// Bilinear resizing: across each input row once, then down between two of them.
#include "backends/cpu/image_layers.h"
#include "backends/cpu/kernels/vector.h"

namespace thimble::cpu::THIMBLE_ISA {
namespace {

// Not fused, so that 8-bit results are the same on every CPU.
THIMBLE_INLINE Floats blend(Floats first, Floats second, Floats weight) {
  return hn::Add(first, hn::Mul(hn::Sub(second, first), weight));
}

// read(address, lanes) gives floats, and write(floats, address, lanes) takes them.
template <class Element, class Read, class Write>
THIMBLE_INLINE void resize(const ResizeLayer& layer, const Band& band, const Read& read, const Write& write) {
  const size_t channels = layer.in_channels;
  const std::span columns(layer.columns, layer.x.output);
  int held[2] = {-1, -1};
  // The two rows of a sample are neighbours, so they never want the same half of the scratch.
  const auto widened = [&](int row) -> const float* {
    float* const start = reinterpret_cast<float*>(band.scratch) + row % 2 * layer.widened_stride;
    if (std::exchange(held[row % 2], row) == row) return start;
    const auto* from = reinterpret_cast<const Element*>(band.input[row]);
    float* to = start;
    for (const ResizeSample& column : columns) {
      const Element* first = from + column.first * channels;
      const Element* second = from + column.second * channels;
      const Floats weight = splat(column.weight);
      for_vectors(channels, [&](size_t at, auto lanes) THIMBLE_LAMBDA {
        store(kFloats, blend(read(first + at, lanes), read(second + at, lanes), weight), to + at);
      });
      to += channels;
    }
    return start;
  };
  const size_t elements = columns.size() * channels;
  auto* output = reinterpret_cast<Element*>(band.output);
  for (int row = band.rows.first; row < band.rows.end; ++row, output += elements) {
    const float* first = widened(layer.rows[row].first);
    const float* second = widened(layer.rows[row].second);
    const Floats weight = splat(layer.rows[row].weight);
    for_vectors(elements, [&](size_t at, auto lanes) THIMBLE_LAMBDA {
      write(blend(load(kFloats, first + at), load(kFloats, second + at), weight), output + at, lanes);
    });
  }
}

}  // namespace

void resize_f32(const Layer& layer, const Band& band) {
  resize<float>(
      static_cast<const ResizeLayer&>(layer), band,
      [](const float* from, auto lanes) THIMBLE_LAMBDA { return load(kFloats, from, lanes); },
      [](Floats value, float* to, auto lanes) THIMBLE_LAMBDA { store(kFloats, value, to, lanes); });
}

void resize_q8(const Layer& base, const Band& band) {
  const auto& layer = static_cast<const ResizeLayer&>(base);
  const ByteReader reader(layer.input_code);
  const Clamper clamp(layer.bounds);
  const Floats multiplier = splat(layer.multiplier);
  resize<uint8_t>(
      layer, band, [&](const uint8_t* from, auto lanes) THIMBLE_LAMBDA { return reader.floats(from, lanes); },
      [&](Floats value, uint8_t* to, auto lanes)
          THIMBLE_LAMBDA { store_low_bytes(clamp.requantize(hn::Mul(value, multiplier)), to, lanes); });
}

}  // namespace thimble::cpu::THIMBLE_ISA
