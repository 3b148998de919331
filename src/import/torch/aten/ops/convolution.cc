// Convolutions, and windows as columns.
#include "import/common/channels_first.h"
#include "import/torch/aten/operands.h"
#include "import/torch/aten/ops/mappings.h"

namespace thimble::torch {
namespace {

lower::SpatialWindow window_of(const Call& c, size_t axes) {
  lower::SpatialWindow window = {c.integers("stride", axes), c.integers("dilation", axes)};
  if (c["padding"].kind() != Datum::Kind::kString) {
    window.pads_before = window.pads_after = c.integers("padding", axes);
  } else if (c.choice("padding", {"valid", "same"}) == 1) {
    window.padding = Padding::kSame;
  }
  return window;
}

Value convolve(const Call& c, bool is_transposed) {
  const Expr weight = c.value("weight");
  require_rank(c, weight, 3, 5);
  require_same_type(c, c.self(), weight);
  const auto axes = static_cast<size_t>(c.b.rank(weight) - 2);
  const Batched batch(c, c.self(), static_cast<int>(axes));
  const lower::SpatialWindow window = window_of(c, axes);
  const Value bias = c.optional("bias");
  const int64_t groups = c.integer("groups");
  return batch.result(is_transposed ? lower::transposed_convolution(c.b, batch.input(), weight, bias, window, groups,
                                                                    c.integers("output_padding", axes))
                                    : lower::convolution(c.b, batch.input(), weight, bias, window, groups));
}

Value to_columns(Call& c) {
  const Batched batch(c, c.self(), 2);
  return batch.result(lower::image_to_columns(c.b, batch.input(), c.integers("kernel_size", 2), window_of(c, 2)));
}

Value from_columns(Call& c) {
  const Batched batch(c, c.self(), 1);
  const Value size = c.b.broadcast(c.vector("output_size"), c.b.ints({2}));
  return batch.result(
      lower::columns_to_image(c.b, batch.input(), size, c.b.ints(c.integers("kernel_size", 2)), window_of(c, 2)));
}

constexpr Mapping kMappings[] = {
    {"col2im", "self output_size kernel_size dilation padding stride", from_columns},
    {"conv1d conv2d conv3d _convolution_mode", "self weight bias? stride? padding? dilation? groups=1",
     [](Call& c) { return convolve(c, false); }},
    {"conv_transpose1d conv_transpose2d conv_transpose3d",
     "self weight bias? stride? padding? output_padding? groups=1 dilation?",
     [](Call& c) { return convolve(c, true); }},
    {"convolution _convolution", "self weight bias stride padding dilation transposed output_padding groups ...",
     [](Call& c) { return convolve(c, c.flag("transposed")); }},
    {"im2col", "self kernel_size dilation padding stride", to_columns},
};

}  // namespace

Mappings convolution_mappings() { return kMappings; }

}  // namespace thimble::torch
