#include "import/torch/script/signature.h"

#include <charconv>

#include "import/torch/script/pickled_tensor.h"

namespace thimble::torch::script {
namespace {

constexpr int kDeepestInput = 8;
constexpr size_t kMostInputs = 1024;

constexpr std::pair<std::string_view, std::optional<DType>> kNumberTypes[] = {
    {"int", DType::kInt64}, {"float", DType::kFloat64}, {"bool", DType::kBool}, {"number", std::nullopt}};

std::optional<Dims> parse_dims(std::string_view text) {
  Dims dims;
  for (const char *next = text.data(), *end = next + text.size(); next != end;) {
    int64_t dim = -2;
    next = std::from_chars(next, end, dim).ptr;
    if (dim < kUnknownDim || dim > kMaxElements || (next != end && *next++ != ',')) return std::nullopt;
    dims.push_back(dim);
  }
  return dims.size() <= kMaxRank ? std::optional(dims) : std::nullopt;
}

Description parse_description(const std::string& word) {
  const size_t colon = word.rfind(':');
  Description described = {word.substr(0, colon)};
  if (colon == std::string::npos) return described;
  const std::string_view rest = std::string_view(word).substr(colon + 1);
  const size_t bracket = rest.find('[');
  for (unsigned type = 0; type < kDTypeCount; ++type) {
    if (rest.substr(0, bracket) == type_name(static_cast<DType>(type))) described.type = static_cast<DType>(type);
  }
  const bool has_dims = bracket != std::string_view::npos;
  if (has_dims && rest.ends_with(']')) described.dims = parse_dims(rest.substr(bracket + 1, rest.size() - bracket - 2));
  if ((!described.type && bracket != 0 && !rest.empty()) || (has_dims && !described.dims)) {
    throw Error(
        invalid_argument("input \"{}\" is not of the form NAME:TYPE[DIMS], such as x:float32[1,3,-1,-1]", word));
  }
  return described;
}

const std::string& type_head(const Expression& type) {
  return type.kind == Expression::Kind::kIndex ? type.parts[0].text : type.text;
}

const Expression& type_argument(const Expression& type, size_t index) {
  expect(index + 1 < type.parts.size(), "the type {} is not complete", type_head(type));
  return type.parts[index + 1];
}

const std::optional<DType>* find_number_type(const Expression& type) {
  for (const auto& [name, number_type] : kNumberTypes) {
    if (name == type.text) return &number_type;
  }
  return nullptr;
}

// Of a part of a container, as TensorFlow's are named.
std::string part_name(const std::string& whole, const std::string& key) { return whole + '/' + key; }

}  // namespace

Signature::Signature(Package& package, const Function& method, const std::vector<std::string>& requested)
    : package_(package), method_(method) {
  expect(!method.parameters.empty(), "{} is not a method", method.name);
  for (const std::string& word : requested) stated_.push_back(parse_description(word));
  if (const Pickle* pickle = package.pickle("traced_inputs")) {
    const Pickled& methods = untagged(*pickle, pickle->root());
    for (size_t key = 0; key < methods.parts.size(); key += 2) {
      if (pickle->part(methods, key).text != method.name) continue;
      const Pickled& given = untagged(*pickle, pickle->part(methods, key + 1));
      for (size_t index = 0; index < given.parts.size() && index + 1 < method.parameters.size(); ++index) {
        add_examples(*pickle, pickle->part(given, index), method.parameters[index + 1].name, 0);
      }
    }
  }
  choose_parameters();
  order_inputs();
}

void Signature::add_examples(const Pickle& pickle, const Pickled& value, const std::string& name, int depth) {
  expect(depth < kDeepestInput && examples_.size() < kMostInputs, "the traced inputs are too many or nest too deeply");
  const std::optional<PickledTensor> tensor = as_tensor(pickle, value);
  const bool is_sound = tensor && Shape(tensor->sizes).is_valid();
  examples_.push_back(is_sound ? Description{name, tensor->type, tensor->sizes} : Description{name});
  const Pickled& whole = untagged(pickle, value);
  const bool is_dict = whole.kind == Pickled::Kind::kDict;
  for (size_t index = 0; whole.kind != Pickled::Kind::kCall && index < whole.parts.size(); ++index) {
    const std::string key = is_dict ? pickle.part(whole, index++).text : std::to_string(index);
    add_examples(pickle, pickle.part(whole, index), part_name(name, key), depth + 1);
  }
}

bool Signature::is_mentioned(const std::string& name) const {
  return std::ranges::any_of(stated_,
                             [&](const auto& one) { return one.name == name || one.name.starts_with(name + '/'); });
}

// The user's, or else the example's.
std::vector<std::string> Signature::keys_within(const std::string& name) const {
  std::vector<std::string> keys;
  for (const Description& one : is_mentioned(name) ? stated_ : examples_) {
    if (!one.name.starts_with(name + '/')) continue;
    const std::string rest = one.name.substr(name.size() + 1);
    const std::string key = rest.substr(0, rest.find('/'));
    if (std::ranges::count(keys, key) == 0) keys.push_back(key);
  }
  return keys;
}

Datum Signature::assemble(const Expression& type, const std::string& name, const Feed& feed, int depth) const {
  expect(depth < kDeepestInput, "the type of {} nests too deeply", name);
  const std::string& head = type_head(type);
  const auto part = [&](const Expression& of, const std::string& key) {
    return assemble(of, part_name(name, key), feed, depth + 1);
  };
  if (head == "Tensor" || head == "Any") return feed({{name}});
  if (head == "NoneType" || head == "None") return {};
  if (head == "Device") return Datum::string("cpu");
  if (const auto* number = find_number_type(type)) return feed({{name}, Input::Kind::kNumber, *number});
  if (head == "Optional" || head == "Union") {
    const bool names_all = !stated_.empty() && std::ranges::count(stated_, "", &Description::name) == 0;
    if (head == "Optional" && names_all && !is_mentioned(name)) return {};
    return assemble(type_argument(type, 0), name, feed, depth + 1);
  }

  Data items;
  const std::vector<std::string> keys = keys_within(name);
  if (head == "List") {
    const Expression& item = type_argument(type, 0);
    if (const auto* number = find_number_type(item)) return feed({{name}, Input::Kind::kNumbers, *number});
    if (keys.size() <= 1 && item.text == "Tensor") return Datum::list({feed({{part_name(name, "0"), name}})});
    while (items.size() < std::max<size_t>(keys.size(), 1)) items.push_back(part(item, std::to_string(items.size())));
    return Datum::list(std::move(items));
  }
  if (head == "Dict" && type_argument(type, 0).text == "str") {
    if (keys.empty())
      throw Error(invalid_argument("{} is a dict. Name each of its entries as an input, as in {}/KEY", name, name));
    Dict entries;
    for (const std::string& key : keys) entries.emplace_back(Datum::string(key), part(type_argument(type, 1), key));
    return Datum::dict(std::move(entries));
  }
  if (head == "Tuple") {
    while (items.size() + 1 < type.parts.size())
      items.push_back(part(type_argument(type, items.size()), std::to_string(items.size())));
    return Datum::tuple(std::move(items));
  }
  const Class* named = type.kind == Expression::Kind::kGlobal ? package_.find_class(head) : nullptr;
  if (named == nullptr || named->base != "NamedTuple") {
    throw Error(unsupported("{} is a {}, which cannot be an input. Give it a default value", name, head));
  }
  for (const Parameter& field : named->fields) items.push_back(part(field.type, field.name));
  return Datum::tuple(std::move(items));
}

// A parameter with a default is an input only if it is named, or if there are more unnamed inputs than others take.
void Signature::choose_parameters() {
  const auto is_unnamed = [&](const Input& input) {
    return std::ranges::none_of(input.names, [&](auto& name) { return is_mentioned(name); });
  };
  for (const Parameter& parameter : std::span(method_.parameters).subspan(1)) {
    const bool has_spare =
        std::ranges::count(stated_, "", &Description::name) > std::ranges::count_if(inputs_, is_unnamed);
    if (parameter.fallback && !has_spare && !is_mentioned(parameter.name)) continue;
    fed_.push_back(&parameter);
    const auto add = [&](const Input& input) {
      if (inputs_.size() == kMostInputs) throw Error(unsupported("the model has more than {} inputs", kMostInputs));
      inputs_.push_back(input);
      const auto example = std::ranges::find(examples_, input.names[0], &Description::name);
      if (example != examples_.end()) inputs_.back().traced = *example;
      return Datum();
    };
    assemble(parameter.type, parameter.name, add, 0);
  }
}

// The named ones come first, unless some are described by their places.
void Signature::order_inputs() {
  std::vector<size_t> order;
  for (const Description& one : stated_) {
    if (one.name.empty()) continue;
    const auto input =
        std::ranges::find_if(inputs_, [&](const Input& has) { return std::ranges::count(has.names, one.name) != 0; });
    if (input == inputs_.end()) {
      std::string known;
      for (const Parameter& parameter : std::span(method_.parameters).subspan(1))
        known += (known.empty() ? "" : ", ") + parameter.name;
      throw Error(
          invalid_argument("the model has no input \"{}\"; it is called as {}({})", one.name, method_.name, known));
    }
    if (!input->stated.name.empty()) throw Error(invalid_argument("input \"{}\" is named twice", one.name));
    input->stated = one;
    order.push_back(static_cast<size_t>(input - inputs_.begin()));
  }
  const bool names_all = order.size() == stated_.size();
  auto unnamed = stated_.begin();
  for (size_t index = 0; index < inputs_.size(); ++index) {
    if (!inputs_[index].stated.name.empty()) continue;
    order.push_back(index);
    unnamed = std::ranges::find(unnamed, stated_.end(), "", &Description::name);
    if (unnamed != stated_.end()) inputs_[index].stated = *unnamed++;
  }
  if (!names_all) return;
  std::vector<Input> ordered;
  ordered.reserve(order.size());
  for (const size_t index : order) ordered.push_back(inputs_[index]);
  inputs_ = std::move(ordered);
}

Arguments Signature::arguments(const Datum& self, const Data& values) const {
  const auto value_of = [&](const Input& input) {
    return values.at(static_cast<size_t>(std::ranges::find(inputs_, input.names, &Input::names) - inputs_.begin()));
  };
  Arguments arguments = {{self}};
  for (const Parameter* parameter : fed_) {
    arguments.keywords.emplace_back(parameter->name, assemble(parameter->type, parameter->name, value_of, 0));
  }
  return arguments;
}

}  // namespace thimble::torch::script
