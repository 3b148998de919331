// How values pass out of a branch, round a loop, or from one call to the next.
//
// Each side's value is described by a Form. Joining them gives one that fits both, and that says which tensors of the
// graph stand for the value. What both sides share needs none.
#pragma once

#include "import/torch/script/aliases.h"

namespace thimble::torch::script {

struct Form {
  enum class Kind : uint8_t {
    kUnset,
    kUnknown,
    kAtom,  // what no tensor can stand for, such as None, a string or a module
    kNumber,
    kTensor,
    kTuple,
    kList,
    kDict,
    kInstance,
    kRuntimeList,  // the one part fits all its items
    kChoice,
  };

  Kind kind = Kind::kUnset;
  std::optional<Datum> source = {};  // what was described; a join of different values has none
  bool is_shared = false;            // the source itself serves, on every side
  Encoding encoding = {};
  std::optional<Dims> dims = {};
  Value elements = Value::kAbsent;  // of a tensor that was described, as they were then
  Datum items = {};                 // likewise, a list's RuntimeList
  Data keys = {};                   // of a dict, or the names of an instance's attributes
  const Class* type = nullptr;
  std::vector<Form> parts = {};
};

// A list whose length depends on the run. The list's Datum has this as its only item, so that its aliases see it too.
struct RuntimeList : Object {
  Form item;
  Datum length;
  std::vector<Symbol> columns;  // for each tensor that stands for an item, a list as ops/list.h has them
};

// Null for any other value, such as a list of known length.
const RuntimeList* runtime_list(const Datum& datum);

// `outlasts` tells whether a tensor or container will still be there where the join is used.
Form describe(Scope& scope, Budget& budget, const Datum& datum, const std::function<bool(const Datum&)>& outlasts);

// What becomes of lists of two lengths.
enum class Lengths : uint8_t { kChoice, kRuntime };
Form join(const Form& first, const Form& second, Lengths lengths);
// Fits both as the items of a RuntimeList.
Form join_items(const Form& first, const Form& second);
// Whether they can be joined without a Choice.
bool are_alike(const Form& first, const Form& second, Lengths lengths);
// Whether `wider`, a join of `form` with another, added nothing.
bool is_unchanged(const Form& form, const Form& wider);

struct Packed {
  Values values;
  // For each tensor and container that is copied, the one that it is a copy of or was made as; None for filler.
  Data mutables;
};

// Adds the tensors that stand for a described value, as a form that fits it has them.
void pack(Scope& scope, Aliases& aliases, const Form& described, const Form& form, Packed& packed);

// Makes values again, from tensors that `next` gives in the order of packing.
class Unpacker {
 public:
  using Next = std::function<Value(const Encoding& encoding, const std::optional<Dims>& dims)>;
  Unpacker(Scope& scope, Next next) : scope_(scope), next_(std::move(next)) {}
  // The values are new in the Scope's graph, and are given the dimensions that their forms know.
  Unpacker(Scope& scope, Values values);

  Datum unpack(const Form& form);
  // In the order of Packed's.
  const Data& mutables() const { return mutables_; }

 private:
  Datum number(DType type) { return Datum::number(scope_, next_(type, Dims())); }
  Datum container(const Form& form);

  Scope& scope_;
  Next next_;
  Data mutables_;
};

// The tensors that stand for each item of a RuntimeList.
std::vector<ValueInfo> tensors_of(const Form& item);

}  // namespace thimble::torch::script
