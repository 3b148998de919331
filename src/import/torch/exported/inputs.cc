#include "import/torch/exported/inputs.h"

#include "import/common/checks.h"
#include "import/common/expression.h"
#include "import/torch/exported/guards.h"

namespace thimble::torch::exported {
namespace {

size_t count_leaves(const Json& tree) {
  size_t count = 0;
  for (std::vector<const Json*> pending = {&tree}; !pending.empty();) {
    const Json& node = *pending.back();
    pending.pop_back();
    if (node.at("type").is_null()) ++count;
    for (const Json& child : list_of(node.at("children_spec"))) pending.push_back(&child);
  }
  return count;
}

// For each leaf of the flattened arguments, the argument's name, or nothing if it is only part of one.
std::vector<std::string> leaf_names(const Json& module) {
  const Json& signature = module.at("module_call_graph").at(0).at("signature");
  if (!signature.contains("forward_arg_names") || signature.at("forward_arg_names").is_null()) return {};
  const Json structure = Json::parse(signature.at("in_spec").get_ref<const std::string&>());
  std::vector<std::string> names;
  size_t place = 0;
  // Those given by place, and those given by keyword.
  for (const Json& group : list_of(structure.at(1).at("children_spec"))) {
    for (const Json& argument : list_of(group.at("children_spec"))) {
      const auto name = signature.at("forward_arg_names").at(place++).get<std::string>();
      names.insert(names.end(), count_leaves(argument), argument.at("type").is_null() ? name : "");
    }
  }
  return names;
}

// The name of a size that is a symbol alone, which the program spells "Symbol('s0', positive=True, integer=True)".
std::string symbol_name(const std::string& expression) {
  constexpr std::string_view kStart = "Symbol('";
  return expression.starts_with(kStart)
             ? expression.substr(kStart.size(), expression.find('\'', kStart.size()) - kStart.size())
             : "";
}

void require_ranges(const Json& program, const Environment& within) {
  Builder& b = within.scope().builder();
  const Json& ranges = program.at("range_constraints");
  std::map<std::string, std::pair<Value, std::string>> first_uses;
  for (const UserInput& input : user_inputs(program)) {
    if (!within[input.value].is_tensor()) continue;
    b.set_name(input.name);
    const Json::array_t& sizes = list_of(within.graph().at("tensor_values").at(input.value).at("sizes"));
    for (size_t axis = 0; axis < sizes.size(); ++axis) {
      if (!sizes[axis].contains("as_expr")) continue;
      const auto expression = sizes[axis].at("as_expr").at("expr_str").get<std::string>();
      const lower::Expr size(b, b.dim(within[input.value].value(within.scope()), static_cast<int>(axis)));
      const std::string which = "dimension " + std::to_string(axis) + " of \"" + input.name + '"';
      const auto [first, is_new] = first_uses.try_emplace(expression, size, which);
      if (!is_new) lower::require(b, size.equals(first->second.first), which + " must equal " + first->second.second);
      if (!is_new || !ranges.contains(symbol_name(expression))) continue;

      const Json& range = ranges.at(symbol_name(expression));
      const auto bound = [&](const char* side) { return range.at(side).is_null() ? 0 : range.at(side).get<int64_t>(); };
      // PyTorch reasons as if every size were at least 2, and then takes smaller ones too.
      if (const int64_t least = bound("min_val"); least > 2) {
        lower::require(b, size >= static_cast<double>(least), which + " must be at least " + std::to_string(least));
      }
      if (const int64_t most = bound("max_val"); most > 0 && most < kMaxElements) {
        lower::require(b, size <= static_cast<double>(most), which + " must be at most " + std::to_string(most));
      }
    }
  }
}

}  // namespace

std::vector<UserInput> user_inputs(const Json& program) {
  const Json& module = program.at("graph_module");
  const std::vector<std::string> names = leaf_names(module);
  std::vector<UserInput> inputs;
  size_t leaf = 0;
  for (const Json& entry : list_of(module.at("signature").at("input_specs"))) {
    const Variant spec(entry);
    if (spec.tag != "user_input" && spec.tag != "constant_input") continue;
    const std::string name = leaf < names.size() ? names[leaf++] : "";
    if (spec.tag == "constant_input") continue;
    for (const std::string& value : names_in(spec.value.at("arg")))
      inputs.push_back({value, name.empty() ? value : name});
  }
  return inputs;
}

void require_exported_sizes(const Json& program, const Environment& within) {
  require_ranges(program, within);
  if (!program.contains("guards_code")) return;
  std::map<std::string, Datum> inputs;
  for (const UserInput& input : user_inputs(program)) inputs[input.name] = within[input.value];
  within.scope().builder().set_name("guard");
  for (const Json& guard : list_of(program.at("guards_code")))
    require_guard(within.scope(), guard.get<std::string>(), inputs);
}

}  // namespace thimble::torch::exported
