// The named values of one exported graph, and the arguments that refer to them.
#pragma once

#include "import/torch/aten/datum.h"
#include "import/torch/exported/package.h"

namespace thimble::torch::exported {

// The names of the values that an argument stands for: one, a list of them, or none for a literal.
std::vector<std::string> names_in(const Json& argument);

class Environment {
 public:
  Environment(Scope& scope, const Json& graph) : scope_(scope), graph_(graph) {}

  Scope& scope() const { return scope_; }
  const Json& graph() const { return graph_; }

  Datum read(const Json& argument) const;
  const Datum& operator[](const std::string& name) const;
  bool has(const std::string& name) const { return values_.contains(name); }
  // Also takes in what the graph says of the value's shape and strides.
  void bind(const std::string& name, const Datum& datum);

  // The type and shape that the graph gives a tensor or number; and its shape as it was exported.
  ValueInfo declared(const std::string& name) const;
  Dims example_dims(const std::string& name) const;

 private:
  // Null for a number.
  const Json* tensor_facts(const std::string& name) const;

  Scope& scope_;
  const Json& graph_;
  std::map<std::string, Datum> values_;
};

}  // namespace thimble::torch::exported
