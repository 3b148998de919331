// Builds a graph again, node by node, letting a rule replace any of them.
#pragma once

#include <functional>

#include "graph/builder.h"

namespace thimble {

class Rewriter : public Builder {
 public:
  // Gives the value that stands for the node's one output, or Value::kAbsent to keep the node.
  using Rule = Value (*)(Rewriter& rewriter, const GraphNode& node);
  // For nodes with any number of outputs: gives no values to keep the node.
  using WideRule = std::function<Values(Rewriter& rewriter, const GraphNode& node)>;

  using Builder::Builder;

  // A rule sees inputs that are rewritten already. Nodes that are no longer needed are dropped afterwards.
  void apply(Rule rule);
  void apply_wide(const WideRule& rule);

  // A copy of the node that makes the value, if it has this operator. Adding nodes would move the node itself.
  std::optional<GraphNode> made_by(Value value, Op op) const;
  // Whether only the node being rewritten needs the value.
  bool is_private(Value value) const {
    return static_cast<size_t>(value) >= readings_.size() || readings_[static_cast<size_t>(value)] == 1;
  }
  // The number in a float32 constant of one element.
  std::optional<float> lone_number(Value value) const;
  // Add an edited copy of a node: one that has one output, or one whose outputs keep their encodings.
  Value emit_again(const GraphNode& node, const Encoding& output);
  Values emit_again(const GraphNode& node);

 private:
  void count_readings(const Values& values);

  std::vector<int> readings_;
};

}  // namespace thimble
