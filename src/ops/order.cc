#include "ops/order.h"

#include <cstring>
#include <numeric>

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

Order rank_elements(const Tensor& tensor, int64_t a_index, int64_t b_index) {
  const Order order = compare_elements(tensor, a_index, tensor, b_index);
  if (order != Order::kUnordered) return order;
  const bool a_is_nan = std::isnan(load_real(tensor, a_index));
  return order_of(!a_is_nan, a_is_nan && std::isnan(load_real(tensor, b_index)));
}

bool Ranking::Follows::operator()(int32_t a, int32_t b) const {
  const Order order = compare(a, b);
  return order == Order::kEqual ? a > b : order == Order::kGreater;
}

Ranking::Ranking(std::span<int32_t> storage, FunctionRef<Order(int32_t, int32_t)> compare)
    : heap_(storage.data()), size_(storage.size()), follows_{compare} {
  std::iota(heap_, heap_ + size_, 0);
  std::make_heap(heap_, heap_ + size_, follows_);
}

int32_t Ranking::take() {
  std::pop_heap(heap_, heap_ + size_, follows_);
  return heap_[--size_];
}

void Ranking::put_back(int32_t item) {
  heap_[size_++] = item;
  std::push_heap(heap_, heap_ + size_, follows_);
}

}  // namespace thimble
