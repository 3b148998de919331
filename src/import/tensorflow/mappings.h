// All the tables of mappings, and the lowering of one node through them.
#pragma once

#include "import/tensorflow/lowering.h"

namespace thimble::tf {

// One for each file of data/.
Mappings basic_mappings();
Mappings variable_mappings();
Mappings checkpoint_mappings();
Mappings table_mappings();
Mappings list_mappings();
Mappings array_mappings();
Mappings string_mappings();
Mappings character_mappings();
Mappings hashing_mappings();
Mappings sparse_mappings();
Mappings ragged_mappings();
Mappings example_mappings();
Mappings csv_mappings();

// Those of the operators that the Walker handles itself, which have no function.
Mappings control_mappings();

// Null if the operator is unknown.
const Mapping* find_mapping(std::string_view op);
// Its Mapping::outputs.
std::string_view output_arguments(std::string_view op);

// Throws Refusal if it cannot be lowered.
Values lower_node(Builder& b, Scope& scope, const NodeDef& node, Values inputs);

}  // namespace thimble::tf
