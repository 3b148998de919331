#include "import/torch/aten/registered.h"

#include "import/common/custom.h"

namespace thimble::torch {
namespace {

using Kind = Datum::Kind;

bool is_input(const Datum& datum) { return datum.is_tensor() || datum.is_none(); }
bool is_whole(const Datum& datum) { return datum.kind() == Kind::kBool || datum.kind() == Kind::kInt; }
bool is_text(const Datum& datum) { return datum.kind() == Kind::kString; }

template <class T, class Read>
void set(lower::CustomLowering& custom, const std::string& name, const Datum& argument, Read read) {
  if (!argument.is_sequence()) return custom.set<T>(name, std::invoke(read, argument));
  std::vector<T> values;
  for (const Datum& item : argument.items()) values.push_back(std::invoke(read, item));
  custom.set_list(name, std::move(values));
}

void add_argument(Scope& scope, lower::CustomLowering& custom, const std::string& name, const Datum& argument) {
  const Data items = argument.is_sequence() ? argument.items() : Data{argument};
  if (std::ranges::all_of(items, is_whole)) return set<int64_t>(custom, name, argument, &Datum::as_int);
  if (std::ranges::all_of(items, &Datum::is_number)) return set<double>(custom, name, argument, &Datum::as_real);
  if (std::ranges::all_of(items, is_text)) return set<std::string>(custom, name, argument, &Datum::as_string);
  if (!std::ranges::all_of(items, is_input)) {
    throw Error(unsupported("argument {} is a {}, which no custom operator can take", name, argument.kind_name()));
  }
  for (const Datum& item : items) custom.add_input(item.is_none() ? Value::kAbsent : item.value(scope));
}

}  // namespace

bool is_registered(Scope& scope, std::string_view name) {
  return lower::is_registered(scope.builder().module().custom_operators, name);
}

Datum lower_registered(Scope& scope, std::string_view name, const Arguments& arguments) {
  lower::CustomLowering custom(scope.builder(), name);
  const auto names = lower::argument_names(scope.builder().module().custom_operators, name);
  for (size_t place = 0; place < arguments.positional.size(); ++place) {
    add_argument(scope, custom, place < names.size() ? std::string(names[place]) : std::to_string(place),
                 arguments.positional[place]);
  }
  for (const auto& [keyword, argument] : arguments.keywords) add_argument(scope, custom, keyword, argument);
  Data results;
  for (const Value value : custom.emit()) results.emplace_back(Tensor(scope, value));
  return results.size() == 1 ? results[0] : Datum::tuple(std::move(results));
}

}  // namespace thimble::torch
