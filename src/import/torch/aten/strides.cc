#include "import/torch/aten/strides.h"

#include <numeric>

#include "import/common/shapes.h"

namespace thimble::torch {
namespace {

constexpr int64_t kOpenSize = 3;

// Sizes and steps come from the file, and their products only need to compare.
int64_t times(int64_t first, int64_t second) {
  return static_cast<int64_t>(static_cast<uint64_t>(first) * static_cast<uint64_t>(second));
}

}  // namespace

Dims packed_strides(const Dims& sizes) {
  Dims strides(sizes.size(), 1);
  for (size_t axis = sizes.size(); axis-- > 1;)
    strides[axis - 1] = times(strides[axis], std::max<int64_t>(sizes[axis], 1));
  return strides;
}

MemoryLayout::MemoryLayout(const std::optional<Dims>& dims, const Strides& strides) : sizes_(dims.value_or(Dims())) {
  std::replace(sizes_.begin(), sizes_.end(), kUnknownDim, kOpenSize);
  strides_ = strides.value_or(packed_strides(sizes_));
  is_known_ = !strides || (!strides->empty() && strides->size() == sizes_.size());
}

Strides MemoryLayout::strides() const {
  if (!is_known_) return Dims();
  const Dims packed = packed_strides(sizes_);
  for (size_t axis = 0; axis < sizes_.size(); ++axis) {
    if (sizes_[axis] > 1 && strides_[axis] != packed[axis]) return strides_;
  }
  return std::nullopt;
}

std::optional<Dims> MemoryLayout::dense_order() const {
  if (!is_known_) return std::nullopt;
  Dims order = iota(0, std::ssize(sizes_));
  std::ranges::sort(order, std::greater(), [&](int64_t axis) { return std::pair(strides_[axis], -axis); });
  return permuted(order).strides() ? std::nullopt : std::optional(order);
}

MemoryLayout MemoryLayout::permuted(const Dims& order) const {
  MemoryLayout result = *this;
  result.is_known_ = is_known_ && order.size() == sizes_.size();
  for (size_t axis = 0; result.is_known_ && axis < order.size(); ++axis) {
    result.sizes_[axis] = sizes_.at(static_cast<size_t>(order[axis]));
    result.strides_[axis] = strides_[order[axis]];
  }
  return result;
}

MemoryLayout MemoryLayout::sliced(int axis, int64_t size, int64_t step) const {
  MemoryLayout result = *this;
  result.is_known_ = is_known_ && axis >= 0 && axis < std::ssize(sizes_);
  if (!result.is_known_) return result;
  result.sizes_[axis] = size == kUnknownDim ? kOpenSize : size;
  result.strides_[axis] = times(strides_[axis], step);
  // An open size is taken to leave a gap after each run.
  for (int outer = 0; size == kUnknownDim && outer < axis; ++outer) result.strides_[outer] = times(strides_[outer], 2);
  return result;
}

// Each run of axes that lie end to end may be cut up afresh, but no new axis may span two runs.
std::optional<MemoryLayout> MemoryLayout::reshaped(const std::optional<Dims>& dims) const {
  MemoryLayout result(dims, std::nullopt);
  if (!strides()) return result;
  if (!is_known_ || !dims) return std::nullopt;
  size_t old_axis = sizes_.size();
  int64_t left = 1;  // of the present run
  int64_t stride = 1;
  for (size_t axis = result.sizes_.size(); axis-- > 0;) {
    const int64_t size = std::max<int64_t>(result.sizes_[axis], 1);
    while (left % size != 0) {
      if (old_axis-- == 0) return std::nullopt;
      if (sizes_[old_axis] == 1) continue;
      if (left == 1) stride = strides_[old_axis];
      if (strides_[old_axis] != times(stride, left)) return std::nullopt;
      left = times(left, sizes_[old_axis]);
    }
    result.strides_[axis] = stride;
    stride = times(stride, size);
    left /= size;
  }
  // The stand-ins for open dimensions need not multiply out.
  const auto is_one = [](int64_t size) { return size <= 1; };
  if (left != 1 || !std::all_of(sizes_.data(), sizes_.data() + old_axis, is_one)) return std::nullopt;
  return result;
}

bool MemoryLayout::can_follow(const std::optional<Dims>& dims) const {
  const auto count = [](const Dims& sizes) { return std::accumulate(sizes.begin(), sizes.end(), int64_t{1}, times); };
  return is_known_ && dims && (dims->size() <= 1 || count(sizes_) == count(MemoryLayout(dims, std::nullopt).sizes_));
}

std::optional<MemoryLayout> MemoryLayout::flattened(int first, int last) const {
  Dims dims;
  for (int axis = 0; axis < std::ssize(sizes_); ++axis) {
    if (axis <= first || axis > last) dims.push_back(1);
    dims.back() = times(dims.back(), sizes_[axis]);
  }
  return reshaped(dims);
}

}  // namespace thimble::torch
