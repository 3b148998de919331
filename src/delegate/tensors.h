// Reading, resizing and filling an interpreter's tensors. Faults are thrown as Error.
#pragma once

#include <memory>
#include <vector>

#include "base/shape.h"
#include "delegate/tflite_abi.h"
#include "thimble/thimble.h"

namespace thimble::delegate {

struct FreeList {
  void operator()(abi::Ints* list) const;
};
using OwnedInts = std::unique_ptr<abi::Ints, FreeList>;

// As TFLite would allocate it.
OwnedInts make_list(std::span<const int32_t> numbers);

Shape shape_of(const abi::Tensor& tensor);

// Views of a string tensor's elements.
void read_strings(const abi::Tensor& tensor, std::vector<thimble_string>& strings);

// Takes a tensor out of the arena, so that it can be resized while the interpreter runs.
void make_dynamic(abi::Tensor& tensor);

// Does nothing if it has those dimensions, and a buffer if it should have one by now.
void resize(abi::Context& context, abi::Tensor& tensor, std::span<const int64_t> dims);

// Copies a result to a dynamic tensor, which takes its shape.
void deliver(abi::Context& context, abi::Tensor& tensor, const thimble_tensor& result);

}  // namespace thimble::delegate
