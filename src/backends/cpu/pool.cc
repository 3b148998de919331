// Plans Pool, and Reduce over adjacent axes as one window.
#include "ops/pool.h"

#include "backends/cpu/chain.h"
#include "backends/cpu/image_layers.h"
#include "ops/reduce.h"

namespace thimble::cpu {
namespace {

constexpr int kShortReduction = 64;

// Whatever the input's rank.
bool are_adjacent(const Tensor& axes) {
  if (!axes.is_constant || !is_integer(axes.type) || axes.elements() == 0 || axes.elements() > kMaxRank) return false;
  for (int64_t index = 1; index < axes.elements(); ++index) {
    if (load_int(axes, index) == 0 || load_int(axes, index) == INT64_MIN ||
        load_int(axes, index) - 1 != load_int(axes, index - 1))
      return false;
  }
  return true;
}

bool accepts(const Node& node, Numbers numbers) {
  if ((node.op != Op::kPool && node.op != Op::kReduce) || !maps(node, numbers)) return false;
  const bool can_compare = node.input(0).same_encoding(node.output());
  if (node.op == Op::kPool) {
    const auto attrs = node.attrs<PoolAttrs>();
    return attrs.height < kMaxVectorSum && (attrs.function == PoolFn::kAverage || can_compare);
  }
  const ReduceFn function = node.attrs<ReduceAttrs>().function;
  const Tensor* axes = node.optional_input(1);
  return (axes == nullptr || are_adjacent(*axes)) &&
         (function == ReduceFn::kMean || (function == ReduceFn::kMax && can_compare) ||
          ((function == ReduceFn::kSum || function == ReduceFn::kMin) && numbers == Numbers::kFloat));
}

Status describe_pool(const Node& node, PoolLayer& layer) {
  THIMBLE_TRY(settle_pool(node, layer.y, layer.x));
  layer.kind = node.attrs<PoolAttrs>().function == PoolFn::kMax ? PoolLayer::Kind::kMax : PoolLayer::Kind::kAverage;
  layer.batch = static_cast<int>(node.input(0).shape[0]);
  layer.in_channels = static_cast<int>(node.input(0).shape[3]);
  return {};
}

Status describe_reduce(const Node& node, PoolLayer& layer) {
  uint32_t axes = 0;
  THIMBLE_TRY(reduced_axes(node, axes));
  const Shape& shape = node.input(0).shape;
  const int end = static_cast<int>(std::bit_width(axes));
  const int first = std::min(std::countr_zero(axes), end);
  // Rows are combined by whole vectors, so the first axis gives them, unless nothing follows it.
  const int split = first + 1 < shape.rank() && shape[first] < kMaxVectorSum ? first + 1 : first;
  const auto whole = [&](int from, int to) {
    const auto size = static_cast<int>(shape.product(from, to));
    return Sweep{.input = size, .output = 1, .taps = size};
  };
  layer.y = whole(first, split);
  layer.x = whole(split, end);
  layer.batch = static_cast<int>(shape.product(0, first));
  layer.in_channels = static_cast<int>(shape.product(end, shape.rank()));
  // Many short reductions are cheaper as the windows of a row than as images of their own.
  if (first > 0 && shape.product(first, shape.rank()) <= kShortReduction) {
    const auto taps = static_cast<int>(shape.product(first, end));
    const auto count = static_cast<int>(shape[first - 1]);
    layer.x = {.input = count * taps, .output = count, .taps = taps, .stride = taps};
    layer.y = {.input = layer.batch / count, .output = layer.batch / count};
    layer.batch = 1;
  }
  const ReduceFn function = node.attrs<ReduceAttrs>().function;
  layer.kind = function == ReduceFn::kMax    ? PoolLayer::Kind::kMax
               : function == ReduceFn::kMin  ? PoolLayer::Kind::kMin
               : function == ReduceFn::kMean ? PoolLayer::Kind::kAverage
                                             : PoolLayer::Kind::kSum;
  return {};
}

Status count_taps(Planner& planner, const Node& node, const Sweep& sweep, const int*& result) {
  int* counts = nullptr;
  THIMBLE_TRY(planner.memory().make(counts, sweep.output));
  for (int out = 0; out < sweep.output; ++out) {
    counts[out] =
        node.op == Op::kPool ? averaged_taps(sweep, out, node.attrs<PoolAttrs>().count_padding != 0) : sweep.taps;
  }
  result = counts;
  return {};
}

Status plan_pool(Planner& planner, const Node& node, const char* kernel, void (*compute)(const Layer&, const Band&)) {
  PoolLayer* layer = nullptr;
  THIMBLE_TRY(planner.memory().make(layer));
  layer->kernel = kernel;
  layer->compute = compute;
  THIMBLE_TRY(node.op == Op::kPool ? describe_pool(node, *layer) : describe_reduce(node, *layer));
  THIMBLE_TRY(count_taps(planner, node, layer->y, layer->row_counts));
  THIMBLE_TRY(count_taps(planner, node, layer->x, layer->column_counts));
  const Tensor& input = node.input(0);
  layer->out_channels = layer->in_channels;
  connect(*layer, input, node.output());
  layer->bounds = bounds(node.output(), node.op == Op::kPool ? node.attrs<PoolAttrs>().clamp : Clamp());
  layer->input_code = byte_code(input);
  layer->input_scale = input.quantization.scale();
  layer->output_scale = node.output().quantization.scale();
  const uint64_t row_elements = static_cast<uint64_t>(layer->x.input) * layer->in_channels;
  layer->scratch_bytes = 4 * row_elements + os::kAlignment;
  layer->cycles_per_row = static_cast<float>(row_elements) * (2 + static_cast<float>(layer->y.taps)) / 16;
  Fused fused;
  fused.add(node);
  return add_layer(planner, fused, *layer);
}

}  // namespace

bool accepts_pool_f32(const Node& node) { return accepts(node, Numbers::kFloat); }
bool accepts_pool_q8(const Node& node) { return accepts(node, Numbers::kQuantized); }

Status plan_pool_f32(Planner& planner, const Node& node) {
  return plan_pool(planner, node, "pool_f32", pool_f32_for(planner.isa()));
}

Status plan_pool_q8(Planner& planner, const Node& node) {
  return plan_pool(planner, node, "pool_q8", pool_q8_for(planner.isa()));
}

}  // namespace thimble::cpu
