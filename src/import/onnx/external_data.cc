#include "import/onnx/external_data.h"

#include <filesystem>

#include "import/common/words.h"
#include "import/onnx/fields.h"

namespace thimble::onnx {
namespace {

namespace fs = std::filesystem;

fs::path from_utf8(std::string_view text) { return std::u8string(text.begin(), text.end()); }

// With every link followed; empty if there is no such file.
fs::path resolved(const fs::path& path) {
  std::error_code ignored;
  return fs::canonical(path, ignored);
}

bool is_inside(const fs::path& file, const fs::path& folder) {
  return !folder.empty() && std::mismatch(folder.begin(), folder.end(), file.begin(), file.end()).first == folder.end();
}

}  // namespace

const MappedFile& ExternalData::open(const std::string& location) {
  const fs::path relative = from_utf8(location).lexically_normal();
  // However it is spelled, a file is mapped once.
  const std::u8string normal = relative.u8string();
  const std::string key(normal.begin(), normal.end());
  if (const auto found = files_.find(key); found != files_.end()) return found->second;
  if (model_path_.empty())
    throw Error(unsupported("its data is in \"{}\", so the model must be opened by its path", location));
  expect(!relative.empty() && location.find('\0') == std::string::npos, "its data file has no valid name");
  const char* outside = "its data file \"{}\" is outside the model's folder";
  expect(!relative.has_root_path() && *relative.begin() != "..", outside, location);

  const fs::path model = fs::absolute(from_utf8(model_path_));
  const fs::path file = resolved(model.parent_path() / relative);
  expect(!file.empty(), "its data file \"{}\" is missing. Keep it beside the model", location);
  // Download caches make links of both, into one other folder.
  expect(is_inside(file, resolved(model.parent_path())) || is_inside(file, resolved(model).parent_path()), outside,
         location);
  const std::u8string path = file.u8string();
  return files_.try_emplace(key, std::string(path.begin(), path.end()), location).first->second;
}

Constant ExternalData::read(Message tensor, uint64_t size) {
  std::map<std::string_view, std::string_view> entries;
  for (const auto& [key, value] : tensor.entries(field::tensor::kExternal)) entries[key] = value.bytes();
  const auto number = [&](const char* key) {
    const int64_t value = entries.contains(key) ? parse_integer(entries[key]).value_or(-1) : 0;
    expect(value >= 0, "the {} of its data is not a number of bytes", key);
    return static_cast<uint64_t>(value);
  };
  const std::string location(entries["location"]);
  const uint64_t offset = number("offset");
  expect(number("length") == 0 || number("length") == size, "its data has {} bytes instead of {}", number("length"),
         size);
  const MappedFile& file = open(location);
  expect(offset + size <= file.bytes.size(), "its data file \"{}\" is cut short", location);
  return {std::as_bytes(std::span(file.bytes.substr(static_cast<size_t>(offset), static_cast<size_t>(size)))),
          file.owner};
}

}  // namespace thimble::onnx
