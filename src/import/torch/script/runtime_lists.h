// Making and reading a RuntimeList. Each gives a new one, and an index is an int that is not negative.
#pragma once

#include "import/torch/script/form.h"

namespace thimble::torch::script {

// The form fits the items, which are described.
RuntimeList to_runtime_list(Scope& scope, Aliases& aliases, std::span<const Form> items, const Form& form);
// Of the numbers in a vector of bool, int64 or float64.
RuntimeList to_runtime_list(Scope& scope, Value vector);
// The form is a join of the list's own.
RuntimeList with_item_form(Scope& scope, RuntimeList list, const Form& form);

// An index equal to the length adds the item.
RuntimeList with_item(Scope& scope, Aliases& aliases, const RuntimeList& list, const Datum& index, const Form& item);
RuntimeList with_length(Scope& scope, RuntimeList list, const Datum& length);
Datum item_at(Scope& scope, Aliases& aliases, const RuntimeList& list, const Datum& index);

// One tensor of each item, along a new first axis or else end to end along their own.
Value stacked(Scope& scope, const RuntimeList& list, size_t column);
Value concatenated(Scope& scope, const RuntimeList& list, size_t column);

}  // namespace thimble::torch::script
