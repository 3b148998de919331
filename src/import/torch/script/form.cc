// Describing values, and joining their forms.
#include "import/torch/script/form.h"

namespace thimble::torch::script {
namespace {

using Kind = Form::Kind;

bool is_list(const Form& form) { return form.kind == Kind::kList || form.kind == Kind::kRuntimeList; }

bool have_one_rank(const Form& first, const Form& second) {
  return first.dims && second.dims ? first.dims->size() == second.dims->size() : first.dims == second.dims;
}

Kind kind_of(const Datum& datum) {
  if (datum.is_number()) return Kind::kNumber;
  if (datum.is_tensor()) return Kind::kTensor;
  if (datum.kind() == Datum::Kind::kTuple) return Kind::kTuple;
  if (datum.kind() == Datum::Kind::kList) return runtime_list(datum) != nullptr ? Kind::kRuntimeList : Kind::kList;
  if (datum.kind() == Datum::Kind::kDict) return Kind::kDict;
  if (const Instance* instance = held<Instance>(datum); instance && !instance->is_singular) return Kind::kInstance;
  if (held<Choice>(datum) != nullptr) return Kind::kChoice;
  if (held<Unset>(datum) != nullptr) return Kind::kUnset;
  return held<Unknown>(datum) != nullptr ? Kind::kUnknown : Kind::kAtom;
}

DType number_type(Datum::Kind kind) {
  return kind == Datum::Kind::kBool ? DType::kBool : kind == Datum::Kind::kInt ? DType::kInt64 : DType::kFloat64;
}

// Without its parts, or anything that belongs to one value.
Form outline(const Form& form) {
  return {.kind = form.kind, .encoding = form.encoding, .dims = form.dims, .keys = form.keys, .type = form.type};
}

Form join_lists(const Form& first, const Form& second) {
  Form item;
  for (const Form* list : {&first, &second}) {
    for (const Form& part : list->parts) item = join_items(item, part);
  }
  return {.kind = item.kind == Kind::kUnknown ? Kind::kUnknown : Kind::kRuntimeList, .parts = {item}};
}

Form join_alternatives(const Form& first, const Form& second, Lengths lengths) {
  Form choice = {Kind::kChoice};
  for (const Form* side : {&first, &second}) {
    for (const Form& one : side->kind == Kind::kChoice ? std::span(side->parts) : std::span(side, 1)) {
      const auto alike =
          std::ranges::find_if(choice.parts, [&](const Form& has) { return are_alike(has, one, lengths); });
      if (alike == choice.parts.end()) {
        choice.parts.push_back(one);
      } else {
        *alike = join(*alike, one, lengths);
      }
    }
  }
  return choice;
}

}  // namespace

const RuntimeList* runtime_list(const Datum& datum) {
  const bool may_be = datum.kind() == Datum::Kind::kList && datum.items().size() == 1;
  return may_be ? held<RuntimeList>(datum.items()[0]) : nullptr;
}

Form describe(Scope& scope, Budget& budget, const Datum& datum, const std::function<bool(const Datum&)>& outlasts) {
  const Budget::Level level(budget);
  Form form = {kind_of(datum), datum};
  if (form.kind == Kind::kUnset || form.kind == Kind::kUnknown) return form;
  form.is_shared = form.kind == Kind::kAtom || (datum.is_number() && datum.is_known()) || outlasts(datum);
  if (form.kind == Kind::kNumber) {
    form.encoding = number_type(datum.kind());
    form.dims = Dims();
  } else if (form.kind == Kind::kTensor) {
    form.elements = datum.value(scope);
    form.encoding = scope.builder().encoding(form.elements);
    form.dims = scope.builder().info(form.elements).dims;
  } else if (form.kind == Kind::kRuntimeList) {
    form.items = datum.items()[0];
    form.parts = {runtime_list(datum)->item};
  } else if (form.kind != Kind::kAtom) {
    for (const Datum& part : parts_of(datum)) form.parts.push_back(describe(scope, budget, part, outlasts));
  }
  if (form.kind == Kind::kDict) {
    for (const auto& [key, value] : datum.entries()) form.keys.push_back(key);
  } else if (form.kind == Kind::kInstance) {
    form.type = held<Instance>(datum)->type;
    for (const auto& [name, value] : held<Instance>(datum)->attributes) form.keys.push_back(Datum::string(name));
  }
  return form;
}

bool are_alike(const Form& first, const Form& second, Lengths lengths) {
  if (is_list(first) && is_list(second)) {
    return lengths == Lengths::kRuntime || first.kind != second.kind || first.parts.size() == second.parts.size();
  }
  if (first.kind != second.kind || first.kind == Kind::kChoice) return false;
  if (first.kind == Kind::kAtom) return first.source == second.source;
  return first.encoding == second.encoding && have_one_rank(first, second) && first.keys == second.keys &&
         first.type == second.type && first.parts.size() == second.parts.size();
}

Form join(const Form& first, const Form& second, Lengths lengths) {
  if (first.kind == Kind::kUnknown || second.kind == Kind::kUnset) return first;
  if (second.kind == Kind::kUnknown || first.kind == Kind::kUnset) return second;
  if (first.source && first.source == second.source) {
    Form shared = first;
    shared.is_shared = true;
    return shared;
  }
  if (!are_alike(first, second, lengths)) return join_alternatives(first, second, lengths);
  if (first.kind == Kind::kRuntimeList || first.kind != second.kind || first.parts.size() != second.parts.size()) {
    return join_lists(first, second);
  }
  Form joined = outline(first);
  joined.dims = common_dims(first.dims, second.dims);
  for (size_t index = 0; index < first.parts.size(); ++index) {
    joined.parts.push_back(join(first.parts[index], second.parts[index], lengths));
  }
  return joined;
}

Form join_items(const Form& first, const Form& second) {
  if (first.kind == Kind::kUnknown || second.kind == Kind::kUnknown) return {Kind::kUnknown};
  const Form& one = first.kind == Kind::kUnset ? second : first;
  const Form& other = second.kind == Kind::kUnset ? first : second;
  const bool are_tensors = one.kind == Kind::kTensor && other.kind == Kind::kTensor && one.encoding == other.encoding;
  if (one.kind == Kind::kRuntimeList || one.kind != other.kind ||
      !(are_tensors || are_alike(one, other, Lengths::kChoice))) {
    throw Error(unsupported("a list whose length depends on the input holds items of different kinds"));
  }
  if (one.kind == Kind::kAtom) return one;
  Form joined = outline(one);
  joined.dims = common_dims(one.dims, other.dims);
  for (size_t index = 0; index < one.parts.size(); ++index) {
    joined.parts.push_back(join_items(one.parts[index], other.parts[index]));
  }
  return joined;
}

bool is_unchanged(const Form& form, const Form& wider) {
  if (form.kind != wider.kind || form.is_shared != wider.is_shared) return false;
  return form.is_shared || (form.dims == wider.dims && std::ranges::equal(form.parts, wider.parts, is_unchanged));
}

}  // namespace thimble::torch::script
