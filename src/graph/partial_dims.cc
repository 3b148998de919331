#include "graph/partial_dims.h"

#include "ops/movement.h"

namespace thimble::partial {

std::optional<size_t> find_axis(int64_t axis, const Partial& dims) {
  if (!dims || axis < -std::ssize(*dims) || axis >= std::ssize(*dims)) return std::nullopt;
  return static_cast<size_t>(axis < 0 ? axis + std::ssize(*dims) : axis);
}

Partial with_dim(Partial dims, int64_t axis, int64_t size) {
  const std::optional<size_t> place = find_axis(axis, dims);
  if (!dims || !place) return std::nullopt;
  (*dims)[*place] = size;
  return dims;
}

Partial rank_only(const Partial& dims, int64_t change) {
  if (!dims || std::ssize(*dims) + change < 0) return std::nullopt;
  return Dims(static_cast<size_t>(std::ssize(*dims) + change), kUnknownDim);
}

Partial part(const Partial& dims, int64_t first, int64_t last) {
  if (!dims) return std::nullopt;
  const SliceRange range(std::ssize(*dims), first, last, 1);
  return Dims(dims->begin() + range.first, dims->begin() + range.first + range.count);
}

Partial join(std::initializer_list<Partial> parts) {
  Dims dims;
  for (const Partial& piece : parts) {
    if (!piece) return std::nullopt;
    dims.insert(dims.end(), piece->begin(), piece->end());
  }
  return dims;
}

Partial broadcast(Partial a, Partial b) {
  if (!a || !b) return std::nullopt;
  if (a->size() < b->size()) std::swap(a, b);
  for (auto to = a->rbegin(), from = b->rbegin(); from != b->rend(); ++to, ++from) {
    if (*to == 1 || (*to == kUnknownDim && *from != 1)) *to = *from;
  }
  return a;
}

}  // namespace thimble::partial
