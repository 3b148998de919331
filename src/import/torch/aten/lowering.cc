#include "import/torch/aten/lowering.h"

#include "import/common/complex.h"
#include "import/torch/aten/operators.h"
#include "import/torch/aten/ops/mappings.h"

namespace thimble::torch {
namespace {

constexpr Mappings (*kTables[])() = {
    activation_mappings, arranging_mappings, attention_mappings,     binary_mappings,   convolution_mappings,
    factory_mappings,    indexing_mappings,  normalization_mappings, ordering_mappings, padding_mappings,
    pooling_mappings,    product_mappings,   quantization_mappings,  query_mappings,    random_mappings,
    recurrent_mappings,  reduction_mappings, resampling_mappings,    scatter_mappings,  spectral_mappings,
    splitting_mappings,  unary_mappings,     view_mappings,          vision_mappings,
};

using Overloads = std::vector<const Mapping*>;

const std::map<std::string, Overloads, std::less<>>& all_operators() {
  static const auto operators = [] {
    std::map<std::string, Overloads, std::less<>> found;
    for (const auto table : kTables) {
      for (const Mapping& mapping : table()) {
        for (const std::string_view name : words_of(mapping.names)) {
          found[(name.find("::") == std::string_view::npos ? "aten::" : "") + std::string(name)].push_back(&mapping);
        }
      }
    }
    return found;
  }();
  return operators;
}

// The rest of an operator's family follows from it: add_ and __iand__ write to `self`, and view_copy shares nothing.
enum class Form { kPlain, kInPlace, kCopying };

struct Resolved {
  const Overloads* overloads = nullptr;
  Form form = Form::kPlain;
};

Resolved resolve(std::string_view name) {
  const std::string whole(name);
  std::vector<std::pair<std::string, Form>> candidates = {{whole, Form::kPlain}};
  if (name.starts_with("aten::__i")) candidates.emplace_back("aten::__" + whole.substr(9), Form::kInPlace);
  if (name.ends_with('_')) candidates.emplace_back(whole.substr(0, name.size() - 1), Form::kInPlace);
  if (name.ends_with("_copy")) candidates.emplace_back(whole.substr(0, name.size() - 5), Form::kCopying);
  for (const auto& [candidate, form] : candidates) {
    if (const auto found = all_operators().find(candidate); found != all_operators().end()) {
      return {&found->second, form};
    }
  }
  return {};
}

Datum copy_of(Scope& scope, const Datum& datum) {
  if (!datum.is_sequence()) return Tensor(scope, datum.value(scope));
  Data copies;
  for (const Datum& item : datum.items()) copies.push_back(copy_of(scope, item));
  return Datum::list(std::move(copies));
}

Datum store(Scope& scope, const Tensor& target, const Tensor& result) {
  if (result == target) return target;
  if (result.storage() == target.storage()) {
    target.become(scope, result);
  } else {
    Builder& b = scope.builder();
    target.write(scope, lower::cast(b, result.read(scope), b.encoding(target.read(scope))));
  }
  return target;
}

Datum lower_overload(Scope& scope, const Mapping& mapping, Form form, Bindings bindings) {
  Call call(scope, std::move(bindings));
  Datum result;
  if (mapping.to_datum != nullptr) {
    result = mapping.to_datum(call);
  } else {
    const Value value = mapping.to_value(call);
    result = call.is_on_numbers() ? Datum::number(scope, value) : call.tensor(value);
  }
  if (form == Form::kCopying) return copy_of(scope, result);
  return form == Form::kInPlace ? store(scope, call["self"].as_tensor(), result.as_tensor()) : result;
}

std::string describe(const Arguments& arguments) {
  std::string list;
  for (const Datum& argument : arguments.positional) list += std::string(", ") + argument.kind_name();
  for (const auto& [name, argument] : arguments.keywords) list += ", " + name + '=' + argument.kind_name();
  return list.empty() ? list : list.substr(2);
}

}  // namespace

bool has_lowering(std::string_view name) { return resolve(name).overloads != nullptr; }

Datum lower_operator(Scope& scope, std::string_view name, const Arguments& arguments) {
  const Resolved resolved = resolve(name);
  if (resolved.overloads == nullptr) throw Error(unsupported("{} is not supported", std::string(name)));
  if (!arguments.keywords.empty() && arguments.keywords.back().first == "out") {
    Arguments rest = arguments;
    rest.keywords.pop_back();
    const Datum result = copy_of(scope, lower_operator(scope, name, rest));
    return store(scope, arguments.keywords.back().second.as_tensor(), result.as_tensor());
  }
  for (const Mapping* mapping : *resolved.overloads) {
    if (std::optional<Bindings> bindings = bind(mapping->signature, arguments)) {
      return lower_overload(scope, *mapping, resolved.form, std::move(*bindings));
    }
  }
  throw Error(unsupported("{} is not supported with the arguments ({})", std::string(name), describe(arguments)));
}

}  // namespace thimble::torch

namespace thimble {

std::vector<std::string> aten_operators() {
  std::vector<std::string> names;
  for (const auto& [name, overloads] : torch::all_operators()) {
    names.push_back(name.starts_with("aten::") ? name.substr(6) : name);
  }
  std::sort(names.begin(), names.end());
  return names;
}

}  // namespace thimble
