// NumPy's .npy files.
#pragma once

#include <string>
#include <string_view>

#include "ops/tensor.h"

namespace thimble::cli {

bool is_npy(std::string_view bytes);

// In any order and byte order. Strings lose their trailing NULs, dtype U becomes UTF-8 and complex128 becomes
// complex64.
Tensor read_npy(std::string_view bytes);

// NumPy has no bfloat16, so that is written as float32.
std::string write_npy(const Tensor& tensor);

}  // namespace thimble::cli
