// Convolution and pooling.
#include "import/common/arranging.h"
#include "import/common/regions.h"
#include "import/common/rows.h"
#include "import/common/slicing.h"
#include "import/onnx/mappings.h"
#include "import/onnx/ops/layers.h"

namespace thimble::onnx {
namespace {

Operands conv(Lowering& node) { return {convolve(node, node.input(0), node.weights(1), node.optional_input(2))}; }

// Padding that gives the output this size.
void pad_to_size(const Lowering& node, const Dims& size, const Dims& output_padding, lower::SpatialWindow& window) {
  Builder& b = node.b;
  const Dims taps = lower::constant_ints(b, lower::dims_of(b, node.input(1), 2), "the filter's size");
  const Dims given =
      lower::constant_ints(b, lower::dims_of(b, node.input(0), 2), "with output_shape, the input's size");
  const size_t axes = taps.size();
  expect(given.size() == axes && (size.size() == axes || size.size() == axes + 2), "output_shape does not fit {} axes",
         axes);
  lower::SpatialWindow padded = {window.strides, window.dilations};
  for (size_t index = 0; index < axes; ++index) {
    const int64_t added = index < output_padding.size() ? lower::window_number(output_padding[index]) : 0;
    const WindowAxis axis = window.axis(index, axes);
    const int64_t total = (given[index] - 1) * axis.stride + (taps[index] - 1) * axis.dilation + 1 + added -
                          lower::window_number(size[size.size() - axes + index]);
    padded.pads_before.push_back((std::max<int64_t>(total, 0) + (window.padding == Padding::kSame ? 0 : 1)) / 2);
    padded.pads_after.push_back(total - padded.pads_before.back());
  }
  window = padded;
}

Operands conv_transpose(Lowering& node) {
  lower::SpatialWindow window = window_of(node);
  const Dims output_padding = node.integers("output_padding");
  if (const Dims size = node.integers("output_shape"); !size.empty()) pad_to_size(node, size, output_padding, window);
  return {lower::transposed_convolution(node.b, node.input(0), layer_weights(node.b, node.weights(1), 1),
                                        node.optional_input(2), window, node.small("group", 1), output_padding)};
}

Operands deform_conv(Lowering& node) {
  return {lower::deformable_convolution(node.b, node.input(0), node.input(1), node.input(2), node.optional_input(4),
                                        node.optional_input(3), window_of(node), node.small("group", 1),
                                        node.small("offset_group", 1))};
}

Operands causal_conv_with_state(Lowering& node) {
  Builder& b = node.b;
  const Value x = lower::with_rank(b, node.input(0), 3);
  const int dilation = node.small("dilation", 1);
  const Expr history = (Expr(b, b.dim(node.input(1), 2)) - 1) * dilation;
  const Value all =
      node.has_input(3) ? b.concat({node.input(3), x}, 2) : lower::pad_axis(b, x, 2, history, b.ints({0}));
  const int64_t channels = lower::constant_ints(b, b.dim(node.input(1), 0), "the number of channels")[0];
  const Expr sums(b, lower::convolution(b, all, layer_weights(b, node.weights(1), 0), node.optional_input(2),
                                        {.dilations = {dilation}}, channels));
  const bool is_gated = node.choice<bool>("activation", {{"none", false}, {"silu", true}, {"swish", true}});
  return {is_gated ? sums.apply(UnaryFn::kSwish) : sums,
          lower::pad_axis(b, all, 2, -Expr(b, b.dim(x, 2)), b.ints({0}))};
}

lower::Pooling pooling_of(const Lowering& node) {
  return {node.integers("kernel_shape"), window_of(node), node.flag("ceil_mode"), node.flag("count_include_pad")};
}

// A place within a channel, flattened by rows, as one flattened by columns.
Expr by_columns(Builder& b, Expr places, Value x) {
  Expr result = places.with(0);
  for (int axis = b.rank(x) - 1; axis >= 2; --axis) {
    const Expr length = Expr(b, x).size(axis);
    result = result * length + places % length;
    places = places / length;
  }
  return result;
}

Operands max_pool(Lowering& node) {
  Builder& b = node.b;
  const lower::Pooling pooling = pooling_of(node);
  const Value x = lower::with_rank(b, node.input(0), static_cast<int>(pooling.size.size()) + 2);
  const Value pooled = lower::pool(b, PoolFn::kMax, x, pooling);
  if (!node.needs_output(1)) return {pooled};
  const Expr places(b, lower::max_pool_indices(b, x, pooling));
  const Expr channels =
      (lower::places(b, x, 0).column() * b.dim(x, 1) + lower::places(b, x, 1)).unsqueeze(iota(2, b.rank(x)));
  return {pooled, (node.flag("storage_order") ? by_columns(b, places, x) : places) +
                      channels * lower::product_of(b, lower::dims_of(b, x, 2))};
}

Operands max_unpool(Lowering& node) {
  Builder& b = node.b;
  const Expr x = node.input(0);
  const lower::Pooling pooling = pooling_of(node);
  Values size = {lower::dims_of(b, x, 0, 2)};
  for (size_t index = 0; index < pooling.size.size(); ++index) {
    const WindowAxis axis = pooling.window.axis(index, pooling.size.size());
    size.push_back((Expr(b, b.dim(x, static_cast<int>(index) + 2)) - 1) * axis.stride +
                   lower::window_number(pooling.size[index]) - axis.pad_before - axis.pad_after);
  }
  const Value shape = node.has_input(2) ? lower::index_vector(b, node.input(2)) : b.concat(size, 0);
  const Value zeros = b.broadcast(x.with(0), lower::product_of(b, shape));
  return {b.reshape(lower::scatter_rows(b, ScatterFn::kReplace, zeros, node.input(1).flat(), x.flat()), shape)};
}

Operands average(Lowering& node) { return {average_pool(node, node.input(0))}; }

template <PoolFn kFunction>
Operands global_pool(Lowering& node) {
  return {lower::global_pool(node.b, kFunction, node.input(0))};
}

// `sum` adds up each window.
Operands lp_norms(const Lowering& node, FunctionRef<Value(Expr)> sum) {
  const double power = node.opset() < 2 ? node.real("p", 2) : static_cast<double>(node.integer("p", 2));
  return {Expr(node.b, sum(node.input(0).apply(UnaryFn::kAbs).apply(BinaryFn::kPower, power)))
              .apply(BinaryFn::kPower, 1 / power)};
}

Operands lp_pool(Lowering& node) {
  Builder& b = node.b;
  lower::Pooling pooling = pooling_of(node);
  return lp_norms(node, [&](Expr powers) {
    // An average never counts what hangs over the end, so there is padding for any window that ceil mode adds.
    const Value size = b.shape(lower::pool(b, PoolFn::kMax, powers, pooling));
    double taps = 1;
    Dims after;
    for (const int64_t length : pooling.size) {
      const WindowAxis axis = pooling.window.axis(after.size(), pooling.size.size());
      after.push_back(axis.pad_after + (pooling.ceil_mode ? axis.stride - 1 : 0));
      taps *= static_cast<double>(length);
    }
    pooling.window.pads_after = after;
    const Value means = lower::pool(b, PoolFn::kAverage, powers, {pooling.size, pooling.window, false, true});
    return Expr(b, lower::slice_by_size(b, means, lower::zeros_like(b, size), size)) * taps;
  });
}

Operands global_lp_pool(Lowering& node) {
  return lp_norms(node, [&](Expr powers) { return powers.reduce(ReduceFn::kSum, iota(2, node.b.rank(powers)), true); });
}

Operands columns_to_image(Lowering& node) {
  return {lower::columns_to_image(node.b, node.input(0), node.input(1), node.input(2), window_of(node))};
}

constexpr Mapping kMappings[] = {
    {"AveragePool", average},
    {"CausalConvWithState", causal_conv_with_state},
    {"Col2Im", columns_to_image},
    {"Conv", conv},
    {"ConvTranspose", conv_transpose},
    {"DeformConv", deform_conv},
    {"GlobalAveragePool", global_pool<PoolFn::kAverage>},
    {"GlobalLpPool", global_lp_pool},
    {"GlobalMaxPool", global_pool<PoolFn::kMax>},
    {"LpPool", lp_pool},
    {"MaxPool", max_pool},
    {"MaxUnpool", max_unpool},
};

}  // namespace

Mappings windows_mappings() { return kMappings; }

lower::SpatialWindow window_of(const Lowering& node) {
  using enum Padding;
  const auto padding = node.choice<Padding>("auto_pad", {{"NOTSET", kExplicit},
                                                         {"", kExplicit},
                                                         {"VALID", kExplicit},
                                                         {"SAME_UPPER", kSame},
                                                         {"SAME_LOWER", kSameLower}});
  const Dims pads = padding == kExplicit && node.text("auto_pad", "") != "VALID" ? node.integers("pads") : Dims();
  const auto middle = pads.begin() + std::ssize(pads) / 2;
  return {node.integers("strides"), node.integers("dilations"), {pads.begin(), middle}, {middle, pads.end()}, padding};
}

Value convolve(const Lowering& node, Value x, Value filter, Value bias, const std::optional<Encoding>& output) {
  return lower::convolution(node.b, x, layer_weights(node.b, filter, 0), bias, window_of(node), node.small("group", 1),
                            output);
}

Value average_pool(const Lowering& node, Value x) { return lower::pool(node.b, PoolFn::kAverage, x, pooling_of(node)); }

}  // namespace thimble::onnx
