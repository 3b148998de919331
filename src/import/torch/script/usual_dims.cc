#include "import/torch/script/usual_dims.h"

#include <map>

#include "ops/conv.h"

namespace thimble::torch::script {
namespace {

constexpr int64_t kUsualSide = 224;

struct FirstLayer {
  const GraphNode* node = nullptr;
  int transposes = 0;  // on the way to it
};

FirstLayer find_first_layer(const Graph& graph, Value input) {
  std::map<Value, int> reached = {{input, 0}};
  for (const GraphNode& node : graph.nodes) {
    const auto from = std::ranges::find_if(node.inputs, [&](Value value) { return reached.contains(value); });
    if (from == node.inputs.end() || node.op == Op::kShape) continue;
    const bool is_layer = node.op == Op::kConv || node.op == Op::kFullyConnected;
    if (is_layer && graph[node.inputs[1]].has_static_shape()) return {&node, reached[*from]};
    for (const Value output : node.outputs) reached[output] = reached[*from] + (node.op == Op::kTranspose ? 1 : 0);
  }
  return {};
}

std::optional<Dims> dims_from_layer(const Graph& graph, Value input) {
  const auto [node, transposes] = find_first_layer(graph, input);
  if (node == nullptr || !is_float(graph[input].encoding.type)) return std::nullopt;
  const Dims& weights = *graph[node->inputs[1]].dims;
  const size_t rank = graph[input].dims ? graph[input].dims->size() : node->op == Op::kConv ? 4 : 2;
  if (rank == 0 || weights.size() < 2) return std::nullopt;
  if (node->op == Op::kFullyConnected) {
    Dims dims(rank, 1);
    dims.back() = weights.back();
    return dims;
  }
  const int64_t channels = weights.back() * node->attrs<ConvAttrs>().groups;
  // A model that takes its channels last has turned them round once more.
  if (rank == 4 && transposes == 1) return Dims{1, channels, kUsualSide, kUsualSide};
  if (rank == 4 && transposes == 2) return Dims{1, kUsualSide, kUsualSide, channels};
  if (rank == 3) return weights[1] == 1 ? Dims{1, channels, kUsualSide} : Dims{channels, kUsualSide, kUsualSide};
  return std::nullopt;
}

}  // namespace

void suggest_dims(const Graph& graph, Value input, PortSpec& port) {
  if (!port.usual_dims) port.usual_dims = dims_from_layer(graph, input);
  if (port.usual_dims && !Shape(*port.usual_dims).is_valid()) port.usual_dims.reset();
  if (!port.dims || !port.usual_dims) return;
  Dims& dims = *port.dims;
  const bool is_open = std::ranges::count(dims, kUnknownDim) == std::ssize(dims);
  for (size_t axis = 0; axis < dims.size(); ++axis) {
    if (dims[axis] != kUnknownDim) (*port.usual_dims)[axis] = dims[axis];
  }
  if (!is_open || dims.size() < 3 || dims.size() > 4) return;
  // A picture is fitted to the declared channels.
  for (const size_t axis : {dims.size() - 3, dims.size() - 1}) {
    const int64_t channels = (*port.usual_dims)[axis];
    if (port.is_resizable || !(dims.size() == 4 ? channels == 1 || channels == 3 : channels == 3 && axis == 0))
      continue;
    dims[axis] = channels;
    port.is_resizable = true;
  }
}

}  // namespace thimble::torch::script
