// Lowers the operators of one TFLite graph, and keeps the Value of each of its tensors.
#pragma once

#include <set>

#include "import/tensorflow/flex.h"
#include "import/tflite/tensors.h"

namespace thimble::tflite {

// A resource variable or a hash table. Its handle is an int32 constant: its place in Context::resources.
struct Resource {
  std::optional<uint32_t> variable = {};
  std::optional<std::pair<ValueInfo, ValueInfo>> entries = {};  // a table's keys and values
};

// What the graphs of one import share.
struct Context {
  Context(const SourceModel& source, Imported& result);

  // Throws unless there is one.
  const SourceGraph& graph(int32_t index) const;

  const SourceModel& model;
  Imported& imported;
  std::vector<Resource> resources;
  std::map<std::string, size_t> resource_places;
  std::map<const SourceTensor*, uint32_t> state_variables;  // for the tensors that recurrent operators change
  std::set<int32_t> initialized;                            // the graphs that CALL_ONCE has called
  const Graph* initializer = nullptr;                       // one of those, while it is lowered
  std::shared_ptr<tf::FlexLowerer> flex;
  std::deque<std::string> node_defs;  // that were made up for it
  std::vector<const SourceGraph*> callers;
  // Each call lowers its graph again, so nested calls could multiply without bound.
  int64_t work_left = 0;
  bool has_resources = false;
};

class Scope {
 public:
  Scope(Context& shared, const SourceGraph& graph, Builder builder);
  Scope(const Scope&) = delete;
  Scope& operator=(const Scope&) = delete;
  ~Scope() { context.callers.pop_back(); }

  // Gives a tensor its value, in place of the one that the file or an operator would.
  void feed(int32_t tensor, Value value) { values_[tensor] = value; }
  // Picks the operators that these tensors need, and says which tensors those read.
  std::vector<bool> select(Operands outputs);
  // Lowers those operators, and gives the tensors' values.
  Values lower(Operands outputs);
  // All three, for a graph that another calls.
  Values call(const Values& arguments);
  // One operator. If it is not supported, that is recorded in the Imported.
  void lower_operator(size_t position);
  // One operator; throws a Refusal if it is not supported.
  void apply(const SourceOperator& op);

  Value value(int32_t tensor);
  // If the tensor is a variable, keeps a value for the next run; or, if it was fed, for later operators.
  void update(int32_t tensor, Value value);

  Context& context;
  const SourceGraph& source;
  Builder b;

 private:
  bool touches_state(const SourceOperator& op) const;
  void keep_results(const SourceOperator& op, const Values& results);
  void keep_placeholders(const SourceOperator& op);
  uint32_t state_variable(const SourceTensor& tensor);

  Values values_;
  std::vector<bool> is_selected_;
};

}  // namespace thimble::tflite
