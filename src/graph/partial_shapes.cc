#include "graph/partial_shapes.h"

namespace thimble {

void infer_partial_shapes(Graph& graph, const GraphNode& node) {
  if (node.op == Op::kUnary || node.op == Op::kCast || node.op == Op::kReinterpret || node.op == Op::kSoftmax) {
    graph[node.outputs[0]].dims = graph[node.inputs[0]].dims;
  }
}

}  // namespace thimble
