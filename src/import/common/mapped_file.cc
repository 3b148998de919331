#include "import/common/mapped_file.h"

#include "base/os.h"
#include "graph/quota.h"

namespace thimble {

MappedFile::MappedFile(const std::string& path, const std::string& shown) {
  std::span<const std::byte> mapped;
  check(os::map_file(path.c_str(), mapped).within("{}", shown));
  Quota::add_source(path, mapped.size());
  bytes = {reinterpret_cast<const char*>(mapped.data()), mapped.size()};
  owner = std::shared_ptr<const void>(mapped.data(), [mapped](const void* /*start*/) { os::unmap_file(mapped); });
}

}  // namespace thimble
