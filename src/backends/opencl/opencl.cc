#include "backends/opencl/opencl.h"

#include "backends/opencl/epilogue.h"
#include "runtime/selection.h"

namespace thimble {
namespace opencl {
namespace {

struct KernelPlanner {
  const char* name;
  const char* step_name;
  bool (*accepts)(const Node& node);
  Status (*plan)(Recorder& recorder, const Fused& fused);
};

constexpr KernelPlanner kPlanners[] = {
#define THIMBLE_OPENCL_KERNEL(name) \
  holds("opencl:" #name) ? KernelPlanner{#name, "opencl_" #name, accepts_##name, plan_##name} : KernelPlanner{},
#include "backends/opencl/kernels.def"
#undef THIMBLE_OPENCL_KERNEL
};

// A node's step, before its launches are known.
struct Work : SegmentStep {
  const KernelPlanner* planner;
  Fused fused;
};

const KernelPlanner* find_planner(const Node& node) {
  for (const KernelPlanner& planner : kPlanners) {
    if (planner.accepts != nullptr && planner.accepts(node)) return &planner;
  }
  return nullptr;
}

const char* refusal(const Node& node, void* state) {
  if (find_planner(node) != nullptr) return nullptr;
  Owned<Text>& reason = static_cast<Engine*>(state)->refusal();
  if (!make_owned(reason).ok()) return "it has no kernel for it";
  reason->format("it has no kernel for this form of {}", {traits(node.op).name});
  if (const Tensor* first = node.optional_input(0)) reason->format(" on {}", {first->type});
  return reason->c_str();
}

Status cover(Planner& planner, const Node& node) {
  Work* work = nullptr;
  THIMBLE_TRY(planner.memory().make(work));
  work->planner = find_planner(node);
  work->fused = fuse(planner, node);
  const Node* nodes[] = {&node, work->fused.sum != nullptr ? work->fused.sum : &node, &work->fused.last()};
  planner.add_step({work->planner->step_name, run_step, static_cast<SegmentStep*>(work)}, nodes);
  return {};
}

Status plan(Planner& planner, std::span<const Node* const> nodes) {
  for (const Node* node : nodes) {
    if (!planner.is_covered(*node)) THIMBLE_TRY(cover(planner, *node));
  }
  // A step runs where its last node would, so launches are recorded in that order.
  Segment* segment = nullptr;
  THIMBLE_TRY(planner.memory().make(segment));
  Recorder recorder(planner, *segment);
  for (const Node* node : nodes) {
    const Step& step = *planner.step_of(*node);
    if (step.node != node) continue;
    auto& work = const_cast<Work&>(static_cast<const Work&>(*static_cast<const SegmentStep*>(step.state)));
    const auto record = [&] { return work.planner->plan(recorder, work.fused); };
    THIMBLE_TRY(at_node(recorder.record_step(work, record), *work.fused.first));
  }
  return recorder.finish();
}

Status open(const Opening& opening, void*& state) {
  Owned<Engine> made;
  THIMBLE_TRY(make_owned(made));
  THIMBLE_TRY(made->open(opening));
  state = made.release();
  return {};
}

void close(void* state) { Destroy()(static_cast<Engine*>(state)); }

Status describe_devices(const Backend& /*self*/, Text& lines) { return Device::describe_all(lines); }

}  // namespace
}  // namespace opencl

constinit const Backend kOpenClBackend = {"opencl",
                                          "GpuAcc",
                                          "kernels for GPUs, through OpenCL 1.2",
                                          opencl::refusal,
                                          opencl::plan,
                                          opencl::open,
                                          opencl::close,
                                          opencl::describe_devices};

const char* opencl_kernel_for(const Node& node) {
  const opencl::KernelPlanner* planner = opencl::find_planner(node);
  return planner != nullptr ? planner->name : nullptr;
}

}  // namespace thimble
