#include "delegate/claim.h"

#include <set>

#include "import/tflite/tensors.h"

namespace thimble::delegate {
namespace {

using namespace tflite;

// What the importer could lower from a file, but only the interpreter can do for itself.
const char* interpreters_own(const Snapshot& snapshot, const SourceOperator& op) {
  if (op.code == kCallOnceCode || (calls_graphs(op) && !snapshot.has_callees())) {
    return "the nodes of the graphs that it calls are claimed instead";
  }
  const SourceGraph& graph = snapshot.graph();
  const auto any_of = [&](Operands operands, auto test) {
    return std::ranges::any_of(operands, [&](int32_t tensor) { return tensor >= 0 && test(graph.tensors[tensor]); });
  };
  const auto is_packed = [](const SourceTensor& tensor) {
    return packed_bits(tensor.type) != 0 && tensor.data.bytes.empty();
  };
  if (any_of(op.inputs, is_opaque) || any_of(op.outputs, is_opaque)) {
    return "the interpreter keeps resource variables, tables and lists";
  }
  if (any_of(op.inputs, is_packed) || any_of(op.outputs, is_packed)) return "it computes in fewer than 8 bits";
  return any_of(op.outputs, [](const SourceTensor& tensor) { return tensor.is_variable; }) ? "it gives a variable" : "";
}

Trial try_graph(const Snapshot& snapshot) {
  std::vector<std::string> refusals;
  for (const SourceOperator& op : snapshot.graph().operators) refusals.emplace_back(interpreters_own(snapshot, op));
  return try_operators(snapshot.model(), std::move(refusals));
}

}  // namespace

Claim::Claim(abi::Context& context)
    : snapshot_(context), trial_(try_graph(snapshot_)), is_read_by_tflite_(snapshot_.graph().tensors.size()) {
  const SourceGraph& graph = snapshot_.graph();
  const auto note_reading = [&](Operands tensors) {
    for (const int32_t tensor : tensors) {
      if (tensor >= 0) is_read_by_tflite_[tensor] = true;
    }
  };
  note_reading(graph.outputs);
  for (size_t position = 0; position < graph.operators.size(); ++position) {
    if (!trial_.refusals[position].empty()) {
      note_reading(graph.operators[position].inputs);
      continue;
    }
    positions_[nodes_.emplace_back(snapshot_.nodes()[position])] = position;
    for (const int32_t tensor : graph.operators[position].outputs) producers_[tensor] = position;
  }
}

std::string Claim::describe_rest() const {
  std::map<std::pair<std::string, std::string>, int> counts;
  for (size_t position = 0; position < graph_size(); ++position) {
    const std::string& refusal = trial_.refusals[position];
    if (!refusal.empty()) ++counts[{operator_name(snapshot_.graph().operators[position]), refusal}];
  }
  Text list;
  for (const auto& [kind, count] : counts) {
    list.format("{}{} {} ({})", {list.size() == 0 ? "" : ", ", count, kind.first, kind.second});
  }
  return list.c_str();
}

// TFLite puts every node that only reads constants, such as a DEQUANTIZE of float16 weights, into the first partition.
// Each part that needs such weights works them out for itself instead, so that it can lay them out ahead of running.
Part Claim::part_for(const abi::Partition& partition) const {
  const SourceGraph& graph = snapshot_.graph();
  std::set<size_t> operators;
  std::set<int32_t> inputs;
  std::vector<size_t> pending;
  const auto include = [&](size_t position) {
    if (operators.insert(position).second) pending.push_back(position);
  };
  const auto is_varying = [&](int32_t tensor) { return tensor >= 0 && !trial_.is_constant[tensor]; };

  Part part;
  for (const int32_t tensor : view(partition.outputs)) {
    if (!is_varying(tensor) && !is_read_by_tflite_[tensor]) continue;
    part.outputs.push_back(tensor);
    include(producers_.at(tensor));
  }
  for (const int32_t node : view(partition.nodes)) {
    if (std::ranges::any_of(graph.operators[positions_.at(node)].inputs, is_varying)) include(positions_.at(node));
  }
  std::set<int32_t> from_outside;
  std::ranges::copy_if(view(partition.inputs), std::inserter(from_outside, from_outside.end()), is_varying);
  while (!pending.empty()) {
    const Operands read = graph.operators[pending.back()].inputs;
    pending.pop_back();
    for (const int32_t tensor : read) {
      if (from_outside.contains(tensor)) {
        inputs.insert(tensor);
      } else if (tensor >= 0 && producers_.contains(tensor)) {
        include(producers_.at(tensor));
      }
    }
  }
  part.operators.assign(operators.begin(), operators.end());
  part.inputs.assign(inputs.begin(), inputs.end());
  std::ranges::copy_if(inputs, std::back_inserter(part.outputs),
                       [&](int32_t tensor) { return graph.tensors[tensor].is_variable; });
  return part;
}

}  // namespace thimble::delegate
