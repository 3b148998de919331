// Functions of one 8-bit tensor, as tables.
#pragma once

#include "backends/cpu/chain.h"

namespace thimble::cpu {

inline constexpr int kByteValues = 256;

// What a Unary or Cast node gives for each byte, in Planner::memory.
Status make_table(Planner& planner, const Node& node, uint8_t*& table);
// Covers the nodes with a step that takes the first one's input to the last one's output.
Status plan_table(Planner& planner, const Fused& fused, const char* kernel, const uint8_t* table);

}  // namespace thimble::cpu
