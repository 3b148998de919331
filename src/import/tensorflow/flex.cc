#include "import/tensorflow/flex.h"

#include "import/tensorflow/graph_def.h"
#include "import/tensorflow/mappings.h"
#include "import/tensorflow/scope.h"

namespace thimble::tf {

// Nodes come one at a time, so there is no telling what will be written later.
FlexLowerer::FlexLowerer(Module& /*module*/) : scope_(std::make_unique<Scope>()) { scope_->assume_state(); }

FlexLowerer::~FlexLowerer() = default;

FlexLowerer::Result FlexLowerer::lower(Builder& b, std::string_view node_def, const Values& inputs) try {
  return {lower_node(b, *scope_, NodeDef(Message(node_def)), inputs)};
} catch (const Refusal& refusal) {
  return {{}, refusal.use};
}

}  // namespace thimble::tf
