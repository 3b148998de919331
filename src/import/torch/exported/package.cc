#include "import/torch/exported/package.h"

#include <set>

#include "graph/quota.h"
#include "import/torch/aten/tensor.h"
#include "import/torch/aten/types.h"

namespace thimble::torch::exported {
namespace {

constexpr int64_t kSchemaVersion = 8;
constexpr std::string_view kPrograms = "models/";
constexpr const char* kEarlyProgram = "serialized_exported_program.json";
constexpr std::string_view kJson = ".json";
constexpr int64_t kStridedLayout = 7;
// Copying and comparing JSON recurse.
constexpr int kDeepestJson = 256;
// Of a text that is all small numbers.
constexpr uint64_t kParsedGrowth = 16;

int nesting_of(std::span<const char> json) {
  int deepest = 0;
  bool is_quoted = false;
  for (int64_t at = 0, depth = 0; at < std::ssize(json); ++at) {
    const char byte = json[static_cast<size_t>(at)];
    if (byte == '\\') ++at;
    if (byte == '"') is_quoted = !is_quoted;
    if (is_quoted) continue;
    if (byte == '[' || byte == '{') deepest = std::max(deepest, static_cast<int>(++depth));
    if (byte == ']' || byte == '}') --depth;
  }
  return deepest;
}

Json read_json(const Archive& archive, const std::string& path) {
  const Constant text = archive.read(path);
  Quota::require_room(text.bytes.size() * kParsedGrowth);
  expect(nesting_of(text.as<char>()) <= kDeepestJson, "\"{}\" nests more than {} deep", path, kDeepestJson);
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

bool Package::is_in(const Archive& archive) { return archive.has("archive_format") || archive.has(kEarlyProgram); }

std::vector<std::string> Package::programs(const Archive& archive) {
  if (archive.has(kEarlyProgram)) return {kDefaultProgram};
  std::vector<std::string> names;
  for (const std::string& path : archive.names()) {
    if (path.starts_with(kPrograms) && path.ends_with(kJson)) {
      names.push_back(path.substr(kPrograms.size(), path.size() - kPrograms.size() - kJson.size()));
    }
  }
  return names;
}

Package::Package(const Archive& archive, const std::string& name) {
  const bool is_early = archive.has(kEarlyProgram);
  if (is_early && !std::set<std::string>{"8.7", "8.8"}.contains(archive.read_text("version"))) {
    throw Error(unsupported("this archive is from before PyTorch 2.7. Export the model again with a later one"));
  }
  program_ = read_json(archive, is_early ? kEarlyProgram : std::string(kPrograms) + name + std::string(kJson));
  const auto version = program_.at("schema_version").at("major").get<int64_t>();
  if (version != kSchemaVersion) {
    throw Error(unsupported("the program has schema version {}, and only {} is supported", version, kSchemaVersion));
  }
  if (archive.has("byteorder") && archive.read_text("byteorder") != "little")
    throw Error(unsupported("big-endian archives are not supported"));
  for (const std::string kind : {"weights", "constants"}) {
    const std::string folder = "data/" + kind + '/';
    if (is_early) {
      add_pickled(archive.read(kind == "weights" ? "serialized_state_dict.pt" : "serialized_constants.pt"));
    } else if (archive.has(folder + name + ".pt")) {
      add_pickled(archive.read(folder + name + ".pt"));
    } else {
      add_described(archive, folder, read_json(archive, folder + name + '_' + kind + "_config.json"));
    }
  }
}

void Package::add_described(const Archive& archive, const std::string& folder, const Json& descriptions) {
  for (const auto& [name, description] : descriptions.at("config").get_ref<const Json::object_t&>()) {
    Entry& entry = entries_[name];
    const Json& tensor = description.at("tensor_meta");
    if (description.at("use_pickle").get<bool>() || tensor.at("layout") != kStridedLayout) continue;
    entry = {&archive,
             {element_type_of(tensor), folder + description.at("path_name").get<std::string>(),
              tensor.at("storage_offset").at("as_int").get<int64_t>(), numbers_of(tensor.at("sizes")),
              numbers_of(tensor.at("strides"))}};
  }
}

void Package::add_pickled(Constant file) {
  if (file.bytes.empty()) return;
  const Archive& archive = inner_archives_.emplace_back(std::move(file));
  const script::Pickle pickle(archive.read("data.pkl").bytes);
  const script::Pickled& root = pickle.root();
  const std::vector<uint32_t>& items = root.kind == script::Pickled::Kind::kDict ? root.parts : root.added;
  for (size_t index = 0; index + 1 < items.size(); index += 2) {
    Entry& entry = entries_[pickle.at(items[index]).text];
    std::optional<script::PickledTensor> tensor = script::as_tensor(pickle, pickle.at(items[index + 1]));
    if (!tensor || tensor->quantizer != nullptr) continue;
    tensor->storage.insert(0, "data/");
    entry = {&archive, std::move(*tensor)};
  }
}

Value Package::tensor(Builder& b, const std::string& name) {
  expect(entries_.contains(name), "the archive lacks the tensor \"{}\"", name);
  const auto& [archive, tensor] = entries_.at(name);
  if (archive == nullptr)
    throw Error(unsupported("\"{}\" is sparse, quantized or of a tensor subclass, which is not supported", name));
  const auto [storage, is_new] = storages_.try_emplace({archive, tensor.storage});
  if (is_new) storage->second = archive->read(tensor.storage);
  return strided_constant(b, tensor.type, storage->second, tensor.offset, tensor.sizes, tensor.strides);
}

}  // namespace thimble::torch::exported
