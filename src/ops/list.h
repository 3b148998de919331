// Lists of tensors. A list is a string vector, so it passes through loops like any tensor and costs little to copy.
// Each string holds one item, or is empty if that is unset. Before them comes one more, which holds a vector that is
// the shape of the items, with -1 where it is open, or else is a scalar or unset.
//
// ListWrite(list, values, indices?): the list with the items at `indices`, a scalar or vector, set to the slices of
//   `values`. By default they are the first ones.
// ListRead(list, indices?, shape?): (values, lengths): the items at `indices`, by default all, as the slices of one
//   tensor, and the first dimension of each. An unset item is zeros, if the others or `shape` tell its shape.
#pragma once

#include <cstdint>

namespace thimble {

enum class ListPart : int32_t {
  kSlices,
  kRuns,   // the items lie end to end along axis 0, and ListWrite's `indices` are their lengths
  kShape,  // the shape of the items
  kCount
};

struct ListAttrs {
  ListPart part = ListPart::kSlices;
  int32_t grows = 0;  // writing past the end lengthens the list
};

}  // namespace thimble
