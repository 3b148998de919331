// Plans the operators that move blocks of elements. Large blocks are shared between threads.
#include <optional>

#include "backends/cpu/product_kernels.h"
#include "backends/cpu/support.h"
#include "ops/strided_copy.h"

namespace thimble::cpu {
namespace {

constexpr float kBytesPerCycle = 24;

int copying_threads(const Shape& shape, DType type, int threads) {
  return worthwhile_threads(
      static_cast<float>(shape.elements()) * static_cast<float>(element_size(type)) / kBytesPerCycle, threads);
}

// Cuts the outermost axis that is long enough, so that each thread keeps to its own rows of an image.
void copy_shared(Context& context, const StridedView& to, const StridedView& from, const Shape& shape, DType type) {
  const int parts = copying_threads(shape, type, context.threads.size());
  const auto axis = static_cast<int>(
      std::find_if(shape.begin(), shape.end(), [&](int64_t dim) { return dim >= 2 * parts; }) - shape.begin());
  if (parts == 1 || axis == shape.rank()) return copy_strided(to, from, shape, type);
  run_shares(context, static_cast<int>(shape[axis]), parts, 1, [&](Range range) {
    Shape piece = shape;
    piece[axis] = range.size();
    copy_strided(StridedView(to).skip(axis, range.first), StridedView(from).skip(axis, range.first), piece, type);
  });
}

template <Status (*kCopy)(const Node&, BlockCopier)>
Status run_copies(const Step& step, Context& context) {
  return kCopy(*step.node, [&](const auto&... block) { copy_shared(context, block...); });
}

// A Transpose of [matrices, columns, rows] to [matrices, rows, columns].
struct MatrixSwap {
  int matrices;
  int rows;
  int columns;
  int parts;
};

std::optional<MatrixSwap> as_matrix_swap(const Shape& shape, const Shape& strides) {
  int64_t dims[kMaxRank] = {1, 1, 1};
  int64_t steps[kMaxRank] = {};
  int count = 0;
  for (int axis = shape.rank() - 1; axis >= 0; --axis) {
    if (shape[axis] == 1) continue;
    if (count == 0 || strides[axis] != dims[count - 1] * steps[count - 1]) {
      dims[count] = 1;
      steps[count++] = strides[axis];
    }
    dims[count - 1] *= shape[axis];
  }
  if (count < 2 || count > 3 || steps[1] != 1 || steps[0] != dims[1]) return std::nullopt;
  return MatrixSwap{static_cast<int>(dims[2]), static_cast<int>(dims[1]), static_cast<int>(dims[0]), 1};
}

Status run_matrix_swap(const Step& step, Context& context) {
  const auto& swap = *static_cast<const MatrixSwap*>(step.state);
  const size_t size = element_size(step.node->output().type);
  run_row_shares(context, swap.matrices, swap.rows, swap.parts, [&](int matrix, Range rows, std::byte* /*scratch*/) {
    const size_t start = static_cast<size_t>(matrix) * swap.rows * swap.columns;
    const std::byte* from = step.node->input(0).as<std::byte>() + (start + rows.first) * size;
    std::byte* to =
        step.node->output().as<std::byte>() + (start + static_cast<size_t>(rows.first) * swap.columns) * size;
    if (swap.columns == 3) return interleave_for(context.isa)(from, swap.rows, to, rows.size(), size);
    const Matrix source = {reinterpret_cast<const float*>(from), 1, static_cast<size_t>(swap.rows), rows.size(),
                           swap.columns};
    copy_matrix_for(context.isa)(source, reinterpret_cast<float*>(to), swap.columns);
  });
  return {};
}

}  // namespace

bool accepts_transpose(const Node& node) { return node.op == Op::kTranspose; }

Status plan_transpose(Planner& planner, const Node& node) {
  std::optional<MatrixSwap> swap;
  THIMBLE_TRY(copy_transpose(node, [&](const StridedView& /*to*/, const StridedView& from, const Shape& shape,
                                       DType /*type*/) { swap = as_matrix_swap(shape, from.strides); }));
  const Tensor& output = node.output();
  Step step = {"transpose", run_copies<copy_transpose>};
  if (swap && ((output.type == DType::kFloat32 && std::min(swap->rows, swap->columns) > 3) ||
               (swap->columns == 3 && (output.type == DType::kFloat32 || is_8bit(output.type))))) {
    MatrixSwap* state = nullptr;
    THIMBLE_TRY(planner.memory().make(state));
    *state = *swap;
    state->parts = copying_threads(output.shape, output.type, planner.threads());
    step = {"transpose", run_matrix_swap, state};
  }
  add_lone_step(planner, node, step);
  return {};
}

#define THIMBLE_COPY_KERNEL(Name, name)                                    \
  bool accepts_##name(const Node& node) { return node.op == Op::k##Name; } \
  Status plan_##name(Planner& planner, const Node& node) {                 \
    add_lone_step(planner, node, {#name, run_copies<copy_##name>});        \
    return {};                                                             \
  }
THIMBLE_COPY_KERNEL(Broadcast, broadcast)
THIMBLE_COPY_KERNEL(Slice, slice)
THIMBLE_COPY_KERNEL(Split, split)
THIMBLE_COPY_KERNEL(Concat, concat)
THIMBLE_COPY_KERNEL(Pad, pad)
#undef THIMBLE_COPY_KERNEL

}  // namespace thimble::cpu
