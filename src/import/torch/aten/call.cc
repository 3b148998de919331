#include "import/torch/aten/call.h"

#include "import/common/complex.h"
#include "import/torch/aten/types.h"

namespace thimble::torch {

const Datum& Call::operator[](std::string_view name) const {
  static const Datum none;
  for (const auto& [parameter, argument] : bindings_) {
    if (parameter == name) return argument;
  }
  return none;
}

bool Call::is_on_numbers() const {
  return (*this)["self"].is_number() &&
         std::none_of(bindings_.begin(), bindings_.end(), [](const auto& bound) { return bound.second.is_tensor(); });
}

Bindings Call::snapshot() const {
  Bindings kept;
  for (const auto& [name, argument] : bindings_) {
    if (name != "self") kept.emplace_back(name, argument.is_sequence() ? Datum::list(argument.items()) : argument);
  }
  return kept;
}

Expr Call::value(std::string_view name, const Encoding& encoding) const {
  return expr(lower::cast(b, value(name), encoding));
}

Values Call::values(std::string_view name) const {
  Values values;
  for (const Datum& item : listed(name)) values.push_back(item.value(scope));
  return values;
}

Expr Call::vector_of(const Data& items) const {
  Values parts;
  Dims known;
  const auto flush = [&] { parts.push_back(b.ints(std::exchange(known, {}), kIndex)); };
  for (const Datum& item : items) {
    const Datum element = as_number(item);
    if (element.is_known()) {
      known.push_back(element.as_int());
      continue;
    }
    if (!known.empty()) flush();
    parts.push_back(b.unsqueeze(b.cast(element.value(scope), kIndex), {0}));
  }
  if (!known.empty() || parts.empty()) flush();
  return expr(b.concat(parts, 0));
}

Data Call::listed(std::string_view name) const {
  const Datum& given = (*this)[name];
  return given.is_sequence() ? given.items() : given.is_none() ? Data() : Data{given};
}

Dims Call::integers(std::string_view name) const {
  Dims numbers;
  for (const Datum& item : listed(name)) numbers.push_back(as_number(item).as_int());
  return numbers;
}

Dims Call::integers(std::string_view name, size_t count) const {
  Dims numbers = integers(name);
  if (numbers.size() == 1) numbers = Dims(count, numbers[0]);
  expect(numbers.empty() || numbers.size() == count, "{} must have {} numbers, not {}", std::string(name), count,
         numbers.size());
  return numbers;
}

DType Call::dtype(DType otherwise) const { return has("dtype") ? element_type(integer("dtype")) : otherwise; }

size_t Call::choice(std::string_view name, std::initializer_list<std::string_view> words) const {
  const auto* found = std::find(words.begin(), words.end(), text(name));
  if (found == words.end()) throw Error(unsupported("{} \"{}\" is not supported", std::string(name), text(name)));
  return static_cast<size_t>(found - words.begin());
}

int Call::axis(int64_t given, Value x, int added) const {
  const int rank = b.has_rank(x) ? std::max(b.rank(x) + added, 1) : kMaxRank;
  expect(given >= -rank && given < rank, "dimension {} is out of range for {} dimensions", given, rank);
  return static_cast<int>(given < 0 && b.has_rank(x) ? given + rank : given);
}

Dims Call::axes(std::string_view name, Value x) const {
  Dims all = integers(name);
  for (int64_t& one : all) one = axis(one, x);
  return all;
}

Datum Call::tuple(const Values& values) const {
  Data items;
  for (const Value value : values) items.push_back(value == Value::kAbsent ? Datum() : tensor(value));
  return Datum::tuple(std::move(items));
}

Datum Call::size(Value x, int axis) const {
  const int64_t known = b.static_dim(x, axis);
  return known >= 0 ? Datum::integer(known) : Datum::number(scope, expr(b.shape(x, kIndex)).at(axis));
}

Datum Call::aten(std::string_view name, Data arguments) const {
  return lower_operator(scope, "aten::" + std::string(name), {std::move(arguments)});
}

Datum Call::as_number(const Datum& datum) const {
  return datum.is_tensor() ? Datum::number(scope, datum.value(scope)) : datum;
}

}  // namespace thimble::torch
