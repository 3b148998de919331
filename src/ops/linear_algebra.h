// Linear algebra on the last two axes of real tensors, worked in float64. It is meant for small matrices.
//
// Solve(a [..., N, N], b [..., N, K]?): (x, the sign of a's determinant, the logarithm of its magnitude), where a x =
// b.
//   The leading axes broadcast. Without b, K is 0 and `a` may be singular.
// Cholesky(a [..., N, N]): the lower triangle l for which l l^T = a, or NaN if there is none. Reads a's lower triangle.
// Qr(a [..., M, N]): (q [..., M, K], r [..., K, N]) for K = min(M, N), by Householder's reflections.
#pragma once

#include <cstdint>

namespace thimble {

struct QrAttrs {
  int32_t full = 0;  // K is M
};

}  // namespace thimble
