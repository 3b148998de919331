#include "cli/benchmark_model/layers.h"

#include <random>

#include "cli/convert.h"
#include "cli/errors.h"
#include "cli/platform.h"
#include "cli/print.h"
#include "ops/elements.h"

namespace thimble::cli {
namespace {

Layer& layer_named(std::vector<Layer>& layers, const std::string& name, const char* flag) {
  const auto found = std::ranges::find(layers, name, &Layer::name);
  if (found == layers.end()) throw WrongCall(text("--{} names \"{}\", which is not in --input_layer", flag, name));
  return *found;
}

// "a,1,2:b,0,254". A name may hold colons, as in "x:0,1,2".
void add_ranges(std::vector<Layer>& layers, const std::string& ranges) {
  constexpr const char* kFlag = "input_layer_value_range";
  std::string item;
  for (const std::string& piece : split(ranges, ':')) {
    item += (item.empty() ? "" : ":") + piece;
    const std::vector<std::string> fields = split(item, ',');
    if (fields.size() == 1) continue;
    if (fields.size() != 3) break;
    const double low = parse_number(kFlag, fields[1]);
    const double high = parse_number(kFlag, fields[2]);
    if (low > high) break;
    layer_named(layers, fields[0], kFlag).range = {low, high};
    item.clear();
  }
  if (!item.empty()) throw WrongCall(text("--{} takes NAME,LOW,HIGH for each input, not \"{}\"", kFlag, item));
}

// "a:path,b:path", in which "::" is a colon.
void add_files(std::vector<Layer>& layers, const std::string& files) {
  constexpr const char* kFlag = "input_layer_value_files";
  for (const std::string& item : split(files, ',')) {
    std::vector<std::string> fields(1);
    for (size_t at = 0; at < item.size(); ++at) {
      if (item[at] == ':' && item[at + 1] != ':') {
        fields.emplace_back();
      } else {
        fields.back() += item[at];
        if (item[at] == ':') ++at;
      }
    }
    if (fields.size() != 2 || fields[1].empty()) {
      throw WrongCall(text("--{} takes NAME:FILE, with any other colon doubled, not \"{}\"", kFlag, item));
    }
    layer_named(layers, fields[0], kFlag).file = fields[1];
  }
}

// The bare elements. Strings have NULs between them, but a .pb file is one string.
void read_raw(const std::string& path, Tensor& input) {
  const std::string bytes = read_file(path);
  if (input.type != DType::kString) {
    require(bytes.size() == input.bytes(), "{} has {} bytes, but {} {} takes {}", path, bytes.size(), input.type,
            input.shape, input.bytes());
    return copy_bytes(input.data, bytes.data(), bytes.size());
  }
  const bool is_one = path.ends_with(".pb");
  std::vector<std::string> strings = is_one ? std::vector{bytes} : split(bytes, '\0');
  if (!is_one && bytes.ends_with('\0')) strings.pop_back();
  require(std::ssize(strings) == input.elements(), "{} has {} strings, but the shape is {}", path, strings.size(),
          input.shape);
  input = string_tensor(input.shape, strings);
}

}  // namespace

std::vector<Layer> parse_layers(const BenchmarkFlags& flags) {
  const std::vector<std::string> names = split(flags.text("input_layer"), ',');
  const std::vector<std::string> shapes = split(flags.text("input_layer_shape"), ':');
  if (names.size() != shapes.size()) {
    throw WrongCall(
        text("--input_layer has {} names, but --input_layer_shape has {} shapes", names.size(), shapes.size()));
  }
  std::vector<Layer> layers;
  for (size_t index = 0; index < names.size(); ++index) {
    try {
      parse_shape(shapes[index]);
    } catch (const WrongCall&) {
      throw WrongCall(text("--input_layer_shape takes shapes such as 1,128:1,4, not \"{}\"", shapes[index]));
    }
    layers.push_back({names[index], shapes[index]});
  }
  add_ranges(layers, flags.text("input_layer_value_range"));
  add_files(layers, flags.text("input_layer_value_files"));
  return layers;
}

std::vector<size_t> find_layers(const Model& model, const std::vector<Layer>& layers) {
  std::vector<size_t> indices;
  for (const Layer& layer : layers) {
    size_t index = indices.size();
    if (const Status found = model.find_input(layer.name.c_str(), index); !found.ok()) {
      if (layers.size() != model.inputs().size()) throw Error(found);
      note(text("thimble: taking \"{}\" to mean input \"{}\"", layer.name, model.inputs()[index].name()));
    }
    indices.push_back(index);
  }
  return indices;
}

void fill_layer(const Layer& layer, Tensor& input) {
  if (!layer.file.empty()) return read_raw(layer.file, input);
  if (!layer.range) return;
  require(is_real(input.type), "input \"{}\" is {}, which has no range", layer.name, input.type);
  std::mt19937 random;
  const auto [low, high] = *layer.range;
  for (int64_t index = 0; index < input.elements(); ++index) {
    const double fraction = static_cast<double>(random()) * 0x1p-32;
    // An integer's range includes its end.
    store_real(input, index,
               is_float(input.type) ? low + fraction * (high - low) : std::floor(low + fraction * (high - low + 1)));
  }
}

}  // namespace thimble::cli
