#include "import/torch/exported/package.h"

#include "import/torch/aten/tensor.h"
#include "import/torch/aten/types.h"

namespace thimble::torch::exported {
namespace {

constexpr int64_t kSchemaVersion = 8;
constexpr std::string_view kPrograms = "models/";
constexpr std::string_view kJson = ".json";
constexpr int64_t kStridedLayout = 7;

Json read_json(const Archive& archive, const std::string& path) {
  const Constant text = archive.read(path);
  return Json::parse(text.as<char>().begin(), text.as<char>().end());
}

}  // namespace

Variant::Variant(const Json& json) : value(json.is_object() && json.size() == 1 ? json.front() : json) {
  expect(&value != &json, "the program is damaged: a choice of one is needed");
  tag = json.begin().key();
}

const Json::array_t& list_of(const Json& json) { return json.get_ref<const Json::array_t&>(); }

int64_t c10_scalar_type(const Json& code) {
  static const std::map<int64_t, int64_t> exceptions = {{13, 15}, {28, 27}, {34, 28}, {35, 29}};
  const auto number = code.get<int64_t>();
  if (exceptions.contains(number)) return exceptions.at(number);
  if (number < 1 || number > 12)
    throw Error(unsupported("float8 and other unusual types are not supported (type {})", number));
  return number - 1;
}

DType element_type_of(const Json& tensor) { return element_type(c10_scalar_type(tensor.at("dtype"))); }

Dims numbers_of(const Json& list, bool examples) {
  Dims numbers;
  for (const Json& item : list_of(list)) {
    const Variant number(item);
    const bool is_fixed = number.tag == "as_int";
    const bool has_example =
        !is_fixed && examples && number.value.contains("hint") && !number.value.at("hint").is_null();
    numbers.push_back(is_fixed      ? number.value.get<int64_t>()
                      : has_example ? Variant(number.value.at("hint")).value.get<int64_t>()
                                    : kUnknownDim);
  }
  return numbers;
}

bool Package::is_in(const Archive& archive) { return archive.has("archive_format"); }

std::vector<std::string> Package::programs(const Archive& archive) {
  std::vector<std::string> names;
  for (const std::string& path : archive.names()) {
    if (path.starts_with(kPrograms) && path.ends_with(kJson)) {
      names.push_back(path.substr(kPrograms.size(), path.size() - kPrograms.size() - kJson.size()));
    }
  }
  return names;
}

Package::Package(const Archive& archive, const std::string& name)
    : archive_(archive), name_(name), program_(read_json(archive, std::string(kPrograms) + name + std::string(kJson))) {
  const auto version = program_.at("schema_version").at("major").get<int64_t>();
  if (version != kSchemaVersion) {
    throw Error(
        unsupported("the program has schema version {}, and only {} is supported. Export it again with another PyTorch",
                    version, kSchemaVersion));
  }
  if (archive.has("byteorder") && archive.read_text("byteorder") != "little")
    throw Error(unsupported("big-endian archives are not supported"));
  for (const std::string kind : {"weights", "constants"}) {
    const std::string folder = "data/" + kind + '/';
    descriptions_[folder] = read_json(archive, folder + name + '_' + kind + "_config.json");
  }
}

Value Package::tensor(Builder& b, const std::string& name) {
  for (const auto& [folder, descriptions] : descriptions_) {
    if (!descriptions.at("config").contains(name)) continue;
    const Json& entry = descriptions.at("config").at(name);
    if (entry.at("use_pickle").get<bool>() || entry.at("tensor_meta").at("layout") != kStridedLayout) {
      throw Error(unsupported("\"{}\" is a sparse tensor or a tensor subclass, which are not supported", name));
    }
    const Json& tensor = entry.at("tensor_meta");
    const std::string path = folder + entry.at("path_name").get<std::string>();
    if (!storages_.contains(path)) storages_[path] = archive_.read(path);
    return strided_constant(b, element_type_of(tensor), storages_[path], tensor.at("storage_offset").at("as_int"),
                            numbers_of(tensor.at("sizes")), numbers_of(tensor.at("strides")));
  }
  throw Error(invalid_model("the archive lacks the tensor \"{}\"", name));
}

}  // namespace thimble::torch::exported
