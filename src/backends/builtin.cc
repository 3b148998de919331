// The backends that this library holds.
#include "backends/cpu/cpu.h"
#include "backends/needs.h"
#include "backends/opencl/opencl.h"
#include "backends/reference/reference.h"
#include "runtime/kernel_table.h"
#include "runtime/selection.h"

namespace thimble {

std::span<const Backend* const> builtin_backends() {
  static constexpr const Backend* kBackends[] = {
      &kCpuBackend,
#ifdef THIMBLE_HOLDS_ALL
      &kReferenceBackend,
#endif
#if !defined(THIMBLE_TAILORED) || defined(THIMBLE_HOLDS_OPENCL)
      &kOpenClBackend,
#endif
  };
  return kBackends;
}

#ifdef THIMBLE_HOLDS_ALL

Status require_kernels(const Session& /*session*/) { return {}; }

#else

Status require_kernels(const Session& session) {
  uint16_t named_types[static_cast<size_t>(Op::kCount)] = {};
  static_assert(kDTypeCount <= 16);
  Text missing;
  for (const Frame& frame : session.frames()) {
    for (const Node& node : frame.nodes()) {
      const OpKernels& held = op_kernels(node.op);
      if (held.infer != nullptr && (held.evaluate != nullptr || !kernel_need(frame, node).reference)) continue;
      const Tensor* first = node.optional_input(0);
      const DType type = first != nullptr ? first->type : node.outputs.empty() ? DType::kFloat32 : node.output().type;
      uint16_t& named = named_types[static_cast<size_t>(node.op)];
      if ((named >> static_cast<int>(type) & 1) != 0) continue;
      named |= 1 << static_cast<int>(type);
      missing.format(missing.size() == 0 ? "{} ({})" : ", {} ({})", {traits(node.op).name, type});
    }
  }
  if (std::ranges::all_of(named_types, [](uint16_t named) { return named == 0; })) return {};
  return unsupported(
      "this tailored library lacks kernels that the model needs: {}. To add them, run `thimble tailor MODEL "
      "DIR/models/*.thimble {} -o DIR`, where DIR is the folder that it was tailored into",
      missing, THIMBLE_TAILOR_FLAGS);
}

#endif

}  // namespace thimble
