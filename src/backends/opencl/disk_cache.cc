#include "backends/opencl/disk_cache.h"

#include "base/file_writing.h"

namespace thimble::opencl {
namespace {

// A file is a checksum of the rest, the key with its terminator, and the bytes.
using Checksum = uint64_t;

struct Home {
  const char* variable;
  const char* below;
};

// Never a temporary folder that others can write to: a cached program is code.
constexpr Home kHomes[] = {
    {"THIMBLE_CACHE_DIR", "opencl"},
#if defined(_WIN32)
    {"LOCALAPPDATA", "thimble/opencl"},
#elif defined(__APPLE__)
    {"HOME", "Library/Caches/thimble/opencl"},
#elif !defined(__ANDROID__)
    {"XDG_CACHE_HOME", "thimble/opencl"},
    {"HOME", ".cache/thimble/opencl"},
#endif
};

bool is_absolute(std::string_view path) { return path.starts_with('/') || (path.size() > 1 && path[1] == ':'); }

ByteSpan terminated(const Text& text) { return std::as_bytes(std::span(text.c_str(), text.size() + 1)); }

}  // namespace

void DiskCache::open(const char* folder, const Logger& log) {
  log_ = &log;
  if (folder != nullptr) return folder_.append(folder);
  for (const Home& home : kHomes) {
    const char* value = os::environment(home.variable);
    if (value != nullptr && is_absolute(value)) return folder_.format("{}/{}", {value, home.below});
  }
  log.write(THIMBLE_LOG_WARNING, "opencl: set cache_dir, or else kernels are compiled at every start", {});
}

void DiskCache::name_file(const char* kind, const Text& key, Text& path) const {
  path.format("{}/{}-{}.bin", {folder_, kind, hash(terminated(key)) >> 1});
}

ByteSpan DiskCache::read(const char* kind, const Text& key, Buffer& storage) const {
  Text path;
  name_file(kind, key, path);
  ByteSpan mapped;
  if (!is_on() || !os::map_file(path.c_str(), mapped).ok()) return {};
  // What is checked and used is a copy, which nobody else can change.
  const size_t size = storage.reserve(mapped.size()).ok() ? mapped.size() : 0;
  copy_bytes(storage.data(), mapped.data(), size);
  os::unmap_file(mapped);

  const ByteSpan wanted = terminated(key);
  if (size >= sizeof(Checksum) + wanted.size()) {
    const ByteSpan rest(storage.data() + sizeof(Checksum), size - sizeof(Checksum));
    Checksum checksum = 0;
    copy_bytes(&checksum, storage.data(), sizeof(checksum));
    if (checksum == hash(rest) && std::equal(wanted.begin(), wanted.end(), rest.begin())) {
      return rest.subspan(wanted.size());
    }
  }
  log_->write(THIMBLE_LOG_WARNING, "opencl: {} is damaged, so it is not used", {path});
  return {};
}

void DiskCache::write(const char* kind, const Text& key, ByteSpan bytes) {
  if (!is_on()) return;
  const Status status = write_file(kind, key, bytes);
  if (status.ok() || std::exchange(has_failed_, true)) return;
  log_->write(THIMBLE_LOG_WARNING, "opencl: nothing new is cached in {}: {}", {folder_, status.message()});
}

Status DiskCache::write_file(const char* kind, const Text& key, ByteSpan bytes) const {
  Text path;
  name_file(kind, key, path);
  const Checksum checksum = hash(bytes, hash(terminated(key)));
  const ByteSpan pieces[] = {bytes_of(checksum), terminated(key), bytes};
  os::make_folders(folder_.c_str());
  return os::replace_file(path.c_str(), pieces);
}

}  // namespace thimble::opencl
