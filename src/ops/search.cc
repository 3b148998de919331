#include "ops/search.h"

#include "ops/broadcast.h"
#include "ops/checks.h"
#include "ops/lanes.h"
#include "ops/order.h"

namespace thimble {
namespace {

Status require_comparable(const Tensor& tensor) {
  THIMBLE_REQUIRE(tensor.type != DType::kComplex64, "type {} is not supported", tensor.type);
  return {};
}

// Compares slices along axis 0 by their first difference.
Order compare_slices(const Tensor& x, int64_t a, int64_t b, bool ranks_nan) {
  const int64_t width = x.shape.product(1, x.rank());
  Order order = Order::kEqual;
  for (int64_t i = 0; i < width && order == Order::kEqual; ++i) {
    order = ranks_nan ? rank_elements(x, a * width + i, b * width + i)
                      : compare_elements(x, a * width + i, x, b * width + i);
  }
  return order;
}

}  // namespace

Status infer_arg_reduce(const Node& node) {
  const Shape& x = node.input(0).shape;
  THIMBLE_TRY(require_comparable(node.input(0)));
  THIMBLE_TRY(require_indices(node.output(), "the output"));
  int axis = 0;
  THIMBLE_TRY(read_axis(node.input(1), x.rank(), axis));
  THIMBLE_REQUIRE(x[axis] > 0, "axis {} of shape {} is empty", axis, x);
  Shape shape;
  append_dims(shape, x, 0, axis);
  if (node.attrs<ArgReduceAttrs>().keep_dims != 0) shape.push_back(1);
  append_dims(shape, x, axis + 1, x.rank());
  node.output().shape = shape;
  return {};
}

Status evaluate_arg_reduce(const Node& node, Workspace& /*workspace*/) {
  const auto attrs = node.attrs<ArgReduceAttrs>();
  const Tensor& x = node.input(0);
  const Order better = attrs.least != 0 ? Order::kLess : Order::kGreater;
  Lanes lanes;
  THIMBLE_TRY(lanes.settle(x.shape, node.input(1)));
  for (int64_t lane = 0; lane < lanes.count; ++lane) {
    const int64_t start = lanes.start(lane);
    int64_t best = 0;
    for (int64_t i = 1; i < lanes.length; ++i) {
      const int64_t at = start + i * lanes.stride;
      const Order order = compare_elements(x, at, x, start + best * lanes.stride);
      const bool beats_nan = order == Order::kUnordered && !std::isnan(load_real(x, at));
      if (order == better || beats_nan || (order == Order::kEqual && attrs.last != 0)) best = i;
    }
    store_int(node.output(), lane, best);
  }
  return {};
}

Status infer_top_k(const Node& node) {
  const Tensor& x = node.input(0);
  THIMBLE_TRY(require_comparable(x));
  THIMBLE_TRY(require_same_encoding(x, node.output(0)));
  THIMBLE_TRY(require_indices(node.output(1), "the indices"));
  int axis = 0;
  THIMBLE_TRY(resolve_axis(node.attrs<TopKAttrs>().axis, x.rank(), axis));
  Shape shape = x.shape;
  THIMBLE_TRY(read_int(node.input(1), "k", shape[axis]));
  THIMBLE_REQUIRE(shape[axis] >= 0 && shape[axis] <= x.shape[axis], "k is {}, but axis {} of the input has size {}",
                  shape[axis], axis, x.shape[axis]);
  node.output(0).shape = node.output(1).shape = shape;
  return {};
}

Status evaluate_top_k(const Node& node, Workspace& workspace) {
  const auto attrs = node.attrs<TopKAttrs>();
  const Tensor& x = node.input(0);
  Lanes from;
  Lanes to;
  THIMBLE_TRY(from.settle(x.shape, attrs.axis));
  THIMBLE_TRY(to.settle(node.output().shape, attrs.axis));
  std::span<int32_t> storage;
  THIMBLE_TRY(workspace.scratch.make(storage, static_cast<uint64_t>(from.length)));
  for (int64_t lane = 0; lane < from.count; ++lane) {
    const int64_t start = from.start(lane);
    const auto compare = [&](int32_t a, int32_t b) {
      if (attrs.least == 0) std::swap(a, b);
      return rank_elements(x, start + a * from.stride, start + b * from.stride);
    };
    Ranking ranking(storage, compare);
    for (int64_t i = 0, at = to.start(lane); i < to.length; ++i, at += to.stride) {
      const int32_t index = ranking.take();
      copy_elements(node.output(0), at, x, start + index * from.stride);
      store_int(node.output(1), at, index);
    }
  }
  return {};
}

Status infer_search_sorted(const Node& node) {
  const Shape& sorted = node.input(0).shape;
  const Shape& values = node.input(1).shape;
  if (node.input(0).type != DType::kString || node.input(1).type != DType::kString) THIMBLE_TRY(require_real(node));
  THIMBLE_TRY(require_indices(node.output(), "the output"));
  THIMBLE_REQUIRE(sorted.rank() == 1 || (sorted.rank() > 1 && sorted.rank() == values.rank() &&
                                         std::equal(sorted.begin(), sorted.end() - 1, values.begin())),
                  "values of shape {} cannot be sought in shape {}", values, sorted);
  node.output().shape = values;
  return {};
}

Status evaluate_search_sorted(const Node& node, Workspace& /*workspace*/) {
  const Tensor& sorted = node.input(0);
  const Tensor& values = node.input(1);
  const bool right = node.attrs<SearchSortedAttrs>().right != 0;
  for (int64_t i = 0, count = values.elements(); i < count; ++i) {
    const int64_t start = sorted.rank() == 1 ? 0 : i / values.shape.back() * sorted.shape.back();
    int64_t low = 0;
    for (int64_t high = sorted.shape.back(); low < high;) {
      const int64_t middle = (low + high) / 2;
      const Order order = compare_elements(sorted, start + middle, values, i);
      if (right ? order != Order::kGreater : order == Order::kLess) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    store_int(node.output(), i, low);
  }
  return {};
}

Status infer_non_zero(const Node& node) {
  THIMBLE_TRY(require_real(node));
  return require_indices(node.output(), "the output");
}

Status evaluate_non_zero(const Node& node, Workspace& /*workspace*/) {
  const Tensor& x = node.input(0);
  const int64_t count = x.elements();
  int64_t found = 0;
  for (int64_t i = 0; i < count; ++i) found += load_real(x, i) != 0 ? 1 : 0;
  THIMBLE_TRY(node.output().allocate({found, x.rank()}));
  for (int64_t i = 0, at = 0; i < count; ++i) {
    if (load_real(x, i) == 0) continue;
    for (int axis = 0; axis < x.rank(); ++axis) {
      store_int(node.output(), at++, i / x.shape.product(axis + 1, x.rank()) % x.shape[axis]);
    }
  }
  return {};
}

Status infer_unique(const Node& node) {
  THIMBLE_REQUIRE(node.input(0).rank() > 0, "the input must not be a scalar");
  THIMBLE_TRY(require_comparable(node.input(0)));
  THIMBLE_TRY(require_same_encoding(node.input(0), node.output(0)));
  THIMBLE_TRY(require_indices(node.output(1), "the indices"));
  return require_indices(node.output(2), "the counts");
}

Status evaluate_unique(const Node& node, Workspace& workspace) {
  const Tensor& x = node.input(0);
  std::span<int32_t> storage;
  std::span<int32_t> groups;  // for each slice, the first equal to it; later, its place in the output
  THIMBLE_TRY(workspace.scratch.make(storage, static_cast<uint64_t>(x.shape[0])));
  THIMBLE_TRY(workspace.scratch.make(groups, static_cast<uint64_t>(x.shape[0])));
  const auto compare = [&](int32_t a, int32_t b) { return compare_slices(x, a, b, true); };
  Shape shape = x.shape;
  shape[0] = 0;
  int32_t first = -1;
  for (Ranking ranking(storage, compare); !ranking.empty();) {
    const int32_t slice = ranking.take();
    if (first < 0 || compare_slices(x, first, slice, false) != Order::kEqual) {
      first = slice;
      ++shape[0];
    }
    groups[slice] = first;
  }

  THIMBLE_TRY(node.output(0).allocate(shape));
  THIMBLE_TRY(node.output(1).allocate({x.shape[0]}));
  THIMBLE_TRY(node.output(2).allocate({shape[0]}));
  const int64_t width = shape.product(1, shape.rank());
  for (int32_t slice = 0, next = 0; slice < x.shape[0]; ++slice) {
    const bool is_new = groups[slice] == slice;
    const int32_t place = groups[slice] = is_new ? next++ : groups[groups[slice]];
    if (is_new) copy_elements(node.output(0), place * width, x, slice * width, width);
    store_int(node.output(1), slice, place);
    store_int(node.output(2), place, is_new ? 1 : load_int(node.output(2), place) + 1);
  }
  return {};
}

}  // namespace thimble
