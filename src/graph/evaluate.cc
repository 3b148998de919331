#include "graph/evaluate.h"

#include "graph/quota.h"
#include "runtime/frame.h"
#include "runtime/kernel_table.h"

namespace thimble {
namespace {

// Widening 8-bit weights to float is worth folding; filling a large tensor is not.
constexpr uint64_t kMaxGrowth = 4;
constexpr uint64_t kAlwaysFoldedBytes = 1 << 16;

// A GraphNode as the runtime would see it.
class BoundNode {
 public:
  BoundNode(const Graph& graph, const GraphNode& source) {
    for (const Values* values : {&source.inputs, &source.outputs}) {
      for (const Value value : *values) {
        pointers_.push_back(value == Value::kAbsent ? nullptr : &tensors_.emplace_back());
        if (value != Value::kAbsent) graph[value].describe(tensors_.back());
      }
    }
    const std::span all(pointers_);
    node = {source.op, source.name.c_str(), source.attr_words, all.first(source.inputs.size()),
            all.last(source.outputs.size())};
  }

  Node node;

 private:
  std::deque<Tensor> tensors_;
  std::vector<Tensor*> pointers_;
};

uint64_t total_bytes(std::span<Tensor*> tensors) {
  uint64_t total = 0;
  for (const Tensor* tensor : tensors) total += tensor != nullptr ? tensor->bytes() : 0;
  return total;
}

Status compute(const Node& node, Allowance& allowance) {
  THIMBLE_TRY(infer_shapes(node));
  // Taking rows of a large table reads no more than it gives.
  const bool reads_all = !traits(node.op).has(kShapeOnly) && node.op != Op::kGather && node.op != Op::kSlice;
  THIMBLE_TRY(allowance.spend(total_bytes(reads_all ? node.inputs : node.outputs) / sizeof(float)));
  if (!traits(node.op).has(kDataDependent)) {
    const uint64_t limit = std::max(kAlwaysFoldedBytes, kMaxGrowth * total_bytes(node.inputs));
    THIMBLE_REQUIRE(total_bytes(node.outputs) <= limit, "too large to fold");
    for (Tensor* output : node.outputs) THIMBLE_TRY(output->allocate(output->shape));
    if (has_only_empty_outputs(node)) return {};
  }
  Pool scratch(&allowance);
  Pool strings(&allowance);
  Workspace workspace = {scratch, strings, nullptr};
  THIMBLE_TRY(op_kernels(node.op).evaluate(node, workspace));
  for (Tensor* output : node.outputs) THIMBLE_TRY(output->assign_deep(*output));
  return {};
}

Status compute_within_quota(const Node& node) {
  return Quota::lend_to_folding([&](Allowance& allowance) {
    for (Tensor* output : node.outputs) output->storage.charge_to(&allowance);
    Status status = compute(node, allowance);
    for (Tensor* output : node.outputs) output->storage.charge_to(nullptr);
    return status;
  });
}

}  // namespace

bool infer_static_shapes(Graph& graph, const GraphNode& node) {
  const OpTraits& op = traits(node.op);
  if (op.has(kDataDependent) || node.op == Op::kCustom) return false;
  for (size_t place = 0; place < node.inputs.size(); ++place) {
    if (node.inputs[place] == Value::kAbsent) continue;
    const ValueInfo& input = graph[node.inputs[place]];
    if (!input.has_static_shape() || (op.reads_for_shape(place) && !input.constant)) return false;
  }
  const BoundNode bound(graph, node);
  check(at_node(infer_shapes(bound.node), bound.node));
  for (size_t place = 0; place < node.outputs.size(); ++place) {
    const Shape& shape = bound.node.output(place).shape;
    graph[node.outputs[place]].dims = Dims(shape.begin(), shape.end());
  }
  return true;
}

bool fold_constants(Graph& graph, const GraphNode& node) {
  const OpTraits& op = traits(node.op);
  const bool is_known = std::all_of(node.inputs.begin(), node.inputs.end(), [&](Value input) {
    return input == Value::kAbsent || graph[input].constant || (op.has(kShapeOnly) && graph[input].has_static_shape());
  });
  if (!is_known || op.has(kStateful)) return false;
  const BoundNode bound(graph, node);
  if (op.has(kView) && infer_static_shapes(graph, node)) {
    graph[node.outputs[0]].constant = graph[node.inputs[0]].constant;
    return true;
  }
  if (!compute_within_quota(bound.node).ok()) return false;
  for (size_t place = 0; place < node.outputs.size(); ++place) {
    Tensor& output = bound.node.output(place);
    ValueInfo& info = graph[node.outputs[place]];
    info.dims = Dims(output.shape.begin(), output.shape.end());
    const std::span bytes(output.as<const std::byte>(), static_cast<size_t>(output.bytes()));
    const size_t held = output.storage.capacity();
    info.constant = Quota::counted({bytes, std::make_shared<Buffer>(std::move(output.storage))}, held);
  }
  return true;
}

}  // namespace thimble
