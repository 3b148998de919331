// SegmentReduce.
#include <cfloat>

#include "ops/accumulator.h"
#include "ops/checks.h"

namespace thimble {
namespace {

// Integer types need no bound here, since storing saturates.
double finite_limit(DType type) {
  if (type == DType::kFloat32) return FLT_MAX;
  if (type == DType::kFloat16) return from_float16(0x7BFF);
  return type == DType::kBFloat16 ? from_bfloat16(0x7F7F) : DBL_MAX;
}

// Chains each segment's slices in order. A link is one more than a slice's number, and 0 ends the chain.
Status chain_slices(const Tensor& ids, int64_t segments, int32_t* heads, int32_t* links) {
  for (auto slice = static_cast<int32_t>(ids.elements()) - 1; slice >= 0; --slice) {
    const int64_t id = load_int(ids, slice);
    THIMBLE_REQUIRE(id < segments, "segment {} is out of range for {} segments", id, segments);
    if (id >= 0) links[slice] = std::exchange(heads[id], slice + 1);
  }
  return {};
}

}  // namespace

Status infer_segment_reduce(const Node& node) {
  const Shape& x = node.input(0).shape;
  const Shape& ids = node.input(1).shape;
  THIMBLE_TRY(require_known(node.attrs<SegmentReduceAttrs>().function));
  THIMBLE_TRY(require_real(node));
  THIMBLE_TRY(require_indices(node.input(1), "the segment ids"));
  THIMBLE_REQUIRE(ids.rank() <= x.rank() && std::equal(ids.begin(), ids.end(), x.begin()),
                  "segment ids of shape {} do not fit shape {}", ids, x);
  Shape shape = {0};
  THIMBLE_TRY(read_int(node.input(2), "the number of segments", shape[0]));
  append_dims(shape, x, ids.rank(), x.rank());
  node.output().shape = shape;
  return {};
}

Status evaluate_segment_reduce(const Node& node, Workspace& workspace) {
  const auto attrs = node.attrs<SegmentReduceAttrs>();
  const Tensor& output = node.output();
  const int64_t segments = output.shape[0];
  int32_t* heads = nullptr;
  THIMBLE_TRY(workspace.scratch.make(heads, static_cast<uint64_t>(segments + node.input(1).elements())));
  int32_t* links = heads + segments;
  THIMBLE_TRY(chain_slices(node.input(1), segments, heads, links));

  const double empty = std::clamp<double>(attrs.empty, -finite_limit(output.type), finite_limit(output.type));
  const int64_t width = output.shape.product(1, output.rank());
  Accumulator accumulator(attrs.function, node.input(0), output);
  for (int64_t i = 0; i < segments * width; ++i) {
    int64_t count = 0;
    accumulator.reset();
    for (int32_t link = heads[i / width]; link != 0; link = links[link - 1], ++count) {
      accumulator.add((link - 1) * width + i % width);
    }
    if (count > 0) {
      accumulator.store(i, count);
    } else {
      store_real(output, i, empty);
    }
  }
  return {};
}

}  // namespace thimble
