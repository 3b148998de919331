// Lowerings onto ops/list.h.
#pragma once

#include "graph/builder.h"
#include "ops/list.h"

namespace thimble::lower {

// With no items, and nothing known of their shape.
Value bare_list(Builder& b);
// `item_shape` is as TensorFlow gives it: a vector with -1 where a dimension is open, or the scalar -1.
Value empty_list(Builder& b, Value item_shape);
Value item_shape(Builder& b, const std::optional<Dims>& dims);
// An int32 scalar.
Value list_length(Builder& b, Value list);
// Cut short, or lengthened with unset items.
Value resize_list(Builder& b, Value list, Value length);

// The inputs are those of ListWrite and ListRead.
Value write_list(Builder& b, const ListAttrs& attrs, Value list, Value values, Value indices = Value::kAbsent);
Values read_list(Builder& b, ListPart part, DType type, Value list, Value indices, Value shape);

}  // namespace thimble::lower
