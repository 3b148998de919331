#include "import/torch/exported/walker.h"

#include "graph/quota.h"
#include "import/common/refusal.h"
#include "import/torch/aten/lowering.h"
#include "import/torch/aten/registered.h"
#include "import/torch/exported/targets.h"

namespace thimble::torch::exported {
namespace {

constexpr int kDeepestGraph = 32;
constexpr int64_t kKeywordArgument = 2;

// These cannot tell from an open dimension how many results they have.
bool needs_count(std::string_view name) {
  if (name.ends_with("_copy")) name.remove_suffix(5);
  return name == "aten::chunk" || name == "aten::split" || name == "aten::unbind" || name == "aten::unsafe_split";
}

Arguments arguments_of(const Environment& within, const Json& node, bool names_all = false) {
  Arguments arguments;
  for (const Json& input : list_of(node.at("inputs"))) {
    Datum argument = within.read(input.at("arg"));
    if (names_all || input.at("kind") == kKeywordArgument) {
      arguments.keywords.emplace_back(input.at("name").get<std::string>(), std::move(argument));
    } else {
      arguments.positional.push_back(std::move(argument));
    }
  }
  return arguments;
}

// Lines results up with the names among a node's outputs, of which some may be None and some lists.
Data by_name(const Json& outputs, const Data& results) {
  Data named;
  for (size_t index = 0; index < outputs.size(); ++index) {
    if (names_in(outputs.at(index)).empty()) continue;
    const Datum& result = results.at(index);
    const Data items = result.is_sequence() ? result.items() : Data{result};
    named.insert(named.end(), items.begin(), items.end());
  }
  return named;
}

Values values_of(Scope& scope, const Data& data) {
  Values values;
  for (const Datum& datum : data) values.push_back(datum.value(scope));
  return values;
}

Data tensors_of(Scope& scope, const Values& values) {
  Data data;
  for (const Value value : values) data.emplace_back(Tensor(scope, value));
  return data;
}

Value truth_of(Scope& scope, const Datum& datum) { return lower_operator(scope, "aten::Bool", {{datum}}).value(scope); }

void require_no_changes(Scope& scope) {
  if (!scope.undo_changes().empty()) throw Error(unsupported("a branch or loop body writes to its operands"));
}

}  // namespace

std::vector<std::string> Walker::lower(Environment& within, const Json& node) {
  Quota::spend(Quota::kNodeSteps);
  const std::string name = operator_name(node.at("target").get_ref<const std::string&>());
  ++counts_[name.starts_with("aten::") ? name.substr(6) : name];
  std::vector<std::string> names;
  for (const Json& output : list_of(node.at("outputs"))) {
    for (std::string& one : names_in(output)) names.push_back(std::move(one));
  }
  const std::string label = names.empty() ? name : names[0];
  const auto bind_all = [&](const Data& results) {
    expect(results.size() == names.size(), "there are {} results instead of {}", results.size(), names.size());
    for (size_t index = 0; index < names.size(); ++index) within.bind(names[index], results[index]);
  };

  within.scope().builder().set_name(label);
  std::string refused;
  try {
    bind_all(results_of(within, node, name));
    return names;
  } catch (const Refusal& refusal) {
    refused = refusal.use;
  } catch (const Error& error) {
    if (error.status().code() != THIMBLE_UNSUPPORTED)
      throw Error(error.status().within("{} (node \"{}\")", name, label));
    refused = name + " where " + error.what();
  }
  bind_all(stand_ins(within, node, {refused, label}, names));
  return names;
}

Data Walker::results_of(Environment& within, const Json& node, const std::string& name) {
  static const std::map<std::string_view, HigherOrder> higher_order = {
      {"higher_order::cond", &Walker::branch},
      {"higher_order::while_loop", &Walker::loop},
      {"higher_order::wrap_with_autocast", &Walker::autocast},
      {"higher_order::wrap_with_set_grad_enabled", &Walker::call_last}};
  const Json& outputs = node.at("outputs");
  if (higher_order.contains(name)) {
    Operands operands;
    for (const Json& input : list_of(node.at("inputs"))) operands.push_back(&input.at("arg"));
    const Data results = (this->*higher_order.at(name))(within, operands);
    return by_name(outputs, outputs.size() == 1 ? Data{Datum::list(results)} : results);
  }

  const bool is_custom = is_registered(within.scope(), name);
  if (!is_custom && !has_lowering(name)) throw Refusal{name};
  // It would be there for what it does to its arguments, which a custom operator cannot change.
  if (is_custom && (outputs.empty() || names_in(outputs.at(0)).empty())) throw Refusal{name + " with no result"};
  Arguments arguments = arguments_of(within, node, is_custom);
  if (needs_count(name)) arguments.keywords.emplace_back("parts", Datum::integer(std::ssize(names_in(outputs.at(0)))));
  const Datum result = (is_custom ? lower_registered : lower_operator)(within.scope(), name, arguments);
  return by_name(outputs, outputs.size() > 1 ? result.items() : Data{result});
}

Data Walker::stand_ins(Environment& within, const Json& node, Gap gap, const std::vector<std::string>& names) {
  Scope& scope = within.scope();
  Data operands;
  for (const Json& input : list_of(node.at("inputs"))) {
    for (const std::string& name : names_in(input.at("arg"))) operands.push_back(within[name]);
  }
  std::vector<ValueInfo> results;
  for (const std::string& name : names) results.push_back(within.declared(name));
  const Values values = gaps_.add(scope.builder(), std::move(gap), values_of(scope, operands), results);
  const bool is_in_place = operator_name(node.at("target").get_ref<const std::string&>()).ends_with('_');
  if (is_in_place && !values.empty() && !operands.empty()) scope.write(operands[0].as_tensor().storage(), values[0]);
  return tensors_of(scope, values);
}

Data Walker::call(Scope& scope, const Json& graph_argument, const Data& arguments) {
  expect(depth_ < kDeepestGraph, "graphs nest more than {} deep", kDeepestGraph);
  Environment inner(scope, graph_argument.at("as_graph").at("graph"));
  const Json::array_t& inputs = list_of(inner.graph().at("inputs"));
  expect(inputs.size() == arguments.size(), "a graph takes {} arguments, not {}", inputs.size(), arguments.size());
  for (size_t index = 0; index < inputs.size(); ++index) {
    for (const std::string& name : names_in(inputs[index])) inner.bind(name, arguments[index]);
  }
  ++depth_;
  for (const Json& node : list_of(inner.graph().at("nodes"))) lower(inner, node);
  --depth_;
  Data results;
  for (const Json& output : list_of(inner.graph().at("outputs"))) results.push_back(inner.read(output));
  return results;
}

// After settings that mean nothing here come a graph and its arguments.
Data Walker::call_last(Environment& within, const Operands& operands) {
  const auto graph = std::ranges::find_if(operands, [](const Json* one) { return one->contains("as_graph"); });
  expect(graph != operands.end(), "a graph is needed");
  Data arguments;
  for (auto next = graph + 1; next != operands.end(); ++next) arguments.push_back(within.read(**next));
  return call(within.scope(), **graph, arguments);
}

Data Walker::autocast(Environment& within, const Operands& operands) {
  if (within.read(*operands.at(2)).as_bool()) throw Refusal{"autocast that is switched on"};
  return call_last(within, operands);
}

// The operands are a condition, the two graphs, and their arguments.
Data Walker::branch(Environment& within, const Operands& operands) {
  Scope& scope = within.scope();
  const Datum condition = within.read(*operands.at(0));
  const Data arguments = within.read(*operands.at(3)).items();
  const std::unique_ptr<Scope> scopes[] = {scope.nested(), scope.nested()};
  const auto lower_side = [&](size_t side) -> Scope::Branch {
    Values results = values_of(*scopes[side], call(*scopes[side], *operands[1 + side], arguments));
    require_no_changes(*scopes[side]);
    return {*scopes[side], std::move(results)};
  };
  const Scope::Branch if_true = lower_side(0);
  const Scope::Branch if_false = lower_side(1);
  return tensors_of(scope, scope.emit_if(truth_of(scope, condition), if_true, if_false));
}

// The operands are the condition's graph, the body's, the values that are carried, and those that stay.
Data Walker::loop(Environment& within, const Operands& operands) {
  Scope& scope = within.scope();
  const Data first = within.read(*operands.at(2)).items();
  const Data fixed = within.read(*operands.at(3)).items();
  const auto call_with = [&](Scope& where, const Json& graph, Data carried) {
    carried.insert(carried.end(), fixed.begin(), fixed.end());
    return call(where, graph, carried);
  };
  const Value starts = truth_of(scope, call_with(scope, *operands[0], first).at(0));

  const std::unique_ptr<Scope> body = scope.nested();
  const Environment declarations(*body, operands[1]->at("as_graph").at("graph"));
  Values carried;
  for (size_t index = 0; index < first.size(); ++index) {
    const ValueInfo info = declarations.declared(names_in(declarations.graph().at("inputs").at(index)).at(0));
    carried.push_back(body->carry(info.encoding, info.dims));
  }
  const Data next = call_with(*body, *operands[1], tensors_of(*body, carried));
  const Value repeats = truth_of(*body, call_with(*body, *operands[0], next).at(0));
  const Scope::Branch lowered = {*body, values_of(*body, next)};
  require_no_changes(*body);
  return tensors_of(scope, scope.emit_while(starts, values_of(scope, first), lowered, repeats));
}

}  // namespace thimble::torch::exported
