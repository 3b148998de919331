// Lowers one graph or function body, and knows what its names stand for.
#pragma once

#include <set>

#include "import/importer.h"
#include "import/onnx/external_data.h"
#include "import/onnx/operand.h"
#include "import/onnx/schedule.h"

namespace thimble::onnx {

// What all of an import's Scopes share.
struct Context {
  Context(const ModelDef& source, const ImportRequest& request, Imported& result);

  const ModelDef& model;
  Imported& imported;
  ExternalData external;
  // A body may be lowered many times, but its nodes are reported once.
  std::set<const NodeDef*> counted;
  std::set<const NodeDef*> refused;
  std::set<const GraphDef*> surveyed;
  // Bounds what functions that call functions, and loops within loops, can make of a small file.
  int64_t nodes_left;
};

// Thrown where an operand is_refused, and so the cause has been reported already.
struct DependsOnRefusal {};

class Scope {
 public:
  // The model's own graph.
  Scope(Context& shared, Builder& builder);

  void bind(Name name, Operand operand) { operands_[name] = std::move(operand); }
  // Lowers the nodes of a schedule for this graph, and gives these tensors.
  Operands run(const Schedule& schedule, const Names& outputs);

  // The outputs of a graph that a node of this one holds. It is lowered into `inner` or, if that is null, in place.
  Operands call(const GraphDef& graph, Subgraph* inner, const Operands& arguments);

  // Null if the node lacks it. In a function, it may be one of the caller's.
  const Attribute* attribute(const NodeDef& node, Name name) const;
  int64_t opset(Name domain) const;
  // Those that need a tensor of the running schedule; null stands for the outputs.
  std::span<const NodeDef* const> readers(Name name) const;

  Context& context;
  Builder& b;

 private:
  Scope(Scope& caller, const GraphDef& graph, Builder& builder);

  Operands call_with(const Operands& arguments);
  Operands call_function(const FunctionDef& function, const NodeDef& node, const Operands& arguments);
  const Operand& find(Name name);
  Operand read_initializer(Name name, const Initializer& initializer);
  void lower_node(const NodeDef& node);
  Operands lower_operator(const NodeDef& node, const Operands& inputs);
  void keep_results(const NodeDef& node, const Operands& inputs, Operands results);
  void report(const NodeDef& node, const std::string& use);
  void survey(const NodeDef& node, int depth);

  const GraphDef& graph_;
  const Opsets* opsets_;
  const Attributes* function_attributes_ = nullptr;
  Scope* outer_ = nullptr;        // whose names this one sees
  Subgraph* subgraph_ = nullptr;  // what they are captured by, unless the two have one Builder
  int depth_ = 0;
  const Schedule* schedule_ = nullptr;
  std::unordered_map<Name, Operand> operands_;
};

}  // namespace thimble::onnx
