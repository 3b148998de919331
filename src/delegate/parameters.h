// The structs that TFLite parses builtin operators' options into.
#pragma once

#include "import/tflite/table_draft.h"

namespace thimble::delegate {

// The options as a file has them. `parameters` may be null.
tflite::TableDraft options_of(std::string_view operator_name, const void* parameters);

}  // namespace thimble::delegate
