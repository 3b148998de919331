// Colour spaces and adjustments.
#include "import/common/arranging.h"
#include "import/tensorflow/ops/mappings.h"
#include "import/tensorflow/ops/operands.h"

namespace thimble::tf {
namespace {

// Each has a last axis of size 1.
struct Color {
  Expr hue;     // in turns
  Expr chroma;  // the greatest channel less the least
  Expr value;   // the greatest channel

  Expr saturation() const { return (chroma / value).unless(value <= 0, 0); }
};

Color from_rgb(Builder& b, Value pixels) {
  const Values channels = lower::split(b, pixels, 3, -1);
  const Expr red(b, channels[0]);
  const Expr green(b, channels[1]);
  const Expr blue(b, channels[2]);
  const Expr value = red.max(green).max(blue);
  const Expr chroma = value - red.min(green).min(blue);
  const Expr sixths = ((red - green) / chroma + 4)
                          .unless(green.equals(value), (blue - red) / chroma + 2)
                          .unless(red.equals(value), (green - blue) / chroma);
  return {(sixths / 6 % 1).unless(chroma <= 0, 0), chroma, value};
}

// In sixths of a turn, red is weakest at 3, and green and blue are strongest at 2 and 4.
Expr to_rgb(Builder& b, const Color& color) {
  const auto by_channel = [&](const Dims& numbers) { return b.cast(b.ints(numbers), color.hue.type()); };
  const Expr distance = (color.hue * 6 - by_channel({3, 2, 4})).apply(UnaryFn::kAbs);
  const Expr weakness = (distance * by_channel({-1, 1, 1}) + by_channel({2, -1, -1})).clamp(0, 1);
  return color.value - color.chroma * weakness;
}

Values rgb_to_hsv(Lowering& node) {
  const Color color = from_rgb(node.b, node.input(0));
  return {node.b.concat({color.hue, color.saturation(), color.value}, -1)};
}

Values hsv_to_rgb(Lowering& node) {
  Builder& b = node.b;
  const Values channels = lower::split(b, node.input(0), 3, -1);
  return {to_rgb(b, {{b, channels[0]}, Expr(b, channels[1]) * channels[2], {b, channels[2]}})};
}

Values adjust_hue(Lowering& node) {
  Color color = from_rgb(node.b, node.input(0));
  color.hue = (color.hue + node.input(1)) % 1;
  return {to_rgb(node.b, color)};
}

Values adjust_saturation(Lowering& node) {
  Color color = from_rgb(node.b, node.input(0));
  color.chroma = (color.saturation() * node.input(1)).clamp(0, 1) * color.value;
  return {to_rgb(node.b, color)};
}

Expr contrasted(Expr x, Value factor) {
  const Expr mean = x.reduce(ReduceFn::kMean, {-3, -2}, true);
  return (x - mean) * factor + mean;
}

Values adjust_contrast(Lowering& node) {
  return {contrasted(operand(node, 0).to(DType::kFloat32), node.input(1)).min(node.input(3)).max(node.input(2))};
}

Values adjust_contrast_v2(Lowering& node) { return {contrasted(operand(node, 0), node.input(1))}; }

constexpr Mapping kMappings[] = {
    {"AdjustContrast", adjust_contrast},
    {"AdjustContrastv2", adjust_contrast_v2},
    {"AdjustHue", adjust_hue},
    {"AdjustSaturation", adjust_saturation},
    {"HSVToRGB", hsv_to_rgb},
    {"RGBToHSV", rgb_to_hsv},
};

}  // namespace

Mappings color_mappings() { return kMappings; }

}  // namespace thimble::tf
