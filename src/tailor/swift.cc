#include "tailor/swift.h"

#include "tailor/files.h"

namespace thimble::tailor {

void write_swift_package(const Tools& tools, const fs::path& output) {
  constexpr const char* kFramework = "Thimble.xcframework";
  if (!fs::exists(output / kFramework)) return;
  const fs::path package = output / "ThimbleKit";
  mirror_folder(tools.kit / "bindings/swift", package);
  // A copy, so that the package can be moved alone.
  mirror_folder(output / kFramework, package / kFramework);
}

}  // namespace thimble::tailor
