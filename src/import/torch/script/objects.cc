#include "import/torch/script/objects.h"

namespace thimble::torch::script {

using Kind = Datum::Kind;

Datum complex_number(Scope& scope, double real, double imaginary) {
  const std::vector parts = {static_cast<float>(real), static_cast<float>(imaginary)};
  return Tensor(scope, scope.builder().constant(DType::kComplex64, {}, Constant::own(parts)));
}

const void* identity(const Datum& datum) {
  if (datum.is_tensor()) return datum.as_tensor().storage().get();
  if (datum.kind() == Kind::kList) return &datum.items();
  if (datum.kind() == Kind::kDict) return &datum.entries();
  return held<Instance>(datum);
}

Data parts_of(const Datum& datum) {
  if (datum.is_sequence()) return datum.items();
  if (const Choice* choice = held<Choice>(datum)) return choice->alternatives;
  if (const Callable* callable = held<Callable>(datum)) return {callable->surroundings};
  Data parts;
  if (datum.kind() == Kind::kDict) {
    for (const auto& [key, value] : datum.entries()) parts.push_back(value);
  } else if (const Instance* instance = held<Instance>(datum)) {
    for (const auto& [name, value] : instance->attributes) parts.push_back(value);
  }
  return parts;
}

Datum shallow_copy(const Datum& container) {
  if (const Instance* instance = held<Instance>(container)) return wrap(*instance);
  return container.kind() == Kind::kDict ? Datum::dict(container.entries()) : Datum::list(container.items());
}

void swap_contents(const Datum& container, const Datum& other) {
  if (Instance* instance = held<Instance>(container)) {
    instance->attributes.swap(held<Instance>(other)->attributes);
  } else if (container.kind() == Kind::kDict) {
    container.entries().swap(other.entries());
  } else {
    container.items().swap(other.items());
  }
}

bool is_raised(const Error& error) {
  const thimble_code code = error.status().code();
  return code == THIMBLE_INVALID_ARGUMENT || code == THIMBLE_INVALID_MODEL;
}

}  // namespace thimble::torch::script
