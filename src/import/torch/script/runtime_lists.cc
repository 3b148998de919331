#include "import/torch/script/runtime_lists.h"

#include "import/common/lists.h"

namespace thimble::torch::script {
namespace {

Datum length_of(Scope& scope, Value column) {
  return Datum::number(scope, lower::list_length(scope.builder(), column));
}

Value read_column(Scope& scope, Symbol column, const ValueInfo& item, ListPart part, Value index,
                  std::optional<Dims> dims) {
  Builder& b = scope.builder();
  Value shape = Value::kAbsent;
  if (item.dims) {
    // Only an empty list goes by this.
    Dims least = *item.dims;
    std::ranges::replace(least, kUnknownDim, 0);
    shape = b.ints(least);
  }
  const Value read = b.emit_many(Op::kListRead, encode_attrs(ListAttrs{part}), {scope.use(column), index, shape},
                                 {item.encoding, DType::kInt64})[0];
  if (!b.is_constant(read)) b.graph()[read].dims = std::move(dims);
  return read;
}

Value read_all(Scope& scope, const RuntimeList& list, size_t column, ListPart part) {
  expect(column < list.columns.size(), "the list holds no tensors");
  const ValueInfo item = tensors_of(list.item)[column];
  std::optional<Dims> dims = item.dims;
  if (dims && part == ListPart::kRuns) {
    expect(!dims->empty(), "tensors of rank 0 cannot be concatenated");
    dims->erase(dims->begin());
  }
  if (dims) dims->insert(dims->begin(), kUnknownDim);
  return read_column(scope, list.columns[column], item, part, Value::kAbsent, dims);
}

}  // namespace

RuntimeList to_runtime_list(Scope& scope, Aliases& aliases, std::span<const Form> items, const Form& form) {
  RuntimeList list;
  list.length = Datum::integer(0);
  list = with_item_form(scope, list, form);
  for (const Form& item : items) list = with_item(scope, aliases, list, list.length, item);
  return list;
}

RuntimeList to_runtime_list(Scope& scope, Value vector) {
  Builder& b = scope.builder();
  const Value column = lower::write_list(b, {.grows = 1}, lower::bare_list(b), vector);
  RuntimeList list;
  list.item = {.kind = Form::Kind::kNumber, .encoding = b.type(vector), .dims = Dims()};
  list.length = length_of(scope, column);
  list.columns = {scope.symbol(column)};
  return list;
}

RuntimeList with_item_form(Scope& scope, RuntimeList list, const Form& form) {
  list.item = form;
  // Columns are missing only if it has never had an item.
  list.columns.resize(tensors_of(form).size(), scope.symbol(lower::bare_list(scope.builder())));
  return list;
}

RuntimeList with_item(Scope& scope, Aliases& aliases, const RuntimeList& list, const Datum& index, const Form& item) {
  Builder& b = scope.builder();
  RuntimeList changed = with_item_form(scope, list, join_items(list.item, item));
  Packed packed;
  pack(scope, aliases, item, changed.item, packed);
  for (const Datum& copied : packed.mutables) aliases.freeze(copied);
  const Value place = index.value(scope);
  for (size_t column = 0; column < changed.columns.size(); ++column) {
    Symbol& items = changed.columns[column];
    items = scope.symbol(lower::write_list(b, {.grows = 1}, scope.use(items), packed.values.at(column), place));
  }
  const Value least = b.add(place, b.scalar(1, DType::kInt64));
  changed.length = Datum::number(scope, b.binary(BinaryFn::kMaximum, list.length.value(scope), least));
  return changed;
}

RuntimeList with_length(Scope& scope, RuntimeList list, const Datum& length) {
  list.length = length;
  for (Symbol& column : list.columns) {
    column = scope.symbol(lower::resize_list(scope.builder(), scope.use(column), length.value(scope)));
  }
  return list;
}

Datum item_at(Scope& scope, Aliases& aliases, const RuntimeList& list, const Datum& index) {
  expect(list.item.kind != Form::Kind::kUnset, "an item is read from an empty list");
  size_t column = 0;
  Unpacker unpacker(scope, [&](const Encoding& encoding, const std::optional<Dims>& dims) {
    return read_column(scope, list.columns.at(column++), {encoding}, ListPart::kSlices, index.value(scope), dims);
  });
  Datum item = unpacker.unpack(list.item);
  for (const Datum& copy : unpacker.mutables()) aliases.freeze(copy);
  return item;
}

Value stacked(Scope& scope, const RuntimeList& list, size_t column) {
  return read_all(scope, list, column, ListPart::kSlices);
}

Value concatenated(Scope& scope, const RuntimeList& list, size_t column) {
  return read_all(scope, list, column, ListPart::kRuns);
}

}  // namespace thimble::torch::script
