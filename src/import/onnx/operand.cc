#include "import/onnx/operand.h"

#include "import/common/arranging.h"
#include "import/common/lists.h"
#include "import/common/shapes.h"

namespace thimble::onnx {
namespace {

void require_sequence(const Operand& operand) {
  expect(operand.is_sequence && operand.presence == kAbsent, "a sequence is needed");
}

Value as_list(Builder& b, const Operand& sequence) {
  if (!sequence.items) return sequence.value;
  Values parts = {lower::bare_list(b)};
  for (const Value item : *sequence.items) {
    parts.push_back(b.slice(lower::write_list(b, {.grows = 1}, parts[0], item, lower::index_scalar(b, 0)), 0, 1, 2));
  }
  return b.concat(parts, 0);
}

Value read_items(Builder& b, const Operand& sequence, Value list, Value index) {
  return lower::read_list(b, ListPart::kSlices, computed_as(*sequence.element), list, index, kAbsent)[0];
}

Operand with_element(Operand operand, DType element) {
  operand.element = element;
  return operand;
}

}  // namespace

Operand typed(Builder& b, Value tensor) {
  return with_element(b.cast(tensor, computed_as(b.type(tensor))), b.type(tensor));
}

Value tensor_of(const Operand& operand) {
  expect(operand.value != kAbsent && !operand.is_sequence && operand.presence == kAbsent, "a tensor is needed");
  return operand.value;
}

Type type_of(const Builder& b, const Operand& operand) {
  expect(!operand.is_left_out(), "a value is missing");
  return {.element = operand.element ? *operand.element : b.type(operand.value),
          .dims = operand.is_sequence ? operand.item_dims : b.info(operand.value).dims,
          .is_sequence = operand.is_sequence,
          .is_optional = operand.presence != kAbsent,
          .is_empty = operand.items && operand.items->empty()};
}

Operand sequence_of(const Builder& b, DType element, Values items) {
  Operand sequence = sequence_in(kAbsent, element, items.empty() ? std::nullopt : b.info(items[0]).dims);
  for (const Value item : items) {
    expect(b.type(item) == computed_as(element), "a sequence of {} cannot hold {}", element, b.type(item));
    sequence.item_dims = lower::common_dims(sequence.item_dims, b.info(item).dims);
  }
  sequence.items = std::move(items);
  return sequence;
}

Operand sequence_in(Value list, DType element, std::optional<Dims> item_dims) {
  Operand sequence = with_element(list, element);
  sequence.is_sequence = true;
  sequence.item_dims = std::move(item_dims);
  return sequence;
}

Value list_of(Builder& b, const Operand& sequence) {
  require_sequence(sequence);
  return as_list(b, sequence);
}

Value length_of(Builder& b, const Operand& sequence) {
  require_sequence(sequence);
  return sequence.items ? lower::index_scalar(b, std::ssize(*sequence.items)) : lower::list_length(b, sequence.value);
}

Operand item_of(Builder& b, const Operand& sequence, Value index) {
  require_sequence(sequence);
  const int64_t place = b.known_ints(index).value_or(Dims{-1}).at(0);
  if (sequence.items && place >= 0 && place < std::ssize(*sequence.items)) {
    return with_element((*sequence.items)[static_cast<size_t>(place)], *sequence.element);
  }
  const Value item = read_items(b, sequence, as_list(b, sequence), index);
  if (sequence.item_dims) b.assume_dims(item, *sequence.item_dims);
  return with_element(item, *sequence.element);
}

Operand stacked(Builder& b, const Operand& sequence) {
  require_sequence(sequence);
  if (sequence.items && !sequence.items->empty())
    return with_element(lower::pack(b, *sequence.items, 0), *sequence.element);
  // The items' shape, in case there are none.
  Dims dims = sequence.item_dims.value_or(Dims());
  std::ranges::replace(dims, kUnknownDim, 0);
  const Value list = lower::write_list(b, {ListPart::kShape}, as_list(b, sequence), b.ints(dims));
  const Value whole = read_items(b, sequence, list, kAbsent);
  if (sequence.item_dims) {
    dims = *sequence.item_dims;
    dims.insert(dims.begin(), kUnknownDim);
    b.assume_dims(whole, dims);
  }
  return with_element(whole, *sequence.element);
}

void append_parts(Builder& b, const Operand& operand, const Type& type, Values& parts) {
  parts.push_back(as_list(b, operand));
  if (type.is_optional) parts.push_back(operand.presence != kAbsent ? operand.presence : b.scalar(1, DType::kBool));
}

Operand take_parts(Builder& b, const Type& type, std::span<const Value>& parts) {
  Operand operand = with_element(parts[0], type.element);
  if (type.is_sequence || type.dims) b.assume_dims(parts[0], type.is_sequence ? Dims{kUnknownDim} : *type.dims);
  if (type.is_sequence)
    operand = type.is_empty ? sequence_of(b, type.element, {}) : sequence_in(parts[0], type.element, type.dims);
  if (type.is_optional) b.assume_dims(operand.presence = parts[1], {});
  parts = parts.subspan(type.is_optional ? 2 : 1);
  return operand;
}

Operand parameter(Builder& b, const Type& type) {
  Values inputs = {b.input(type.is_sequence ? DType::kString : computed_as(type.element), std::nullopt)};
  if (type.is_optional) inputs.push_back(b.input(DType::kBool, std::nullopt));
  std::span<const Value> parts = inputs;
  return take_parts(b, type, parts);
}

Operand stand_in(Builder& b, const Type& type) {
  Operand operand = type.is_sequence ? sequence_of(b, type.element, {})
                                     : with_element(lower::zero(b, computed_as(type.element)), type.element);
  if (type.is_optional) operand.presence = b.scalar(0, DType::kBool);
  return operand;
}

Operand capture(Subgraph& inner, Operand outer) {
  for (Value* part : {&outer.value, &outer.quantized, &outer.presence}) *part = inner.capture(*part);
  if (outer.items) {
    for (Value& item : *outer.items) item = inner.capture(item);
  }
  return outer;
}

}  // namespace thimble::onnx
