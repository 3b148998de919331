// The kernels that a node runs on the default backend, at whatever shape and on whatever CPU.
#pragma once

#include "backends/cpu/kernel_list.h"
#include "runtime/session.h"

namespace thimble {

// Every node needs its shape rule too.
struct KernelNeed {
  const cpu::TunedKernel* tuned = nullptr;
  bool reference = false;
};

inline KernelNeed kernel_need(const Frame& frame, const Node& node) {
  const Frame::Role role = frame.facts(node).role;
  const cpu::TunedKernel* tuned = role == Frame::Role::kStep ? cpu::find_tuned_kernel(node) : nullptr;
  return {tuned, tuned != nullptr ? tuned->is_partial : role != Frame::Role::kView};
}

}  // namespace thimble
