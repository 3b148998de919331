// The Interpreter's expressions.
#include <charconv>
#include <limits>

#include "import/torch/script/interpreter.h"

namespace thimble::torch::script {
namespace {

using Kind = Expression::Kind;

// Python's functions that are operators.
constexpr std::pair<std::string_view, const char*> kFunctions[] = {{"bool", "aten.Bool"},     {"int", "aten.Int"},
                                                                   {"float", "aten.Float"},   {"str", "aten.str"},
                                                                   {"sorted", "aten.sorted"}, {"print", "prim.Print"}};

constexpr std::pair<std::string_view, Datum::Kind> kTypes[] = {
    {"NoneType", Datum::Kind::kNone}, {"None", Datum::Kind::kNone},     {"bool", Datum::Kind::kBool},
    {"int", Datum::Kind::kInt},       {"float", Datum::Kind::kFloat},   {"str", Datum::Kind::kString},
    {"Device", Datum::Kind::kString}, {"Tensor", Datum::Kind::kTensor}, {"List", Datum::Kind::kList},
    {"list", Datum::Kind::kList},     {"Tuple", Datum::Kind::kTuple},   {"tuple", Datum::Kind::kTuple},
    {"Dict", Datum::Kind::kDict},     {"dict", Datum::Kind::kDict}};

// "aten.add" for torch.add and "prim.dtype" for ops.prim.dtype. Empty if it is no operator.
std::string operator_name(const Expression& callee) {
  const std::string& text = callee.text;
  if (callee.kind == Kind::kGlobal && text.starts_with("torch.")) return "aten" + text.substr(text.find('.'));
  if (callee.kind == Kind::kGlobal && text.starts_with("ops.")) return text.substr(text.find('.') + 1);
  if (callee.kind == Kind::kAttribute && text == "tolist") return "aten.tolist";
  for (const auto& [function, name] : kFunctions) {
    if (callee.kind == Kind::kName && text == function) return name;
  }
  return {};
}

const Expression& argument(const Expression& call, size_t index) {
  expect(index + 1 < call.parts.size(), "{} lacks an argument", call.parts[0].text);
  return call.parts[index + 1];
}

}  // namespace

Datum Interpreter::variable(const std::string& name) {
  if (const auto found = variables().find(name); found != variables().end()) return found->second;
  if (name == "True" || name == "False") return Datum::boolean(name == "True");
  if (name == "inf") return Datum::real(std::numeric_limits<double>::infinity());
  if (name == "nan") return Datum::real(std::numeric_limits<double>::quiet_NaN());
  expect(name == "None", "the variable {} has no value", name);
  return {};
}

Datum Interpreter::global(const std::string& name) {
  const auto [qualifier, last] = split_name(name);
  if (qualifier == "CONSTANTS") {
    size_t index = SIZE_MAX;
    std::from_chars(last.data() + 1, last.data() + last.size(), index);
    expect(index < constants.items().size(), "there is no {}", name);
    return constants.items()[index];
  }
  Callable callable;
  callable.function = package_.find_function(name);
  callable.type = package_.find_class(name);
  const Class* owner =
      callable.function == nullptr && callable.type == nullptr ? package_.find_class(qualifier) : nullptr;
  if (owner != nullptr) {
    const auto field = std::ranges::find(owner->fields, last, &Parameter::name);
    if (field != owner->fields.end()) return enum_member(*owner, *field);
    if (const auto method = owner->methods.find(last); method != owner->methods.end())
      callable.function = &method->second;
  }
  expect(callable.function != nullptr || callable.type != nullptr, "the file has no code for {}", name);
  return wrap(std::move(callable));
}

Datum Interpreter::attribute(const Datum& object, const std::string& name) {
  return flow_.resolve(object, [&](const Datum& one) {
    if (held<Unknown>(one) != nullptr) return one;
    flow_.aliases().require_current(one);
    const Instance* instance = held<Instance>(one);
    expect(instance != nullptr && instance->attributes.contains(name), "a {} has no attribute {}", one.kind_name(),
           name);
    return instance->attributes.at(name);
  });
}

bool Interpreter::is_instance(const Datum& value, const Expression& type) {
  const Budget::Level level(flow_.budget());
  const auto is_any_of = [&](std::span<const Expression> types) {
    return std::ranges::any_of(types, [&](const Expression& one) { return is_instance(value, one); });
  };
  if (type.kind == Kind::kTuple) return is_any_of(type.parts);
  if (type.kind == Kind::kGlobal) {
    const Class* named = package_.find_class(type.text);
    if (named != nullptr && named->base == "NamedTuple") return value.kind() == Datum::Kind::kTuple;
    const Instance* instance = held<Instance>(value);
    return instance != nullptr && (instance->type == named || (named != nullptr && !named->base.empty()));
  }
  const std::string& name = type.kind == Kind::kIndex ? type.parts[0].text : type.text;
  const auto within = std::span(type.parts).subspan(type.kind == Kind::kIndex ? 1 : 0);
  if (name == "Optional" || name == "Union") return (name == "Optional" && value.is_none()) || is_any_of(within);
  if (name == "number") return value.is_number();
  const auto* known = std::ranges::find_if(kTypes, [&](const auto& entry) { return entry.first == name; });
  if (known == std::end(kTypes)) return true;
  if (known->second != value.kind() && !(name == "str" && held<Message>(value) != nullptr)) return false;

  const Data parts = within.empty() || runtime_list(value) != nullptr ? Data() : parts_of(value);
  if (name == "Tuple" && parts.size() != within.size()) return false;
  for (size_t index = 0; index < parts.size(); ++index) {
    if (parts[index].kind() == Datum::Kind::kObject) continue;
    if (!is_instance(parts[index], name == "Tuple" ? within[index] : within.back())) return false;
  }
  return true;
}

// The code has tested that the value is of this type.
Datum Interpreter::narrow(const Datum& value, const Expression& type) {
  const Choice* choice = held<Choice>(value);
  if (choice == nullptr) return value;
  Choice narrowed;
  Dims places;
  for (const Datum& alternative : choice->alternatives) {
    places.push_back(std::ssize(narrowed.alternatives));
    if (is_instance(alternative, type)) narrowed.alternatives.push_back(alternative);
  }
  expect(!narrowed.alternatives.empty(), "a value is not of the type that it is cast to");
  if (narrowed.alternatives.size() == 1) return narrowed.alternatives[0];
  for (int64_t& place : places) place = std::min(place, std::ssize(narrowed.alternatives) - int64_t{1});
  Builder& b = flow_.builder();
  const Value selector = b.gather(b.ints(places, DType::kInt64), choice->selector.value(flow_.scope()));
  narrowed.selector = Datum::number(flow_.scope(), selector);
  return wrap(std::move(narrowed));
}

// annotate() is also how a tensor is taken as a number.
Datum Interpreter::convert(const Expression& site, const Datum& value, const Expression& type) {
  const char* conversion = type.text == "int" ? "aten.Int" : type.text == "float" ? "aten.Float" : "aten.item";
  if (type.text != "int" && type.text != "float" && type.text != "number") return value;
  return flow_.resolve(
      value, [&](const Datum& one) { return one.is_tensor() ? use_operator(site, conversion, {{one}}) : one; });
}

Arguments Interpreter::evaluate_arguments(const Expression& call) {
  Arguments arguments;
  for (const Expression& part : std::span(call.parts).subspan(1)) {
    if (part.kind == Kind::kKeyword) {
      arguments.keywords.emplace_back(part.text, evaluate(part.parts[0]));
    } else {
      arguments.positional.push_back(evaluate(part));
    }
  }
  return arguments;
}

Datum Interpreter::call_value(const Datum& callee, const Arguments& arguments) {
  const Callable* callable = held<Callable>(callee);
  expect(callable != nullptr, "a {} cannot be called", callee.kind_name());
  if (callable->function != nullptr) return call(*callable->function, arguments, callable->surroundings);
  expect(callable->type->base == "NamedTuple", "{} cannot be called", callable->type->name);
  return Datum::tuple(arguments.positional);
}

Datum Interpreter::evaluate_call(const Expression& call) {
  const Expression& callee = call.parts[0];
  if (const std::string name = operator_name(callee); !name.empty()) {
    Arguments arguments = evaluate_arguments(call);
    if (callee.kind == Kind::kAttribute) arguments.positional = {evaluate(callee.parts[0])};
    return use_operator(call, name, arguments);
  }
  if (callee.kind == Kind::kAttribute) {
    const Datum object = evaluate(callee.parts[0]);
    return call_method(object, callee.text, evaluate_arguments(call));
  }
  if (callee.kind == Kind::kGlobal && callee.text.ends_with(".__new__"))
    return new_instance(split_name(callee.text).first);

  const std::string_view form =
      callee.kind == Kind::kName && !variables().contains(callee.text) ? std::string_view(callee.text) : "";
  if (form == "uninitialized") return wrap(Unset());
  if (form == "annotate") return convert(call, evaluate(argument(call, 1)), argument(call, 0));
  if (form == "unchecked_cast") return narrow(evaluate(argument(call, 1)), argument(call, 0));
  if (form == "getattr") return attribute(evaluate(argument(call, 0)), argument(call, 1).text);
  if (form == "fork") return call_value(evaluate(argument(call, 0)), {});
  if (form == "isinstance") {
    return flow_.resolve(evaluate(argument(call, 0)), [&](const Datum& value) {
      return held<Unknown>(value) != nullptr ? value : Datum::boolean(is_instance(value, argument(call, 1)));
    });
  }
  const Datum function = evaluate(callee);
  return call_value(function, evaluate_arguments(call));
}

Datum Interpreter::evaluate(const Expression& expression) {
  const Budget::Level level(flow_.budget());
  const auto parts = [&] {
    Data values;
    for (const Expression& part : expression.parts) values.push_back(evaluate(part));
    return values;
  };
  switch (expression.kind) {
    case Kind::kName:
      return variable(expression.text);
    case Kind::kGlobal:
      return global(expression.text);
    case Kind::kInt:
      return Datum::integer(expression.integer);
    case Kind::kFloat:
      return Datum::real(expression.real);
    case Kind::kImaginary:
      return complex_number(flow_.scope(), 0, expression.real);
    case Kind::kString:
      return Datum::string(expression.text);
    case Kind::kList:
      return flow_.keep(Datum::list(parts()));
    case Kind::kTuple:
      return flow_.keep(Datum::tuple(parts()));
    case Kind::kDict: {
      const Data values = parts();
      Datum dict = flow_.keep(Datum::dict({}));
      for (size_t key = 0; key < values.size(); key += 2)
        apply("aten._set_item", {{dict, values[key], values[key + 1]}});
      return dict;
    }
    case Kind::kAttribute:
      return attribute(evaluate(expression.parts[0]), expression.text);
    case Kind::kIndex:
      return use_operator(expression, "aten.__getitem__", {parts()});
    case Kind::kCall:
      return flow_.keep(evaluate_call(expression));
    case Kind::kKeyword:
      break;
  }
  throw Error(invalid_model("the keyword {} is out of place", expression.text));
}

}  // namespace thimble::torch::script
