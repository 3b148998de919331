// NumPy arrays as tensors, and tensors as arrays. NumPy's own C API knows bfloat16 and objects, which DLPack does not.
#pragma once

#include <nanobind/nanobind.h>
#include <thimble/thimble.h>

#include <vector>

#include "blocks.h"

namespace thimble::python {

namespace nb = nanobind;

void import_numpy();

// Whether this is an array of numbers that the runtime can read where they lie.
bool is_lendable(nb::handle value, nb::handle dtype);

// What a tensor points to, besides its array's own elements.
struct TensorParts {
  std::vector<int64_t> dims;
  std::vector<thimble_string> strings;
};

// The array is lendable, or for strings a dense array of bytes objects.
thimble_tensor view_array(nb::handle array, thimble_type type, TensorParts& parts);

// An array of the tensor's shape over the block, which it keeps alive.
nb::object wrap_block(std::shared_ptr<Block> block, const thimble_tensor& tensor, nb::handle dtype);
// An array of bytes objects.
nb::object copy_strings(const thimble_tensor& tensor);

}  // namespace thimble::python
