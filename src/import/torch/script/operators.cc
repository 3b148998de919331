// Finds what defines an operator: a Builtin, the prelude or the ATen lowering, in that order.
#include "import/common/expression.h"
#include "import/common/refusal.h"
#include "import/torch/aten/registered.h"
#include "import/torch/script/interpreter.h"

namespace thimble::torch::script {
namespace {

// Operators on these are looked for under the kind's name first.
constexpr std::string_view kOperandKinds[] = {"runtime_list", "list", "tuple", "dict", "str", "object", "None"};

const Builtin* find_builtin(std::string_view name) {
  for (const auto builtins : {container_builtins(), text_builtins(), property_builtins(), quantization_builtins()}) {
    const auto found = std::ranges::find(builtins, name, &Builtin::name);
    if (found != builtins.end()) return &*found;
  }
  return nullptr;
}

// As PyTorch spells it.
std::string full_name(std::string name) {
  const size_t dot = name.find('.');
  return dot == std::string::npos ? name : name.replace(dot, 1, "::");
}

bool is_in_place(const std::string& name) { return name.ends_with('_') && !name.ends_with("__"); }

// The tensors that an ATen operator changes.
Data targets_of(const std::string& name, const Arguments& arguments) {
  constexpr std::string_view kAugmented[] = {"aten.__iand__", "aten.__ior__", "aten.__ixor__", "aten.__ilshift__",
                                             "aten.__irshift__"};
  Data targets;
  const bool changes_first = is_in_place(name) || std::ranges::count(kAugmented, name) != 0;
  if (changes_first && !arguments.positional.empty()) targets.push_back(arguments.positional[0]);
  for (const auto& [keyword, value] : arguments.keywords) {
    if (keyword == "out") targets.push_back(value);
  }
  return targets;
}

Datum all_of(const Arguments& arguments) {
  Data values = arguments.positional;
  for (const auto& [name, value] : arguments.keywords) values.push_back(value);
  return Datum::tuple(std::move(values));
}

// The first Choice or Unknown within an operand. Refuses what ATen cannot take.
std::optional<Datum> find_open(Flow& flow, const Datum& operand) {
  const Budget::Level level(flow.budget());
  flow.aliases().require_current(operand);
  if (held<Choice>(operand) != nullptr || held<Unknown>(operand) != nullptr) return operand;
  if (runtime_list(operand) != nullptr) throw Error(unsupported("a list's length must be known before the model runs"));
  if (held<Message>(operand) != nullptr) throw Error(unsupported("text must be known before the model runs"));
  for (const Datum& item : operand.is_sequence() ? operand.items() : Data()) {
    if (std::optional<Datum> found = find_open(flow, item)) return found;
  }
  return std::nullopt;
}

// Copies only the lists that hold it.
Datum replaced(Budget& budget, const Datum& within, const Datum& choice, const Datum& alternative) {
  const Budget::Level level(budget);
  if (within == choice) return alternative;
  if (!within.is_sequence()) return within;
  Data items;
  for (const Datum& item : within.items()) items.push_back(replaced(budget, item, choice, alternative));
  if (items == within.items()) return within;
  return within.kind() == Datum::Kind::kList ? Datum::list(std::move(items)) : Datum::tuple(std::move(items));
}

bool has_rank(Flow& flow, const Datum& tensor) { return flow.builder().has_rank(tensor.value(flow.scope())); }

// PyTorch gives an old file's operators the meaning that they had then.
void upgrade(Flow& flow, int version, const std::string& name, Arguments& arguments) {
  const auto is_whole = [&](const Datum& operand) {
    if (!operand.is_tensor()) return operand.kind() != Datum::Kind::kFloat;
    const DType type = flow.builder().type(operand.value(flow.scope()));
    return is_integer(type) || type == DType::kBool;
  };
  const Data& operands = arguments.positional;
  if (version < 4 && (name == "aten.div" || name == "aten.div_") && arguments.keywords.empty() &&
      std::ranges::any_of(operands, &Datum::is_tensor) && std::ranges::all_of(operands, is_whole)) {
    arguments.keywords.emplace_back("rounding_mode", Datum::string("trunc"));
  }
  if (version < 5 && name == "aten.full" && operands.size() > 1 && operands[1].is_number()) {
    const bool has_type = std::ranges::any_of(arguments.keywords,
                                              [](auto& one) { return one.first == "dtype" && !one.second.is_none(); });
    Builder& b = flow.builder();
    if (!has_type)
      arguments.positional[1] = Datum::number(flow.scope(), b.cast(operands[1].value(flow.scope()), DType::kFloat64));
  }
}

}  // namespace

bool Interpreter::is_defined(const std::string& name) {
  const auto has = [&](const std::string& one) {
    return find_builtin(one) != nullptr || package_.find_function(one) != nullptr;
  };
  const auto [space, last] = split_name(name);
  if (space == "quantized") return has("quantized." + plain_quantized_name(std::string(last)).name);
  const auto serves = [&, bare = last](std::string_view kind) {
    return has(std::string(kind) + '.' + std::string(bare));
  };
  return has(name) || has_lowering(full_name(name)) || std::ranges::any_of(kOperandKinds, serves);
}

Datum Interpreter::pass_unknown(const std::string& name, const Arguments& arguments) {
  if (!is_defined(name)) throw Refusal{full_name(name)};
  const bool may_change_first = !arguments.positional.empty() && !arguments.positional[0].is_tensor() &&
                                (name == "aten.append" || name == "aten._set_item");
  flow_.is_derailed |= may_change_first || !targets_of(name, arguments).empty();
  return wrap(Unknown());
}

Datum Interpreter::apply_with(const std::string& name, Arguments arguments, const Datum& open, const Datum& value) {
  const auto choose = [&](Datum& operand) { operand = replaced(flow_.budget(), operand, open, value); };
  // A list that is to be changed in place must not be copied.
  if (std::ranges::count(arguments.positional, open) != 0) {
    std::ranges::replace(arguments.positional, open, value);
  } else {
    std::ranges::for_each(arguments.positional, choose);
  }
  for (auto& [keyword, operand] : arguments.keywords) choose(operand);
  return apply(name, arguments);
}

Datum Interpreter::split(const Datum& choice, const std::string& name, const Arguments& arguments) {
  return flow_.resolve(choice,
                       [&](const Datum& alternative) { return apply_with(name, arguments, choice, alternative); });
}

// For an operator that has refused, perhaps as it needs to know a flag, or an axis.
std::optional<Datum> Interpreter::apply_to_each_value(const std::string& name, const Arguments& arguments) {
  const Datum all = all_of(arguments);
  for (const Datum& operand : all.items()) {
    if (operand.kind() != Datum::Kind::kBool || operand.is_known()) continue;
    const auto with = [&](bool flag) { return apply_with(name, arguments, operand, Datum::boolean(flag)); };
    return flow_.branch(operand, [&] { return with(true); }, [&] { return with(false); });
  }
  const Datum* first = all.items().empty() ? nullptr : all.items().data();
  if (first != nullptr && first->is_sequence() && !first->items().empty()) first = first->items().data();
  if (first == nullptr || !first->is_tensor() || !has_rank(flow_, *first)) return std::nullopt;
  const int64_t rank = flow_.builder().rank(first->value(flow_.scope()));
  for (const Datum& input : axes) {
    if (replaced(flow_.budget(), all, input, {}) == all) continue;
    const lower::Expr axis(flow_.builder(), input.value(flow_.scope()));
    flow_.require(
        Datum::number(flow_.scope(), (axis >= -1.0 - static_cast<double>(rank)) & (axis <= static_cast<double>(rank))),
        full_name(name) + " can take an input only as an axis, and this one is out of range");
    return flow_.select(input, -rank - 1, rank + 1,
                        [&](int64_t value) { return apply_with(name, arguments, input, Datum::integer(value)); });
  }
  return std::nullopt;
}

Datum Interpreter::apply_builtin(const Builtin& builtin, const std::string& name, const Arguments& arguments) {
  const Data& operands = arguments.positional;
  expect(operands.size() >= builtin.required, "{} needs {} arguments", full_name(name), builtin.required);
  for (const Datum& operand : std::span(operands).first(std::min(operands.size(), builtin.inspected))) {
    if (held<Unknown>(operand) != nullptr) return pass_unknown(name, arguments);
    if (held<Choice>(operand) != nullptr) return split(operand, name, arguments);
    flow_.aliases().require_current(operand);
  }
  return builtin.lower(flow_, operands);
}

Datum Interpreter::apply_aten(const std::string& name, Arguments arguments) {
  if (const std::optional<Datum> open = find_open(flow_, all_of(arguments))) {
    return held<Choice>(*open) != nullptr ? split(*open, name, arguments) : pass_unknown(name, arguments);
  }
  if (is_registered(flow_.scope(), full_name(name))) return lower_registered(flow_.scope(), full_name(name), arguments);
  if (!has_lowering(full_name(name))) throw Refusal{full_name(name)};
  upgrade(flow_, package_.version(), name, arguments);
  Datum result;
  try {
    result = lower_aten(flow_, full_name(name), arguments);
  } catch (const Error& error) {
    const std::optional<Datum> each = is_raised(error) ? std::nullopt : apply_to_each_value(name, arguments);
    if (!each) throw;
    return *each;
  }
  if (name == "aten.squeeze" && !has_rank(flow_, result) && has_rank(flow_, arguments.positional.at(0))) {
    return apply("aten._squeeze_open", arguments);
  }
  // The code goes by a rank that only a run knows.
  if (name == "aten.dim" && !result.is_known()) findings_.doubt();
  for (const Datum& target : targets_of(name, arguments)) {
    if (target.is_tensor() && name != "aten.dropout_") flow_.note_write(target);
  }
  return result;
}

Datum Interpreter::apply(const std::string& name, const Arguments& arguments) {
  const Budget::Level level(flow_.budget());
  const auto [space, last] = split_name(name);
  const Builtin* general = find_builtin(name);
  if (general != nullptr && general->inspected == 0) return apply_builtin(*general, name, arguments);

  std::vector<std::string> candidates;
  if (!arguments.positional.empty() && (space == "aten" || space == "prim")) {
    const Datum& first = arguments.positional[0];
    if (held<Unknown>(first) != nullptr) return pass_unknown(name, arguments);
    if (held<Choice>(first) != nullptr) return split(first, name, arguments);
    if (runtime_list(first) != nullptr) candidates.push_back("runtime_list." + std::string(last));
    if (!first.is_tensor() && !first.is_number()) candidates.push_back(first.kind_name() + ('.' + std::string(last)));
  }
  const QuantizedName plain = space == "quantized" ? plain_quantized_name(std::string(last)) : QuantizedName();
  candidates.push_back(plain.name.empty() ? name : "quantized." + plain.name);
  for (const std::string& candidate : candidates) {
    if (const Builtin* builtin = find_builtin(candidate)) return apply_builtin(*builtin, name, arguments);
    const Function* function = package_.find_function(candidate);
    if (function == nullptr) continue;
    const Setting inside(is_in_operator_, true);
    const Datum result = call(*function, arguments);
    return plain.has_relu ? apply("aten.relu", {{result}}) : result;
  }
  return apply_aten(name, arguments);
}

Datum Interpreter::use_operator(const Expression& site, const std::string& name, const Arguments& arguments) {
  if (is_in_operator_) return apply(name, arguments);
  const std::string spelled = full_name(name);
  const std::string node = module_path_.empty() ? spelled : module_path_;
  findings_.operators[spelled].emplace(node, &site);
  flow_.builder().set_name(node);
  std::string use;
  try {
    Datum result = apply(name, arguments);
    const bool is_shifted = (name == "aten.add" || name == "aten.sub") &&
                            std::ranges::find_first_of(arguments.positional, axes) != arguments.positional.end();
    if (!result.is_known() && result.kind() == Datum::Kind::kInt && (name == "aten.dim" || is_shifted))
      axes.push_back(result);
    return result;
  } catch (const Refusal& refusal) {
    use = refusal.use;
    findings_.lacks_operator = true;
  } catch (const Error& error) {
    if (name == "prim.RaiseException") throw;
    if (is_raised(error))
      throw Error(module_path_.empty() ? error.status().within("{}", spelled)
                                       : error.status().within("{} in \"{}\"", spelled, node));
    if (error.status().code() != THIMBLE_UNSUPPORTED) throw;
    use = spelled + " (" + error.what() + ')';
    findings_.doubt();
  }
  findings_.unsupported[use].emplace(node, &site);
  // Only ATen's names tell whether an operator has an effect.
  const bool is_on_tensor = !arguments.positional.empty() &&
                            (arguments.positional[0].is_tensor() || held<Unknown>(arguments.positional[0]) != nullptr);
  flow_.is_derailed |= !name.starts_with("aten.") || !is_on_tensor || !targets_of(name, arguments).empty();
  return wrap(Unknown());
}

}  // namespace thimble::torch::script
