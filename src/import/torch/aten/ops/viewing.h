// Making views from mappings.
#pragma once

#include "import/torch/aten/call.h"

namespace thimble::torch {

// These are given the call again, without `self`, whenever the base has changed or the view is written to.
using ReadView = Value (*)(Call&, Value parent);
using WriteView = Value (*)(Call&, Value parent, Value elements);

inline MemoryLayout layout_of_self(const Call& c) { return {c.b.info(c.self()).dims, c["self"].as_tensor().strides()}; }

// Its strides are not known until they are set.
inline Tensor view_of(const Tensor& parent, const Call& c, ReadView read, WriteView write = nullptr) {
  const auto kept = std::make_shared<const Bindings>(c.snapshot());
  View view = {.read = [kept, read](Scope& scope, Value from) {
    Call again(scope, *kept);
    return read(again, from);
  }};
  if (write != nullptr) {
    view.write = [kept, write](Scope& scope, Value from, Value elements) {
      Call again(scope, *kept);
      return write(again, from, elements);
    };
  }
  view.strides = Dims();
  Tensor made = parent.view(std::move(view));
  // Now, so that its faults and its nodes belong to this call.
  made.read(c.scope);
  return made;
}

// For diagonal_scatter and its kin: a copy of `self`, with `src` written to the view that an operator takes of it.
inline Datum scatter_into_view(const Call& c, std::string_view view, Data arguments) {
  Datum copy = c.tensor(c.self());
  arguments.insert(arguments.begin(), copy);
  c.aten("copy_", {c.aten(view, std::move(arguments)), c["src"]});
  return copy;
}

}  // namespace thimble::torch
