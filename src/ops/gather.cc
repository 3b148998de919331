#include "ops/gather.h"

#include "ops/checks.h"
#include "ops/movement.h"
#include "ops/strided_copy.h"

namespace thimble {

Status settle_gather(const Node& node, int& axis, int& batch_dims) {
  const auto attrs = node.attrs<GatherAttrs>();
  const Shape& x = node.input(0).shape;
  const Shape& indices = node.input(1).shape;
  THIMBLE_TRY(resolve_axis(attrs.axis, x.rank(), axis));
  batch_dims = attrs.batch_dims < 0 ? attrs.batch_dims + indices.rank() : attrs.batch_dims;
  THIMBLE_REQUIRE(batch_dims >= 0 && batch_dims <= std::min(axis, indices.rank()) &&
                      std::equal(x.begin(), x.begin() + batch_dims, indices.begin()),
                  "shapes {} and {} do not share {} batch dimensions before axis {}", x, indices, attrs.batch_dims,
                  axis);
  return {};
}

Status infer_gather(const Node& node) {
  const Tensor& x = node.input(0);
  const Tensor& indices = node.input(1);
  THIMBLE_TRY(require_same_encoding(x, node.output()));
  THIMBLE_TRY(require_indices(indices, "the indices"));
  int axis = 0;
  int batch_dims = 0;
  THIMBLE_TRY(settle_gather(node, axis, batch_dims));
  Shape shape;
  append_dims(shape, x.shape, 0, axis);
  append_dims(shape, indices.shape, batch_dims, indices.rank());
  append_dims(shape, x.shape, axis + 1, x.rank());
  node.output().shape = shape;
  return {};
}

Status evaluate_gather(const Node& node, Workspace& workspace) {
  const Tensor& x = node.input(0);
  const Tensor& indices = node.input(1);
  int axis = 0;
  int batch_dims = 0;
  THIMBLE_TRY(settle_gather(node, axis, batch_dims));
  const size_t bytes = static_cast<size_t>(x.shape.product(axis + 1, x.rank())) * element_size(x.type);
  std::span<size_t> offsets;
  THIMBLE_TRY(
      workspace.scratch.make(offsets, static_cast<uint64_t>(indices.shape.product(batch_dims, indices.rank()))));
  const std::byte* from = x.as<std::byte>();
  auto* to = node.output().as<std::byte>();
  for (int64_t batch = 0, at = 0; batch < x.shape.product(0, batch_dims); ++batch) {
    for (size_t& offset : offsets) {
      int64_t index = 0;
      THIMBLE_TRY(read_index(indices, at++, x.shape[axis], index));
      offset = static_cast<size_t>(index) * bytes;
    }
    const auto blocks = static_cast<size_t>(x.shape.product(batch_dims, axis));
    const size_t block_bytes = static_cast<size_t>(x.shape[axis]) * bytes;
    with_run_size(bytes, [=](auto run) {
      for (size_t block = 0, done = 0; block < blocks; ++block) {
        for (const size_t offset : offsets) copy_run(to + done++ * run, from + block * block_bytes + offset, run);
      }
    });
    to += blocks * offsets.size() * bytes;
    from += blocks * block_bytes;
  }
  return {};
}

}  // namespace thimble
