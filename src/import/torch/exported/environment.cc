#include "import/torch/exported/environment.h"

namespace thimble::torch::exported {
namespace {

// For each kind of list, the kind of its items.
const std::map<std::string_view, std::string_view>& list_kinds() {
  static const std::map<std::string_view, std::string_view> kinds = {
      {"as_bools", "as_bool"},         {"as_floats", "as_float"},         {"as_ints", "as_int"},
      {"as_strings", "as_string"},     {"as_tensors", "as_tensor"},       {"as_optional_tensors", "as_optional_tensor"},
      {"as_sym_bools", "as_sym_bool"}, {"as_sym_floats", "as_sym_float"}, {"as_sym_ints", "as_sym_int"}};
  return kinds;
}

// Calls back with each item of an argument, as a name ("as_name") or a literal. Tells whether it is a list.
template <class Visit>
bool for_each_item(const Json& argument, const Visit& visit) {
  const auto unwrap = [&](std::string_view tag, const Json& value) {
    const bool is_choice = tag.starts_with("as_sym_") || tag == "as_optional_tensor";
    const std::string_view inner_tag = is_choice ? Variant(value).tag : tag;
    const Json& inner = is_choice ? Variant(value).value : value;
    inner_tag == "as_tensor" ? visit("as_name", inner.at("name")) : visit(inner_tag, inner);
  };
  const Variant whole(argument);
  const auto kind = list_kinds().find(whole.tag);
  if (kind == list_kinds().end()) {
    unwrap(whole.tag, whole.value);
    return false;
  }
  for (const Json& item : list_of(whole.value)) unwrap(kind->second, item);
  return true;
}

// JSON has no numbers that are not finite.
double real_of(const Json& value) {
  if (!value.is_string()) return value.get<double>();
  return value == "Infinity" ? HUGE_VAL : value == "-Infinity" ? -HUGE_VAL : std::nan("");
}

Datum literal(std::string_view tag, const Json& value) {
  // c10::MemoryFormat, for each of the schema's.
  constexpr std::array<int64_t, 5> kMemoryFormats = {1, 0, 2, 3, 1};
  if (tag == "as_none" || tag == "as_layout") return {};
  if (tag == "as_bool") return Datum::boolean(value.get<bool>());
  if (tag == "as_int") return Datum::integer(value.get<int64_t>());
  if (tag == "as_float") return Datum::real(real_of(value));
  if (tag == "as_string") return Datum::string(value.get<std::string>());
  if (tag == "as_device") return Datum::string("cpu");
  if (tag == "as_scalar_type") return Datum::integer(c10_scalar_type(value));
  if (tag == "as_memory_format") return Datum::integer(kMemoryFormats.at(value.get<size_t>()));
  throw Error(unsupported("an argument of the kind \"{}\" is not supported", std::string(tag)));
}

// Where dimensions vary, the example shows only whether the elements are in order.
Strides strides_of(const Json& facts, const Strides& worked_out) {
  const Dims sizes = numbers_of(facts.at("sizes"), true);
  const Dims strides = numbers_of(facts.at("strides"), true);
  if (!Shape(sizes).is_valid() || std::count(strides.begin(), strides.end(), kUnknownDim) != 0) return worked_out;
  Strides example = sizes.empty() ? std::nullopt : MemoryLayout(sizes, strides).strides();
  if (!example || sizes == numbers_of(facts.at("sizes"))) return example;
  return worked_out.value_or(Dims());
}

}  // namespace

std::vector<std::string> names_in(const Json& argument) {
  std::vector<std::string> names;
  for_each_item(argument, [&](std::string_view tag, const Json& value) {
    if (tag == "as_name") names.push_back(value.get<std::string>());
  });
  return names;
}

Datum Environment::read(const Json& argument) const {
  Data items;
  const bool is_list = for_each_item(argument, [&](std::string_view tag, const Json& value) {
    items.push_back(tag == "as_name" ? (*this)[value.get<std::string>()] : literal(tag, value));
  });
  return is_list ? Datum::list(std::move(items)) : items[0];
}

const Datum& Environment::operator[](const std::string& name) const {
  expect(has(name), "\"{}\" is used before it is made", name);
  return values_.at(name);
}

void Environment::bind(const std::string& name, const Datum& datum) {
  const Json* facts = tensor_facts(name);
  if (facts == nullptr) {
    values_[name] = datum.is_tensor() ? Datum::number(scope_, datum.value(scope_)) : datum;
    return;
  }
  Builder& b = scope_.builder();
  const Tensor tensor = datum.is_number() ? Tensor(scope_, datum.value(scope_)) : datum.as_tensor();
  const Value value = tensor.read(scope_);
  if (b.type(value) != element_type_of(*facts)) {
    throw Error(
        unsupported("\"{}\" would be {}, but the program has it as {}", name, b.type(value), element_type_of(*facts)));
  }
  b.assume_dims(value, numbers_of(facts->at("sizes")));
  tensor.set_strides(strides_of(*facts, tensor.strides()));
  values_[name] = tensor;
}

ValueInfo Environment::declared(const std::string& name) const {
  if (const Json* facts = tensor_facts(name)) return {element_type_of(*facts), numbers_of(facts->at("sizes"))};
  const auto is_among = [&](const char* table) { return graph_.contains(table) && graph_.at(table).contains(name); };
  return {is_among("sym_bool_values")    ? DType::kBool
          : is_among("sym_float_values") ? DType::kFloat64
                                         : DType::kInt64,
          Dims()};
}

Dims Environment::example_dims(const std::string& name) const {
  const Json* facts = tensor_facts(name);
  return facts != nullptr ? numbers_of(facts->at("sizes"), true) : Dims();
}

const Json* Environment::tensor_facts(const std::string& name) const {
  const Json& tensors = graph_.at("tensor_values");
  return tensors.contains(name) ? &tensors.at(name) : nullptr;
}

}  // namespace thimble::torch::exported
