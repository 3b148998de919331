// Runs an operator whose inputs broadcast, as rows in which each input is dense or repeats one element.
#pragma once

#include "backends/cpu/element_kernels.h"
#include "backends/cpu/support.h"

namespace thimble::cpu {

struct BroadcastStep {
  void (*apply)(const BroadcastStep& step, const BroadcastRows& rows);
  // The output's axes, last first, with those merged that all inputs cross evenly.
  int dims[kMaxRank];
  int strides[BroadcastRows::kMostOperands][kMaxRank];
  int rows;
  int parts;
};

// Covers the node with a step. `state` is in Planner::memory, with only `apply` set.
void add_broadcast_step(Planner& planner, const Node& node, const char* kernel, BroadcastStep& state);

}  // namespace thimble::cpu
