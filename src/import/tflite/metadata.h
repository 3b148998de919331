// What a .tflite file's optional metadata says about preparing its inputs.
#pragma once

#include <optional>

#include "import/tflite/table.h"

namespace thimble::tflite {

// An input takes (x - mean) / deviation. Each has one value, or one for each channel.
struct Normalization {
  std::vector<double> mean;
  std::vector<double> deviation;
};

// For the first graph's input with this tensor name. A file of another format records none. The file is aligned to
// 4 bytes.
std::optional<Normalization> recorded_normalization(Bytes file, std::string_view input);

}  // namespace thimble::tflite
