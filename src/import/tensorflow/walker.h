// Lowers the nodes of a graph or function that some outputs need, in an order that their edges allow.
#pragma once

#include <set>
#include <unordered_set>

#include "import/importer.h"
#include "import/tensorflow/graph_def.h"
#include "import/tensorflow/regions.h"
#include "import/tensorflow/scope.h"

namespace thimble::tf {

// What the Walkers that make one Module share.
struct Import {
  Import(GraphDef& source, Scope& shared, Imported& made)
      : graph(source), scope(shared), result(made), regions(made.module) {}

  GraphDef& graph;
  Scope& scope;
  Imported& result;
  Regions regions;
  std::unordered_set<const NodeDef*> counted;
  std::set<std::pair<const NodeDef*, std::string>> refused;
  std::vector<const Body*> callers;
  bool lists_errors = false;  // with what is unsupported, rather than throwing them
};

class Walker {
 public:
  // Finds the nodes that `wanted` needs, without looking past the edges that are `fed`.
  Walker(Import& import, const Body& body, Context* context, std::vector<Edge> wanted, const std::vector<Edge>& fed);

  bool needs(Edge edge) const { return nodes_[edge.node].needed_ports.contains(edge.port); }
  void feed(Edge edge, const Operand& operand);
  // One for each edge that is wanted.
  Operands walk();
  // The operand itself, unless it is a reference to a variable, which is read.
  Operand read(Operand operand);

 private:
  enum class Progress : uint8_t { kNew, kOpen, kDone };
  static constexpr int32_t kNone = -1;

  struct NodeState {
    std::vector<Edge> inputs;  // the data inputs come first
    std::set<int32_t> needed_ports;
    int32_t loop = kNone;  // where it runs; Enter and Exit count as inside
    Progress progress = Progress::kNew;
    Operand done;  // what a control edge from it carries
    Operands outputs;
  };

  // The nodes between the Enter and Exit nodes of one frame, without those of inner loops.
  struct Loop {
    int32_t node = 0;  // past the Body's own: stands for the whole loop, and reads all that its Enter nodes do
    std::vector<int32_t> members = {};
  };

  struct LoopVariable {
    Operand first;
    std::optional<Dims> dims = {};
    bool is_fixed = false;  // the body hands it on as it is
    bool may_change_rank = false;
  };
  struct Frame;
  // Lowers a loop's condition or body in a context, given the variables' values there.
  using LoopPart = FunctionRef<Operands(Context*, const Operands&)>;

  // walker.cc
  void find_needed();
  bool is_only_shown(int32_t node, size_t input, Edge edge) const;
  // Calls `action` on each node that is new, after those that it reads. `source` gives the node to wait for, or kNone.
  void visit(const std::vector<Edge>& roots, FunctionRef<int32_t(Edge)> source, FunctionRef<void(int32_t)> action);
  Operands evaluate(int32_t loop, const std::vector<Edge>& roots);
  void lower(int32_t node);
  Operand gate(const Operands& inputs) const;
  Operands lower_inputs(int32_t node, const Operands& given, Operand& gate);
  Operand operand(Edge edge);
  void count(const NodeDef& node);
  void refuse(const NodeDef& node, const std::string& use);
  std::string way_past_decoder(const NodeDef& decoder, const Operand& gate) const;
  void set_done(int32_t node, const Operand& output);
  // Whether it has this operator, or its form for references.
  bool is(int32_t node, std::string_view op) const;

  // branches.cc
  Operands lower_switch(int32_t node, const Operands& inputs, const Operand& gate);
  Operands lower_switch_n(int32_t node, const Operands& inputs, const Operand& gate);
  Operands lower_merge(int32_t node, const Operands& inputs, Operand& gate);
  Operands lower_case(int32_t node, const Operands& inputs, const Operand& gate);
  // Gives the results in `ports`, or all if that is null, in order.
  Operands call(std::string_view name, const Operands& arguments, Context* context, const std::set<int32_t>* ports);
  Operands spread(int32_t node, const Operands& needed) const;
  Place truth_of(const Operand& operand);

  // loops.cc
  void find_loops();
  void lower_frame(int32_t loop);
  Frame survey_frame(int32_t loop, const Operand& gate);
  Operands walk_frame(const Frame& frame, Context* context, const Operands& values, std::optional<bool> goes_on,
                      const std::vector<Edge>& roots);
  bool hands_on(const Body& function, size_t argument);
  Operands lower_while(int32_t node, const Operands& inputs, const Operand& gate);
  Operands lower_loop(const Operand& gate, std::vector<LoopVariable> variables, LoopPart condition, LoopPart body);

  Import& import_;
  Regions& regions_;
  const Body& body_;
  Context* context_;  // of the nodes that have no inputs
  std::vector<Edge> wanted_;
  std::map<Edge, Operand> fed_;
  std::vector<NodeState> nodes_;
  std::vector<Loop> loops_;
};

}  // namespace thimble::tf
