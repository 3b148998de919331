// A tailored library opens only .thimble files.
#include "runtime/model.h"

namespace thimble {

Status compile_source(const char* /*path*/, std::span<const std::byte> /*bytes*/, Status mapped,
                      const thimble_model_options& /*options*/, Buffer& /*program*/) {
  if (!mapped.ok()) return mapped;
  return unsupported(
      "this is not a .thimble file, which is all that a tailored library opens. Use the one that `thimble tailor` "
      "wrote "
      "under models/, or make one with `thimble compile`");
}

}  // namespace thimble
