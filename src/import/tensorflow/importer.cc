#include "import/importer.h"

namespace thimble {

bool is_tensorflow(const ImportRequest& /*request*/) { return false; }

Imported import_tensorflow(const ImportRequest& /*request*/) {
  throw Error(unsupported("this format cannot be read yet"));
}

}  // namespace thimble
