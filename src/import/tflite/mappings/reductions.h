// Mappings of the operators that combine, order or search elements.
#pragma once

#include "import/tflite/lowering.h"

namespace thimble::tflite {

Values apply_reduce(Lowering& node, ReduceFn function);
Values apply_unsorted_segment(Lowering& node, ReduceFn function);

template <ReduceFn kFunction>
Values reduce(Lowering& node) {
  return apply_reduce(node, kFunction);
}

template <ReduceFn kFunction>
Values unsorted_segment(Lowering& node) {
  return apply_unsorted_segment(node, kFunction);
}

Values segment_sum(Lowering& node);
Values cumsum(Lowering& node);
Values reduce_window(Lowering& node);
Values arg_max(Lowering& node);
Values arg_min(Lowering& node);
Values top_k(Lowering& node);
Values unique(Lowering& node);
Values where(Lowering& node);
Values non_max_suppression_v4(Lowering& node);
Values non_max_suppression_v5(Lowering& node);

}  // namespace thimble::tflite
