#include "import/importer.h"

namespace thimble {

bool is_tflite(const ImportRequest& /*request*/) { return false; }

Imported import_tflite(const ImportRequest& /*request*/) { throw Error(unsupported("this format cannot be read yet")); }

}  // namespace thimble
