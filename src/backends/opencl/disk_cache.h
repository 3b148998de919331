// Bytes kept between processes, each in a file of its own. A file holds a checksum and its whole key, so one that is
// damaged or stale is only a miss.
#pragma once

#include "backends/opencl/hash.h"
#include "base/memory.h"

namespace thimble::opencl {

class DiskCache {
 public:
  // `folder` is null for the user's own, or empty for no cache.
  void open(const char* folder, const Logger& log);
  bool is_on() const { return folder_.size() != 0; }

  // Empty on a miss. The result lies in `storage`.
  ByteSpan read(const char* kind, const Text& key, Buffer& storage) const;
  // A failure is logged, once.
  void write(const char* kind, const Text& key, ByteSpan bytes);

 private:
  void name_file(const char* kind, const Text& key, Text& path) const;
  Status write_file(const char* kind, const Text& key, ByteSpan bytes) const;

  Text folder_;
  const Logger* log_ = nullptr;
  bool has_failed_ = false;
};

}  // namespace thimble::opencl
