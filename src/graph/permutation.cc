#include "graph/permutation.h"

#include <numeric>

namespace thimble {

Dims iota(int64_t first, int64_t last) {
  Dims values(static_cast<size_t>(std::max<int64_t>(last - first, 0)));
  std::iota(values.begin(), values.end(), first);
  return values;
}

Dims inverse_order(const Dims& order) {
  Dims inverse(order.size());
  for (int64_t axis = 0; axis < std::ssize(order); ++axis) inverse.at(static_cast<size_t>(order[axis])) = axis;
  return inverse;
}

bool keeps_element_order(const Dims& dims, Dims order) {
  std::erase_if(order, [&](int64_t axis) { return dims[axis] == 1; });
  return std::ranges::is_sorted(order);
}

}  // namespace thimble
