// The stored elements are the leaves of a tree with a level for each axis, and another for each axis that is cut into
// blocks. A level either has every index under each parent, or lists those that it has.
#include "import/tflite/sparse.h"

#include "graph/quota.h"
#include "import/tflite/fields.h"

namespace thimble::tflite {
namespace {

// Zeros take no room in the file, so something else has to bound them.
constexpr uint64_t kMaxGrowth = 4096;
constexpr uint64_t kAlwaysAllowedBytes = 1 << 24;

void expect_fit(bool condition) { expect(condition, "a sparse constant's indices do not fit its shape and data"); }

template <class T>
Dims widened(const Table& table) {
  const std::span<const T> values = table[ListField<T>{0}];
  return {values.begin(), values.end()};
}

Dims read_indices(const Table& table, uint8_t width) {
  return width == 1 ? widened<int32_t>(table) : width == 2 ? widened<uint16_t>(table) : widened<uint8_t>(table);
}

struct Level {
  int64_t size = 0;
  int64_t stride = 0;  // in the dense tensor
  bool is_compressed = false;
  Dims segments;  // parent i has the entries of `indices` from segments[i] up to segments[i + 1]
  Dims indices;
};

std::vector<Level> read_levels(const Table& sparsity, const Shape& shape) {
  const std::span<const int32_t> order = sparsity[fields::Sparsity::kOrder];
  const std::span<const int32_t> blocked = sparsity[fields::Sparsity::kBlockedAxes];
  const std::vector<Table> tables = sparsity[fields::Sparsity::kLevels];
  const auto rank = static_cast<size_t>(shape.rank());
  expect_fit(blocked.size() <= rank && order.size() == rank + blocked.size() && tables.size() == order.size());

  // By axis, with those inside blocks after the tensor's own.
  std::vector<Level> axes(order.size());
  for (int axis = 0; axis < shape.rank(); ++axis) {
    axes[axis].size = shape[axis];
    axes[axis].stride = shape.product(axis + 1, shape.rank());
  }
  for (size_t block = 0; block < blocked.size(); ++block) {
    const auto place = static_cast<size_t>(std::ranges::find(order, rank + block) - order.begin());
    expect_fit(place < order.size() && static_cast<size_t>(blocked[block]) < rank);
    Level& outer = axes[blocked[block]];
    Level& inner = axes[rank + block];
    inner.size = tables[place][fields::SparseLevel::kDenseSize];
    expect_fit(inner.size > 0 && outer.size % inner.size == 0);
    inner.stride = outer.stride;
    outer.size /= inner.size;
    outer.stride *= inner.size;
  }

  std::vector<Level> levels;
  for (size_t place = 0; place < order.size(); ++place) {
    expect_fit(static_cast<size_t>(order[place]) < axes.size() && std::ranges::count(order, order[place]) == 1);
    const Table& table = tables[place];
    Level& level = levels.emplace_back(axes[order[place]]);
    level.is_compressed = table[fields::SparseLevel::kIsCompressed] != 0;
    level.segments = read_indices(table[fields::SparseLevel::kSegments], table[fields::SparseLevel::kSegmentsWidth]);
    level.indices = read_indices(table[fields::SparseLevel::kIndices], table[fields::SparseLevel::kIndicesWidth]);
  }
  return levels;
}

// From where each of a level's parents starts in the dense tensor, where each of its own nodes does.
Dims descend(const Level& level, const Dims& parents, int64_t elements) {
  Dims starts;
  if (!level.is_compressed) {
    expect_fit(std::ssize(parents) * level.size <= elements);
    for (const int64_t parent : parents) {
      for (int64_t index = 0; index < level.size; ++index) starts.push_back(parent + index * level.stride);
    }
    return starts;
  }
  expect_fit(level.segments.size() > parents.size() && std::ranges::is_sorted(level.segments) &&
             level.segments.front() == 0 && level.segments.back() <= std::ssize(level.indices));
  for (size_t parent = 0; parent < parents.size(); ++parent) {
    for (int64_t entry = level.segments[parent]; entry < level.segments[parent + 1]; ++entry) {
      const int64_t index = level.indices[entry];
      expect_fit(index >= 0 && index < level.size);
      starts.push_back(parents[parent] + index * level.stride);
    }
  }
  return starts;
}

}  // namespace

Constant densify(const Table& sparsity, const Shape& shape, Bytes stored, size_t element_bytes) {
  const uint64_t bytes = shape.elements() * uint64_t{element_bytes};
  expect(bytes <= std::max(kAlwaysAllowedBytes, kMaxGrowth * stored.size()),
         "a sparse constant of shape {} is over {} times its stored size", shape, kMaxGrowth);
  // Each element may also have its place listed, at two levels.
  Quota::require_room(bytes + 2 * sizeof(int64_t) * static_cast<uint64_t>(shape.elements()));
  std::vector<std::byte> dense(static_cast<size_t>(bytes));
  if (dense.empty()) return Constant::own(std::move(dense));
  Dims places = {0};
  for (const Level& level : read_levels(sparsity, shape)) places = descend(level, places, shape.elements());
  expect_fit(places.size() <= stored.size() / element_bytes);
  for (size_t index = 0; index < places.size(); ++index) {
    copy_bytes(&dense[places[index] * element_bytes], &stored[index * element_bytes], element_bytes);
  }
  return Constant::own(std::move(dense));
}

}  // namespace thimble::tflite
