#include "cli/profile.h"

#include "ops/attention.h"
#include "ops/matmul.h"
#include "ops/recurrent.h"

namespace thimble::cli {
namespace {

// By the operator's definition, whatever its kernel saves.
double multiplies_of(const Node& node) {
  const auto weights_of_one = [&] { return static_cast<double>(node.input(1).shape.product(1, node.input(1).rank())); };
  const auto outputs = [&] { return static_cast<double>(node.output().elements()); };
  MatMulGeometry geometry;
  switch (node.op) {
    case Op::kConv:
    case Op::kFullyConnected:
      return outputs() * weights_of_one();
    case Op::kTransposeConv:
      return static_cast<double>(node.input(0).shape.product(0, 3)) * static_cast<double>(node.input(1).elements());
    case Op::kMatMul:
      return settle_matmul(node, geometry).ok() ? outputs() * geometry.depth : 0;
    case Op::kAttention: {
      AttentionGeometry sizes;
      if (!settle_attention(node, sizes).ok()) return 0;
      return static_cast<double>(sizes.batch.elements()) * sizes.queries * sizes.keys *
             (sizes.depth + sizes.value_depth);
    }
    case Op::kRecurrent: {
      const Tensor* projection = node.optional_input(kRecurrentProjection);
      const int64_t each_step =
          node.input(kRecurrentWeights).elements() + (projection != nullptr ? projection->elements() : 0);
      return static_cast<double>(node.input(kRecurrentGates).shape.product(0, 2)) * static_cast<double>(each_step);
    }
    default:
      return 0;
  }
}

Shape first_shape(std::span<Tensor* const> tensors) {
  return !tensors.empty() && tensors[0] != nullptr ? tensors[0]->shape : Shape();
}

void add_node(StepReport& step, const Node& node) {
  if (step.nodes.empty()) step.input_shape = first_shape(node.inputs);
  step.output_shape = first_shape(node.outputs);
  step.operators.emplace_back(operator_of(node));
  step.nodes.emplace_back(node.name);
  step.runs_subgraphs |= !called_subgraphs(node.op, node.attr_words).empty();
  const double multiplies = multiplies_of(node);
  if (multiplies > 0) step.weights_shape = node.input(1).shape;
  if (step.subgraph == 0) step.multiplies += multiplies;
}

void add_stage(std::vector<StepReport>& reports, const Frame& frame, const Frame::Stage& stage, size_t subgraph,
               size_t runs) {
  const auto add_step = [&](const char* kernel, const Step& step) -> StepReport& {
    const double ms = static_cast<double>(step.nanoseconds) / 1e6 / static_cast<double>(runs);
    return reports.emplace_back(StepReport{{kernel, ms}, subgraph});
  };
  const std::span<const Node> nodes = frame.nodes().subspan(stage.first, stage.end - stage.first);
  if (frame.facts(nodes[0]).role == Frame::Role::kDynamic) {
    return add_node(add_step(operator_of(nodes[0]), stage.dynamic_step), nodes[0]);
  }
  std::map<ptrdiff_t, size_t> report_at;
  for (const Step& step : stage.steps) {
    report_at[step.node - frame.nodes().data()] = reports.size();
    add_step(step.kernel, step);
  }
  for (const Node& node : nodes) {
    const auto found = report_at.find(frame.facts(node).position);
    if (found != report_at.end()) add_node(reports[found->second], node);
  }
}

}  // namespace

std::vector<StepReport> planned_steps(const Session& session, size_t runs) {
  std::vector<StepReport> reports;
  for (size_t subgraph = 0; subgraph < session.frames().size(); ++subgraph) {
    const Frame& frame = session.frames()[subgraph];
    for (const Frame::Stage& stage : frame.planned_stages()) {
      if (stage.first != stage.end) add_stage(reports, frame, stage, subgraph, runs);
    }
  }
  return reports;
}

std::vector<KernelReport> by_kernel(const std::vector<StepReport>& steps) {
  std::vector<KernelReport> kernels;
  for (const StepReport& step : steps) {
    if (step.runs_subgraphs) continue;
    const auto known = std::ranges::find(kernels, step.kernel, &KernelReport::kernel);
    KernelReport& kernel = known != kernels.end() ? *known : kernels.emplace_back(KernelReport{{step.kernel}});
    kernel.ms += step.ms;
    kernel.multiplies += step.multiplies;
    ++kernel.steps;
  }
  std::ranges::sort(kernels, std::greater(), &KernelReport::ms);
  return kernels;
}

}  // namespace thimble::cli
