// What a TorchScript variable can hold besides the values that every PyTorch program has.
#pragma once

#include "import/torch/aten/datum.h"
#include "import/torch/script/syntax.h"

namespace thimble::torch::script {

using Attributes = std::map<std::string, Datum, std::less<>>;

// Of a class. The variables of a call are kept in one too.
struct Instance : Object {
  const Class* type = nullptr;
  std::string path;          // from the root module, as in "encoder.layers.0"
  bool is_singular = false;  // never copied: a module, an enum's member or packed weights
  Attributes attributes;
};

// A function, or a class's constructor.
struct Callable : Object {
  const Function* function = nullptr;
  const Class* type = nullptr;
  Datum surroundings;  // for a function within another, an Instance with that one's variables
};

// One of several values that no single one can stand for, such as None or a tensor, or tensors of two ranks. Which it
// is depends on the run. An operator that is given one is lowered once for each.
struct Choice : Object {
  Datum selector;
  Data alternatives;  // none is a Choice
};

// TorchScript's filler for a variable that a path will never read.
struct Unset : Object {};

// What came of an unsupported operator. The import goes on with it, to find the other ones.
struct Unknown : Object {};

// Text that was formatted with numbers which only a run knows. It serves for errors alone.
struct Message : Object {
  std::string text;
};

// Null if it holds something else.
template <class T>
T* held(const Datum& datum) {
  return datum.kind() == Datum::Kind::kObject ? dynamic_cast<T*>(datum.as_object().get()) : nullptr;
}

template <class T>
Datum wrap(T object) {
  return Datum::object(std::make_shared<T>(std::move(object)));
}

// A Datum has no such kind, so it is a tensor of rank 0.
Datum complex_number(Scope& scope, double real, double imaginary);

// What a write to it changes: a tensor's storage, a list, a dict or an instance. Null for what cannot change.
const void* identity(const Datum& datum);

// The values directly within it. A RuntimeList has none.
Data parts_of(const Datum& datum);

// A list, dict or instance like this one, which holds the same values.
Datum shallow_copy(const Datum& container);
void swap_contents(const Datum& container, const Datum& other);

// Whether PyTorch would raise it too, rather than its being a gap of ours.
bool is_raised(const Error& error);

}  // namespace thimble::torch::script
