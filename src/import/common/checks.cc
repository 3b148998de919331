#include "import/common/checks.h"

#include "import/common/text.h"

namespace thimble::lower {

void require(Builder& b, Value condition, std::string_view message) {
  const std::optional<Dims> known = b.known_ints(condition);
  if (known && std::count(known->begin(), known->end(), 0) == 0) return;
  b.emit_many(Op::kRequire, {}, {condition, text_constant(b, message)}, {});
}

}  // namespace thimble::lower
