#include "ops/order.h"

#include <cstring>

#include "ops/elements.h"

namespace thimble {
namespace {

Order order_of(bool less, bool equal) {
  if (equal) return Order::kEqual;
  return less ? Order::kLess : Order::kGreater;
}

Order compare_strings(const String& a, const String& b) {
  const size_t shared = std::min(a.size, b.size);
  const int difference = shared == 0 ? 0 : std::memcmp(a.data, b.data, shared);
  return difference != 0 ? order_of(difference < 0, false) : order_of(a.size < b.size, a.size == b.size);
}

}  // namespace

Order compare_elements(const Tensor& a, int64_t a_index, const Tensor& b, int64_t b_index) {
  if (a.type == DType::kString) return compare_strings(a.as<String>()[a_index], b.as<String>()[b_index]);
  if (!a.is_fractional() && !b.is_fractional()) {
    const int64_t x = load_int(a, a_index);
    const int64_t y = load_int(b, b_index);
    return order_of(is_less(a.type, x, y), x == y);
  }
  const double x = load_real(a, a_index);
  const double y = load_real(b, b_index);
  return std::isunordered(x, y) ? Order::kUnordered : order_of(x < y, x == y);
}

}  // namespace thimble
