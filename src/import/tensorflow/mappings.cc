#include "import/tensorflow/mappings.h"

#include <map>

#include "import/common/custom.h"
#include "import/tensorflow/graph_def.h"
#include "import/tensorflow/operators.h"
#include "import/tensorflow/registered.h"
#include "import/tensorflow/scope.h"

namespace thimble::tf {

namespace {

const std::map<std::string_view, const Mapping*>& all_mappings() {
  static const auto by_name = [] {
    std::vector<Mappings> tables = numeric_mappings();
    tables.insert(tables.end(),
                  {basic_mappings(), control_mappings(), variable_mappings(), checkpoint_mappings(), table_mappings(),
                   list_mappings(), array_mappings(), string_mappings(), character_mappings(), hashing_mappings(),
                   sparse_mappings(), ragged_mappings(), example_mappings(), csv_mappings()});
    std::map<std::string_view, const Mapping*> all;
    for (const Mappings table : tables) {
      for (const Mapping& mapping : table) all[mapping.name] = &mapping;
    }
    return all;
  }();
  return by_name;
}

// Lowerings often need ranks, which the file may have where nothing else tells them.
void assume_noted_ranks(Builder& b, const NodeDef& node, const Values& outputs) {
  for (size_t port = 0; port < outputs.size(); ++port) {
    if (outputs[port] == Value::kAbsent || b.has_rank(outputs[port])) continue;
    if (const std::optional<Dims> noted = node.noted_dims(port)) {
      b.assume_dims(outputs[port], Dims(noted->size(), kUnknownDim));
    }
  }
}

}  // namespace

const Mapping* find_mapping(std::string_view op) {
  const auto found = all_mappings().find(op);
  return found != all_mappings().end() ? found->second : nullptr;
}

std::string_view output_arguments(std::string_view op) {
  const Mapping* mapping = find_mapping(op);
  return mapping != nullptr ? mapping->outputs : "";
}

Values lower_node(Builder& b, Scope& scope, const NodeDef& node, Values inputs) {
  static constexpr Mapping kRegistered = {"", lower_registered};
  const Mapping* mapping =
      lower::is_registered(b.module().custom_operators, node.op) ? &kRegistered : find_mapping(node.op);
  if (mapping == nullptr || mapping->lower == nullptr) throw Refusal{std::string(node.op)};
  for (size_t place = takes_reference(node.op) ? 1 : 0; place < inputs.size(); ++place) {
    inputs[place] = scope.dereference(b, inputs[place]);
  }
  Lowering lowering(b, scope, node, std::move(inputs));
  try {
    const Values outputs = mapping->lower(lowering);
    assume_noted_ranks(b, node, outputs);
    return outputs;
  } catch (const Error& error) {
    if (error.status().code() != THIMBLE_UNSUPPORTED) throw;
    throw Refusal{std::string(node.op) + " [" + error.what() + "]"};
  }
}

}  // namespace thimble::tf

namespace thimble {

std::vector<std::string> tensorflow_operators() {
  std::vector<std::string> names;
  for (const auto& entry : tf::all_mappings()) names.emplace_back(entry.first);
  return names;
}

}  // namespace thimble
