// Lays a dense layer's weights out as ConvLayer wants them.
#pragma once

#include "backends/cpu/weighted.h"

namespace thimble::cpu {

// Otherwise a row of taps is one run of the input.
bool has_segment_per_tap(const ConvGeometry& geometry);
int segment_length(const ConvGeometry& geometry);
int segment_words(const ConvGeometry& geometry, WordFormat format);
uint64_t panel_bytes(const ConvGeometry& geometry, WordFormat format);

// Each uses the weights where they lie if it can, and else derives a copy.
Status find_float_panels(Planner& planner, const ConvTask& task, ConvLayer& layer);
Status find_half_panels(Planner& planner, const ConvTask& task, ConvLayer& layer);
Status find_dot_panels(Planner& planner, const ConvTask& task, WordFormat format, ConvLayer& layer);

// Each output's sum of 8-bit weights, less their zero point.
Status find_weight_sums(Planner& planner, const ConvTask& task, const int32_t*& sums);

}  // namespace thimble::cpu
