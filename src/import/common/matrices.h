// Lowerings on the last two axes of a tensor, and products.
#pragma once

#include <string_view>

#include "graph/builder.h"

namespace thimble::lower {

// MatMul, or FullyConnected where the right side is one constant matrix. The output is by default encoded like `left`.
Value matmul(Builder& b, Value left, Value right, bool transpose_left, bool transpose_right,
             const std::optional<Encoding>& output = {});
// NumPy's einsum, with "...", repeated labels and any number of operands. One with "..." needs its rank.
Value einsum(Builder& b, std::string_view equation, const Values& operands);

// Diagonals `low` to `high`, where those above the main one are positive. One diagonal is [..., length]; several are
// [..., count, length], highest first, with the shorter ones padded.
struct Diagonals {
  int64_t low = 0;
  int64_t high = 0;
  bool upper_align_right = false;  // where a short diagonal lies in its row
  bool lower_align_right = false;
};

// Absent `rows` and `columns`, or -1, give the smallest matrix that fits: square if both are. The background and the
// padding are zero by default.
Value matrix_diag(Builder& b, Value diagonals, const Diagonals& which = {}, Value rows = Value::kAbsent,
                  Value columns = Value::kAbsent, Value background = Value::kAbsent);
Value matrix_set_diag(Builder& b, Value x, Value diagonals, const Diagonals& which = {});
Value matrix_diag_part(Builder& b, Value x, const Diagonals& which = {}, Value padding = Value::kAbsent);
// Zeroes all but `lower` diagonals below the main one and `upper` above it. A negative count keeps all.
Value band_part(Builder& b, Value x, Value lower, Value upper);
// Zeroes all below a diagonal if `upper`, and otherwise all above it.
Value triangle(Builder& b, Value x, Value diagonal, bool upper);

}  // namespace thimble::lower
