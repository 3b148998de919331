// A file beside a model, read where it lies.
#pragma once

#include <memory>
#include <string>
#include <string_view>

namespace thimble {

struct MappedFile {
  // Errors name it as `shown`.
  MappedFile(const std::string& path, const std::string& shown);

  std::string_view bytes;
  std::shared_ptr<const void> owner;
};

}  // namespace thimble
