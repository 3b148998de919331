// Mappings of the operators that make shapes or only move elements.
#pragma once

#include "import/tflite/lowering.h"

namespace thimble::tflite {

Values identity(Lowering& node);
Values shape(Lowering& node);
Values rank(Lowering& node);
Values broadcast_args(Lowering& node);
Values reshape(Lowering& node);
Values squeeze(Lowering& node);
Values expand_dims(Lowering& node);
Values transpose(Lowering& node);
Values broadcast_to(Lowering& node);
Values fill(Lowering& node);
Values zeros_like(Lowering& node);
Values range(Lowering& node);
Values tile(Lowering& node);
Values concatenation(Lowering& node);
Values pack(Lowering& node);
Values unpack(Lowering& node);
Values split(Lowering& node);
Values split_v(Lowering& node);
Values pad(Lowering& node);
Values mirror_pad(Lowering& node);
Values dilate(Lowering& node);
Values depth_to_space(Lowering& node);
Values space_to_depth(Lowering& node);
Values space_to_batch(Lowering& node);
Values batch_to_space(Lowering& node);
Values slice(Lowering& node);
Values strided_slice(Lowering& node);
Values dynamic_update_slice(Lowering& node);
Values reverse(Lowering& node);
Values reverse_sequence(Lowering& node);
Values gather(Lowering& node);
Values gather_nd(Lowering& node);
Values scatter_nd(Lowering& node);
Values sparse_to_dense(Lowering& node);
Values one_hot(Lowering& node);
Values select(Lowering& node);
Values select_v2(Lowering& node);
Values matrix_diag(Lowering& node);
Values matrix_set_diag(Lowering& node);

}  // namespace thimble::tflite
