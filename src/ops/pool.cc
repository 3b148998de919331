#include "ops/pool.h"

#include "ops/accumulator.h"
#include "ops/checks.h"

namespace thimble {

Status settle_pool(const Node& node, Sweep& y, Sweep& x) {
  const auto attrs = node.attrs<PoolAttrs>();
  THIMBLE_TRY(require_known(attrs.function));
  THIMBLE_TRY(require_ordered(attrs.clamp));
  THIMBLE_TRY(require_real(node));
  THIMBLE_TRY(require_rank(node.input(0), 4, "the input"));
  const Shape& shape = node.input(0).shape;
  THIMBLE_TRY(settle_window(attrs.window.padding, attrs.window.y, shape[1], attrs.height, attrs.round_up != 0, y));
  return settle_window(attrs.window.padding, attrs.window.x, shape[2], attrs.width, attrs.round_up != 0, x);
}

int averaged_taps(const Sweep& sweep, int out, bool count_padding) {
  if (!count_padding) return std::max(1, sweep.end_tap(out) - sweep.first_tap(out));
  return std::clamp(ceil_div(sweep.input + sweep.pad_after - sweep.position(out), sweep.dilation), 1, sweep.taps);
}

Status infer_pool(const Node& node) {
  Sweep y;
  Sweep x;
  THIMBLE_TRY(settle_pool(node, y, x));
  const Shape& shape = node.input(0).shape;
  node.output().shape = {shape[0], y.output, x.output, shape[3]};
  return {};
}

Status evaluate_pool(const Node& node, Workspace& workspace) {
  Sweep y;
  Sweep x;
  THIMBLE_TRY(settle_pool(node, y, x));
  const auto attrs = node.attrs<PoolAttrs>();
  const Shape& shape = node.output().shape;
  Accumulator accumulator(attrs.function == PoolFn::kMax ? ReduceFn::kMax : ReduceFn::kMean, node.input(0),
                          node.output(), attrs.clamp);
  for (int pixel = 0; pixel < shape.product(0, 3); ++pixel) {
    const int64_t image = pixel / x.output / y.output;
    const int row = pixel / x.output % y.output;
    const int column = pixel % x.output;
    const int64_t count =
        int64_t{averaged_taps(y, row, attrs.count_padding != 0)} * averaged_taps(x, column, attrs.count_padding != 0);
    THIMBLE_TRY(workspace.spend(std::min(count, int64_t{y.input} * x.input) * shape[3]));
    for (int64_t channel = 0; channel < shape[3]; ++channel) {
      accumulator.reset();
      for (int i = y.first_tap(row), rows = y.end_tap(row); i < rows; ++i) {
        for (int j = x.first_tap(column), columns = x.end_tap(column); j < columns; ++j) {
          accumulator.add(((image * y.input + y.position(row, i)) * x.input + x.position(column, j)) * shape[3] +
                          channel);
        }
      }
      accumulator.store(pixel * shape[3] + channel, count);
    }
  }
  return {};
}

}  // namespace thimble
