// Mappings of the operators on variables and hash tables.
#pragma once

#include "import/tflite/lowering.h"

namespace thimble::tflite {

// Whether an input is a resource that is known now.
bool is_handle(const Lowering& node, size_t input);

Values var_handle(Lowering& node);
Values read_variable(Lowering& node);
Values assign_variable(Lowering& node);
Values hashtable(Lowering& node);
Values hashtable_import(Lowering& node);
Values hashtable_find(Lowering& node);
Values hashtable_size(Lowering& node);

}  // namespace thimble::tflite
