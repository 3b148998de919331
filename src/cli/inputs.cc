#include "cli/inputs.h"

#include <random>

#include "cli/convert.h"
#include "cli/errors.h"
#include "cli/formats/npy.h"
#include "cli/formats/picture.h"
#include "cli/formats/wav.h"
#include "cli/loading.h"
#include "cli/platform.h"
#include "cli/print.h"
#include "ops/elements.h"

namespace thimble::cli {
namespace {

Tensor one_string(const std::string& bytes, const Port& port) {
  Shape shape;
  for (const int64_t dim : port.dims) shape.push_back(dim < 0 ? 1 : dim);
  require(shape.elements() == 1, "the file is one string, but the model takes {}. Give a .npy file of dtype S",
          port.dims);
  return string_tensor(shape, {&bytes, 1});
}

Fitted fit(const std::string& bytes, const Slot& slot, const MediaChoice& media) {
  if (is_npy(bytes)) return {to_type(read_npy(bytes), slot.tensor.type)};
  if (slot.tensor.type == DType::kString) return {one_string(bytes, slot.port)};
  if (is_picture(bytes)) return fit_picture(bytes, slot, media);
  if (is_wav(bytes)) return fit_sound(bytes, slot, media);
  require(!bytes.empty(), "the file is empty");
  require(!bytes.starts_with("version https://git-lfs"),
          "this is a Git LFS pointer. Fetch the file with `git lfs pull`");
  require(!bytes.starts_with("PK"), "this is a zip or .npz archive. Give each array as a .npy file");
  fail("this is not a .npy, PNG, JPEG, BMP or WAV file");
}

}  // namespace

Tensor read_input(const std::string& path, const Slot& slot, const std::optional<std::string>& dims,
                  const MediaChoice& media) {
  Port port = slot.port;
  port.has_rank |= dims.has_value();
  if (dims) port.dims = parse_shape(*dims);
  const std::string bytes = read_file(path);
  const std::string context = text("{}, for input \"{}\"", path, slot.port.name());
  Fitted fitted = within(context, [&] { return fit(bytes, {port, slot.tensor, slot.model_file}, media); });
  require(!dims || fitted.tensor.shape == port.dims, "{}: the shape is {}, but --shape says {}", context,
          fitted.tensor.shape, port.dims);
  if (!fitted.remark.empty()) note(path + ": " + fitted.remark);
  return std::move(fitted.tensor);
}

Shape shape_for(const Slot& slot, const std::optional<std::string>& dims) {
  if (dims) return parse_shape(*dims);
  require(slot.port.has_rank || slot.port.usual_dims.rank() != 0 || slot.tensor.type == DType::kString,
          "the model does not give the shape of input \"{}\". Set it with --shape", slot.port.name());
  return slot.port.usual_dims;
}

Tensor random_input(const Slot& slot, const Shape& shape) {
  std::mt19937 random(slot.port.tensor);
  const DType type = slot.tensor.type;
  if (type == DType::kString) {
    std::vector<std::string> words(static_cast<size_t>(shape.elements()), std::string(8, ' '));
    for (std::string& word : words) std::ranges::generate(word, [&] { return static_cast<char>('a' + random() % 26); });
    return string_tensor(shape, words);
  }
  Tensor tensor = make_tensor(type, shape);
  const bool takes_any_bits = is_8bit(type) || slot.tensor.quantization.count != 0;
  for (int64_t index = 0; index < tensor.elements() && is_real(type); ++index) {
    const auto bits = static_cast<uint32_t>(random());
    is_float(type) ? store_real(tensor, index, bits * 0x1p-32)
                   : store_int(tensor, index, takes_any_bits ? bits : bits % 2);
  }
  return tensor;
}

void store_nearest(const Tensor& tensor, int64_t index, double value) {
  store_real(tensor, index, tensor.is_fractional() ? value : std::nearbyint(value));
}

std::pair<double, double> value_range(const TensorDecl& tensor) {
  const auto real = [&](int64_t stored) {
    return (static_cast<double>(stored) - tensor.quantization.zero_point()) * tensor.quantization.scale();
  };
  return {real(min_value(tensor.type)), real(max_value(tensor.type))};
}

}  // namespace thimble::cli
