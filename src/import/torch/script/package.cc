#include "import/torch/script/package.h"

#include <charconv>

#include "import/torch/script/budget.h"
#include "import/torch/script/prelude.h"

namespace thimble::torch::script {
namespace {

template <class Map>
const typename Map::mapped_type* find_in(const Map& map, std::string_view name) {
  const auto found = map.find(name);
  return found != map.end() ? &found->second : nullptr;
}

}  // namespace

std::pair<std::string_view, std::string_view> split_name(std::string_view name) {
  const size_t dot = name.rfind('.');
  if (dot == std::string_view::npos) return {{}, name};
  return {name.substr(0, dot), name.substr(dot + 1)};
}

Package::Package(Archive archive) : archive_(std::move(archive)) {
  const std::string version = archive_.read_text(archive_.has(".data/version") ? ".data/version" : "version");
  std::from_chars(version.data(), version.data() + version.size(), version_);
  if (archive_.has("byteorder") && archive_.read_text("byteorder") != "little") {
    throw Error(unsupported("the file is big-endian. Load and save it on a little-endian machine"));
  }
}

const Pickle* Package::pickle(const std::string& name) try {
  if (!pickles_.contains(name)) {
    if (!archive_.has(name + ".pkl")) return nullptr;
    pickles_.try_emplace(name, archive_.read(name + ".pkl").bytes);
  }
  return &pickles_.at(name);
} catch (const Error& error) {
  throw Error(error.status().within("{}.pkl", name));
}

const Constant& Package::entry(const std::string& name) {
  if (!entries_.contains(name)) entries_[name] = archive_.read(name);
  return entries_[name];
}

uint64_t Package::entry_bytes() const {
  uint64_t bytes = 0;
  for (const auto& [name, entry] : entries_) bytes += entry.bytes.size();
  return bytes;
}

const SourceFile& Package::file(std::string_view qualifier) {
  if (const SourceFile* known = find_in(files_, qualifier)) return *known;
  std::string path(qualifier);
  std::ranges::replace(path, '.', '/');
  path = "code/" + path + ".py";
  try {
    std::string source(prelude(qualifier));
    if (source.empty() && qualifier.starts_with("__torch__") && archive_.has(path)) source = archive_.read_text(path);
    return files_.try_emplace(std::string(qualifier), parse_source(source)).first->second;
  } catch (const Error& error) {
    // An operator that raises fails only the runs that reach it, but this is a fault of the whole file.
    throw Fatal{Error(error.status().within("{}", path))};
  }
}

const Class* Package::find_class(std::string_view name) {
  return find_in(file(split_name(name).first).classes, split_name(name).second);
}

const Function* Package::find_function(std::string_view name) {
  return find_in(file(split_name(name).first).functions, split_name(name).second);
}

}  // namespace thimble::torch::script
