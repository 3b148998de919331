#include "backends/cpu/panels.h"

namespace thimble::cpu {
namespace {

constexpr int kRowBytes = 4 * kPanelWidth;

// Calls put(to, output, k, count) for each run of an output's weights that one step of the kernel takes. They go
// `format.split` numbers apart.
template <class Put>
void for_steps(const ConvGeometry& geometry, WordFormat format, std::byte* panels, const Put& put) {
  const int length = segment_length(geometry);
  const int depth = geometry.depth();
  const int step = format.depth * format.words;
  const int outputs = geometry.group_outputs();
  const size_t one_panel = size_t{kRowBytes} * (depth / length) * segment_words(geometry, format);
  for (int output = 0; output < geometry.out_channels; ++output) {
    const int panel = output / outputs * ceil_div(outputs, kPanelWidth) + output % outputs / kPanelWidth;
    const int lane = output % outputs % kPanelWidth;
    const int place = (lane - lane % format.split) * step + lane % format.split;
    std::byte* to = panels + panel * one_panel + place * (4 / format.depth);
    for (int segment = 0; segment < depth; segment += length) {
      for (int k = 0; k < length; k += step, to += kRowBytes * format.words) {
        put(to, output, segment + k, std::min(step, length - k));
      }
    }
  }
}

void pack_bytes(const ConvTask& task, WordFormat format, std::byte* panels) {
  const uint32_t flip = task.filter_code.flip ^ 0x80U;
  for_steps(task.geometry, format, panels, [&](std::byte* to, int output, int k, int count) {
    int done = 0;
    for (uint32_t four = 0; done + 4 <= count; done += 4) {
      copy_bytes(&four, task.byte_weight(output, k + done), 4);
      four ^= flip * 0x01010101U;
      copy_bytes(to + done, &four, 4);
    }
    for (; done < count; ++done) to[done] = static_cast<std::byte>(*task.byte_weight(output, k + done) ^ flip);
  });
}

void pack_pairs(const ConvTask& task, WordFormat format, std::byte* panels) {
  for_steps(task.geometry, format, panels, [&](std::byte* to, int output, int k, int count) {
    const uint8_t* from = task.byte_weight(output, k);
    for (int index = 0; index < count; ++index) {
      put_weight(to, 2, index * format.split, (from[index] ^ task.filter_code.flip) - task.filter_code.zero);
    }
  });
}

// Of each byte's place in some rows. The 16-bit sums are there for the compiler to vectorize.
void add_rows(const int8_t* rows, int count, uint32_t (&sums)[kRowBytes]) {
  constexpr int kSafeRows = 255;
  for (; count > 0; count -= kSafeRows) {
    int16_t partial[kRowBytes] = {};
    for (int row = std::min(count, kSafeRows); row > 0; --row, rows += kRowBytes) {
      for (int place = 0; place < kRowBytes; ++place)
        partial[place] = static_cast<int16_t>(partial[place] + rows[place]);
    }
    for (int place = 0; place < kRowBytes; ++place) sums[place] += partial[place];
  }
}

void sum_weights(const ConvTask& task, uint32_t* sums) {
  const int depth = task.geometry.depth();
  const ByteCode code = task.filter_code;
  uint32_t places[kRowBytes] = {};
  for (int output = 0; output < task.geometry.out_channels; ++output) {
    const uint8_t* weights = task.byte_weight(output, 0);
    uint32_t sum = 0;
    if (task.layout() == Layout::kPlain) {
      for (int k = 0; k < depth; ++k) sum += (weights[k] ^ code.flip) - code.zero;
    } else {
      if (output % kPanelWidth == 0) {
        std::fill_n(places, kRowBytes, 0);
        add_rows(reinterpret_cast<const int8_t*>(weights), depth / 4, places);
      }
      const uint32_t* word = &places[size_t{4} * (output % kPanelWidth)];
      sum = word[0] + word[1] + word[2] + word[3] + static_cast<uint32_t>(code.flip - code.zero) * depth;
    }
    sums[output] = sum;
  }
}

void use_in_place(const ConvTask& task, WordFormat format, ConvLayer& layer) {
  layer.weights = static_cast<const std::byte*>(task.filter);
  layer.weight_bytes = static_cast<size_t>(panel_bytes(task.geometry, format));
}

Status derive_panels(Planner& planner, const ConvTask& task, WeightForm form, WordFormat format,
                     FunctionRef<void(std::byte*)> fill, ConvLayer& layer) {
  const uint64_t variant = task.variant | form | (has_segment_per_tap(task.geometry) ? kSegmentPerTap : 0);
  const uint64_t bytes = panel_bytes(task.geometry, format);
  layer.weight_bytes = static_cast<size_t>(bytes);
  return planner.derive(task.node->input(1), variant, bytes, fill, layer.weights);
}

}  // namespace

bool has_segment_per_tap(const ConvGeometry& geometry) {
  return geometry.x.taps > 1 && (geometry.groups > 1 || geometry.x.dilation > 1);
}

int segment_length(const ConvGeometry& geometry) {
  return geometry.group_inputs() * (has_segment_per_tap(geometry) ? 1 : geometry.x.taps);
}

int segment_words(const ConvGeometry& geometry, WordFormat format) {
  return ceil_div(segment_length(geometry), format.depth * format.words) * format.words;
}

uint64_t panel_bytes(const ConvGeometry& geometry, WordFormat format) {
  const uint64_t panels = static_cast<uint64_t>(geometry.groups) * ceil_div(geometry.group_outputs(), kPanelWidth);
  return panels * (geometry.depth() / segment_length(geometry)) * segment_words(geometry, format) * kRowBytes;
}

Status find_float_panels(Planner& planner, const ConvTask& task, ConvLayer& layer) {
  if (task.layout() == Layout::kPanels && task.geometry.groups == 1) {
    use_in_place(task, kFloatFormat, layer);
    return {};
  }
  const auto put = [&](std::byte* to, int output, int k, int /*count*/) {
    *reinterpret_cast<float*>(to) = task.real_weight(output, k);
  };
  return derive_panels(
      planner, task, kFloatPanels, kFloatFormat,
      [&](std::byte* panels) { for_steps(task.geometry, kFloatFormat, panels, put); }, layer);
}

Status find_half_panels(Planner& planner, const ConvTask& task, ConvLayer& layer) {
  const auto put = [&](std::byte* to, int output, int k, int count) {
    for (int index = 0; index < count; ++index) {
      put_weight(to, 2, index * kHalfFormat.split, to_float16(task.real_weight(output, k + index)));
    }
  };
  return derive_panels(
      planner, task, kHalfPanels, kHalfFormat,
      [&](std::byte* panels) { for_steps(task.geometry, kHalfFormat, panels, put); }, layer);
}

Status find_dot_panels(Planner& planner, const ConvTask& task, WordFormat format, ConvLayer& layer) {
  if (format.depth == 2) {
    return derive_panels(
        planner, task, format.split == 1 ? kPairPanels : kSplitPairPanels, format,
        [&](std::byte* panels) { pack_pairs(task, format, panels); }, layer);
  }
  layer.weight_excess = 0x80 - task.filter_code.zero;
  if (task.layout() == Layout::kBytePanels && task.geometry.groups == 1 && format.words == 1) {
    use_in_place(task, format, layer);
    return {};
  }
  return derive_panels(
      planner, task, format.words == 1 ? kBytePanels : kMatrixPanels, format,
      [&](std::byte* panels) { pack_bytes(task, format, panels); }, layer);
}

Status find_weight_sums(Planner& planner, const ConvTask& task, const int32_t*& sums) {
  const std::byte* derived = nullptr;
  THIMBLE_TRY(planner.derive(
      task.node->input(1), task.variant | kWeightSums, uint64_t{4} * task.geometry.out_channels,
      [&](std::byte* data) { sum_weights(task, reinterpret_cast<uint32_t*>(data)); }, derived));
  sums = reinterpret_cast<const int32_t*>(derived);
  return {};
}

}  // namespace thimble::cpu
