// Fits a picture to an input's shape and range.
#include <cmath>

#include "cli/convert.h"
#include "cli/errors.h"
#include "cli/formats/picture.h"
#include "cli/inputs.h"
#include "cli/print.h"
#include "import/tflite/metadata.h"

namespace thimble::cli {
namespace {

// Where an input has its pixels.
struct Canvas {
  Shape shape;
  Size size;
  int channels = 1;
  bool is_planar = false;  // channels first
};

bool is_channel_count(int64_t dim) { return dim == 1 || dim == 3 || dim == 4; }

// A square grey picture, flattened into the last axis.
std::optional<Canvas> flat_canvas(Shape dims) {
  const auto side = static_cast<int>(std::sqrt(std::max<int64_t>(dims.back(), 0)));
  if (side < 2 || int64_t{side} * side != dims.back()) return {};
  if (dims.rank() == 2) dims[0] = 1;
  return Canvas{dims, {side, side}};
}

// The last two or three axes hold the picture, and any before them a batch of one.
std::optional<Canvas> find_canvas(const Port& port, Size own) {
  Shape dims = port.dims;
  const int rank = dims.rank();
  if (rank == 0 || rank > 4) return {};
  if (rank == 1 || (rank == 2 && dims[0] <= 1 && dims[1] > 0)) return flat_canvas(dims);

  Canvas canvas;
  if (rank == 4 && dims[3] < 0 && !is_channel_count(dims[1])) dims[3] = 3;
  const bool is_last = rank >= 3 && is_channel_count(dims.back());
  canvas.is_planar = !is_last && rank >= 3 && is_channel_count(dims[rank - 3]);
  if (rank == 4 && !is_last && !canvas.is_planar) return {};
  const int y = rank - (is_last ? 3 : 2);
  if (is_last || canvas.is_planar) canvas.channels = static_cast<int>(dims[is_last ? rank - 1 : y - 1]);
  for (int axis = 0; axis < y - (canvas.is_planar ? 1 : 0); ++axis) dims[axis] = 1;
  for (const int axis : {y, y + 1}) {
    if (dims[axis] == 0 || dims[axis] == 1) return {};
    const int64_t usual = port.usual_dims.rank() == rank ? port.usual_dims[axis] : 1;
    if (dims[axis] < 0) dims[axis] = usual > 1 ? usual : (axis == y ? own.height : own.width);
  }
  canvas.shape = dims;
  canvas.size = {static_cast<int>(dims[y + 1]), static_cast<int>(dims[y])};
  return canvas;
}

// The range that the model's file records, unless the user gives one. An 8-bit input's type already settles it.
std::optional<MediaChoice> with_recorded_range(MediaChoice media, const Slot& slot, int colours) {
  if (!media.pixels.empty() || !media.mean.empty() || !media.deviation.empty() || is_8bit(slot.tensor.type)) return {};
  const auto recorded = within("the model's metadata cannot be read, so set --pixels",
                               [&] { return tflite::recorded_normalization(slot.model_file, slot.port.name()); });
  if (!recorded) return {};
  const auto is_usable = [colours](const std::vector<double>& values) {
    return (values.size() == 1 || std::ssize(values) == colours) &&
           std::ranges::all_of(values, [](double value) { return std::isfinite(value); });
  };
  require(
      is_usable(recorded->mean) && is_usable(recorded->deviation) && std::ranges::count(recorded->deviation, 0) == 0,
      "the mean and deviation in the model's metadata do not fit this input. Set the range with --pixels");
  media.pixels = {0, 255};
  media.mean = recorded->mean;
  media.deviation = recorded->deviation;
  return media;
}

// Fills in what the user left open: the habits of those who train such models.
MediaChoice with_defaults(MediaChoice media, const TensorDecl& tensor, const Canvas& canvas) {
  if (!media.pixels.empty()) return media;
  media.pixels = {0, 1};
  if (!media.mean.empty() || !media.deviation.empty()) return media;
  if (is_8bit(tensor.type)) {
    const auto [low, high] = value_range(tensor);
    media.pixels = {low, high};
  } else if (is_integer(tensor.type) && tensor.quantization.count == 0) {
    media.pixels = {0, 255};
  } else if (canvas.channels == 3 && !canvas.is_planar) {
    media.pixels = {-1, 1};
  } else if (canvas.channels == 3 && canvas.size == Size{224, 224}) {
    media.mean = {0.485, 0.456, 0.406};
    media.deviation = {0.229, 0.224, 0.225};
  }
  return media;
}

// `colour` is 3 for opacity, which has no mean or deviation.
double input_value(const MediaChoice& media, int colour, double level) {
  const auto of = [colour](const std::vector<double>& values, double none) {
    return values.empty() || colour == 3 ? none : values[colour % values.size()];
  };
  return (std::lerp(media.pixels[0], media.pixels[1], level) - of(media.mean, 0)) / of(media.deviation, 1);
}

std::string listed(const std::vector<double>& values) {
  std::vector<std::string> words(values.size());
  std::ranges::transform(values, words.begin(), [](double value) { return significant(value); });
  return joined(words, ",");
}

std::string describe_size(Size own, const Canvas& canvas, const MediaChoice& media) {
  const std::string colours =
      canvas.channels == 1 ? "grey" : text("{}{}", media.bgr ? "BGR" : "RGB", canvas.channels == 4 ? "A" : "");
  const std::string change =
      text(" {} to {}x{}", media.crop ? "cropped and resized" : "resized", canvas.size.width, canvas.size.height);
  return text("{}x{}{}, {}", own.width, own.height, own == canvas.size ? "" : change, colours);
}

std::string describe_range(const MediaChoice& media, const TensorDecl& tensor) {
  std::string range = text("pixels from {} to {}", significant(media.pixels[0], 3), significant(media.pixels[1], 3));
  if (!media.mean.empty()) range += ", less " + listed(media.mean);
  if (!media.deviation.empty()) range += ", over " + listed(media.deviation);
  if (!is_integer(tensor.type)) return range;
  const auto [low, high] = value_range(tensor);
  if (media.pixels == std::vector{low, high}) return range + text(", the whole range of its {}", tensor.type);
  const auto is_outside = [&](int colour, double level) {
    const double value = input_value(media, colour, level);
    return value < low - tensor.quantization.scale() || value > high + tensor.quantization.scale();
  };
  for (const int colour : {0, 1, 2}) {
    if (is_outside(colour, 0) || is_outside(colour, 1)) {
      return range + text(", clipped to the input's {} to {}", significant(low, 3), significant(high, 3));
    }
  }
  return range;
}

}  // namespace

Fitted fit_picture(std::string_view bytes, const Slot& slot, const MediaChoice& choice) {
  const DType type = slot.tensor.type;
  require(slot.port.has_rank, "the model does not give this input's shape. Set it with --shape, such as 1,224,224,3");
  const Size own = picture_size(bytes);
  const std::optional<Canvas> found = find_canvas(slot.port, own);
  if (!found || !(is_float(type) || is_integer(type))) fail("a picture does not fit {} {}", type, slot.port.dims);
  const Canvas& canvas = *found;
  const int colours = std::min(canvas.channels, 3);
  const std::optional<MediaChoice> recorded = with_recorded_range(choice, slot, colours);
  const MediaChoice media = with_defaults(recorded.value_or(choice), slot.tensor, canvas);
  if (std::ranges::count(media.deviation, 0) != 0) throw WrongCall("--std cannot be 0");
  require(colours == 3 || std::max(media.mean.size(), media.deviation.size()) <= 1,
          "the input is grey, so --mean and --std take one value");

  Tensor tensor = make_tensor(type, canvas.shape, slot.tensor.quantization);
  const std::vector<float> pixels = read_picture(bytes, canvas.size, colours, media.crop);
  const int64_t area = tensor.elements() / canvas.channels;
  bool is_see_through = false;
  for (int64_t place = 0; place < area; ++place) {
    const float* pixel = pixels.data() + place * (colours + 1);
    const double opacity = canvas.channels == 4 ? 1 : pixel[colours];
    is_see_through |= opacity < 0.999;
    for (int channel = 0; channel < canvas.channels; ++channel) {
      const int colour = media.bgr && channel < colours ? colours - 1 - channel : channel;
      store_nearest(tensor, canvas.is_planar ? channel * area + place : place * canvas.channels + channel,
                    input_value(media, colour, pixel[colour] * opacity + (1 - opacity)));
    }
  }
  const char* origin = choice.pixels.empty() ? " (set with --pixels)" : "";
  if (recorded) origin = " (from the model's metadata)";
  return {std::move(tensor), text("{}{}, {}{}", describe_size(own, canvas, media), is_see_through ? " on white" : "",
                                  describe_range(media, slot.tensor), origin)};
}

}  // namespace thimble::cli
