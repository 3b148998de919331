// Plans PoolTaps, and Unpool with windows that tile its output.
#include "ops/unpool.h"

#include "backends/cpu/chain.h"
#include "backends/cpu/image_layers.h"
#include "runtime/kernel_table.h"

namespace thimble::cpu {
namespace {

bool tiles(const Sweep& pooled, int64_t size) {
  return pooled.stride == pooled.taps && pooled.dilation == 1 && pooled.pad_before == 0 && pooled.output == size;
}

Status run_unpool(const Step& step, Context& context) {
  const auto& layer = *static_cast<const Layer*>(step.state);
  const Node& node = *step.node;
  const size_t row_floats = static_cast<size_t>(layer.x.input) * layer.in_channels;
  const int parts = worthwhile_threads(static_cast<float>(node.output().elements()) / 8, context.threads.size());
  std::atomic<bool> are_inside = true;
  run_shares(context, layer.y.input, parts, 1, [&](Range rows) {
    for (size_t at = rows.first * row_floats; at < rows.end * row_floats; at += row_floats) {
      float* output = node.output().as<float>() + at * layer.y.taps * layer.x.taps;
      if (!unpool_row_for(context.isa)(layer, node.input(0).as<float>() + at, node.input(1).as<float>() + at, output)) {
        are_inside = false;
      }
    }
  });
  THIMBLE_REQUIRE(are_inside, "a tap is outside the window");
  return {};
}

}  // namespace

bool accepts_pool_taps(const Node& node) { return node.op == Op::kPoolTaps; }
bool accepts_unpool(const Node& node) { return node.op == Op::kUnpool; }

Status plan_pool_taps(Planner& planner, const Node& node) {
  Layer* layer = nullptr;
  THIMBLE_TRY(planner.memory().make(layer));
  *layer = {.kernel = "pool_taps", .compute = pool_taps_for(planner.isa()), .y = {}, .x = {}};
  THIMBLE_TRY(settle_pool(node, layer->y, layer->x));
  layer->batch = static_cast<int>(node.input(0).shape[0]);
  layer->in_channels = layer->out_channels = static_cast<int>(node.input(0).shape[3]);
  connect(*layer, node.input(0), node.output());
  layer->cycles_per_row = static_cast<float>(layer->in_row_bytes) * static_cast<float>(layer->y.taps) / 16;
  return add_layer(planner, {{&node}, 1}, *layer);
}

Status plan_unpool(Planner& planner, const Node& node) {
  Sweep y;
  Sweep x;
  THIMBLE_TRY(settle_unpool(node, y, x));
  const Shape& shape = node.input(0).shape;
  if (!tiles(y, shape[1]) || !tiles(x, shape[2])) {
    plan_reference(planner, node);
    return {};
  }
  Layer* layer = nullptr;
  THIMBLE_TRY(planner.memory().make(layer));
  // The rows of all the images, one after another.
  layer->y = {.input = static_cast<int>(shape.product(0, 2)), .taps = y.taps};
  layer->x = {.input = x.output, .output = x.input, .taps = x.taps};
  layer->in_channels = static_cast<int>(shape[3]);
  add_lone_step(planner, node, {"unpool", run_unpool, layer});
  return {};
}

}  // namespace thimble::cpu
