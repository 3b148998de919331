// From values to the tensors that stand for them, and back.
#include "import/common/lists.h"
#include "import/common/shapes.h"
#include "import/torch/script/form.h"
#include "import/torch/script/runtime_lists.h"

namespace thimble::torch::script {
namespace {

using Kind = Form::Kind;

bool needs_nothing(const Form& form) { return form.is_shared || form.kind <= Kind::kAtom; }

bool is_mutable(const Form& form) {
  return form.kind >= Kind::kTensor && form.kind != Kind::kTuple && form.kind != Kind::kChoice;
}

// Where the run does not take the path that would read them.
void pack_filler(Scope& scope, const Form& form, Packed& packed) {
  Builder& b = scope.builder();
  Unpacker counter(scope, [&](const Encoding& encoding, const std::optional<Dims>& /*dims*/) {
    const Value zero = encoding.type == DType::kString ? lower::bare_list(b) : lower::zero(b, encoding);
    return packed.values.emplace_back(zero);
  });
  counter.unpack(form);
  packed.mutables.resize(packed.mutables.size() + counter.mutables().size());
}

void pack_choice(Scope& scope, Aliases& aliases, const Form& described, const Form& form, Packed& packed) {
  Builder& b = scope.builder();
  const bool is_choice = described.kind == Kind::kChoice;
  const Form filler;
  std::vector<const Form*> given(form.parts.size(), &filler);
  Dims places;
  for (const Form& one : is_choice ? std::span(described.parts) : std::span(&described, 1)) {
    const auto alike =
        std::ranges::find_if(form.parts, [&](const Form& part) { return are_alike(part, one, Lengths::kChoice); });
    places.push_back(alike - form.parts.begin());
    if (alike == form.parts.end() || std::exchange(given[static_cast<size_t>(places.back())], &one) != &filler) {
      throw Error(unsupported("a list that has one of two lengths is joined with one that may have any"));
    }
  }
  const Datum selector = is_choice ? held<Choice>(*described.source)->selector : Datum::integer(0);
  packed.values.push_back(b.gather(b.ints(places, DType::kInt64), selector.value(scope)));
  for (size_t index = 0; index < given.size(); ++index) pack(scope, aliases, *given[index], form.parts[index], packed);
}

void pack_runtime_list(Scope& scope, Aliases& aliases, const Form& described, const Form& form, Packed& packed) {
  const RuntimeList list = described.kind == Kind::kRuntimeList
                               ? with_item_form(scope, *held<RuntimeList>(described.items), form.parts[0])
                               : to_runtime_list(scope, aliases, described.parts, form.parts[0]);
  packed.values.push_back(list.length.value(scope));
  for (const Symbol column : list.columns) packed.values.push_back(scope.use(column));
}

void add_tensors(const Form& form, std::vector<ValueInfo>& tensors) {
  if (form.kind == Kind::kNumber || form.kind == Kind::kTensor) tensors.push_back({form.encoding, form.dims});
  for (const Form& part : form.parts) add_tensors(part, tensors);
}

}  // namespace

void pack(Scope& scope, Aliases& aliases, const Form& described, const Form& form, Packed& packed) {
  if (needs_nothing(form)) return;
  if (described.kind == Kind::kUnset) return pack_filler(scope, form, packed);
  if (form.kind == Kind::kChoice) return pack_choice(scope, aliases, described, form, packed);
  if (form.kind == Kind::kNumber) {
    packed.values.push_back(described.source->value(scope));
  } else if (form.kind == Kind::kTensor) {
    packed.values.push_back(described.elements);
  } else if (form.kind == Kind::kRuntimeList) {
    pack_runtime_list(scope, aliases, described, form, packed);
  } else {
    for (size_t index = 0; index < form.parts.size(); ++index) {
      pack(scope, aliases, described.parts.at(index), form.parts[index], packed);
    }
  }
  if (is_mutable(form)) aliases.require_current(packed.mutables.emplace_back(*described.source));
}

Unpacker::Unpacker(Scope& scope, Values values)
    : Unpacker(scope, [&scope, values = std::move(values), index = size_t{0}](const Encoding& /*encoding*/,
                                                                              const std::optional<Dims>& dims) mutable {
        const Value value = values.at(index++);
        if (!scope.builder().is_constant(value)) scope.builder().graph()[value].dims = dims;
        return value;
      }) {}

Datum Unpacker::container(const Form& form) {
  if (form.kind == Kind::kRuntimeList) {
    RuntimeList list;
    list.item = form.parts[0];
    list.length = number(DType::kInt64);
    list.columns.resize(tensors_of(list.item).size());
    for (Symbol& column : list.columns) column = scope_.symbol(next_(DType::kString, Dims{kUnknownDim}));
    return Datum::list({wrap(std::move(list))});
  }
  Data parts;
  for (const Form& part : form.parts) parts.push_back(unpack(part));
  if (form.kind == Kind::kList) return Datum::list(std::move(parts));
  if (form.kind == Kind::kTuple) return Datum::tuple(std::move(parts));
  Dict entries;
  for (size_t index = 0; index < parts.size(); ++index) entries.emplace_back(form.keys[index], parts[index]);
  if (form.kind == Kind::kDict) return Datum::dict(std::move(entries));
  Instance instance;
  instance.type = form.type;
  for (const auto& [name, value] : entries) instance.attributes[name.as_string()] = value;
  return wrap(std::move(instance));
}

Datum Unpacker::unpack(const Form& form) {
  if (form.is_shared) return *form.source;
  if (form.kind == Kind::kUnset) return wrap(Unset());
  if (form.kind == Kind::kUnknown) return wrap(Unknown());
  if (form.kind == Kind::kNumber) return number(form.encoding.type);
  if (form.kind == Kind::kChoice) {
    Choice choice;
    choice.selector = number(DType::kInt64);
    for (const Form& part : form.parts) choice.alternatives.push_back(unpack(part));
    return wrap(std::move(choice));
  }
  Datum made = form.kind == Kind::kTensor ? Tensor(scope_, next_(form.encoding, form.dims)) : container(form);
  if (is_mutable(form)) mutables_.push_back(made);
  return made;
}

std::vector<ValueInfo> tensors_of(const Form& item) {
  std::vector<ValueInfo> tensors;
  add_tensors(item, tensors);
  return tensors;
}

}  // namespace thimble::torch::script
