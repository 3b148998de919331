// The options of custom operators, which are FlexBuffers.
#pragma once

// Otherwise reading a number needs more than the headers of FlatBuffers, in case it was stored as text.
#define FLATBUFFERS_LOCALE_INDEPENDENT 0
#include <flatbuffers/flexbuffers.h>

#include "import/tflite/lowering.h"

namespace thimble::tflite {

// A key that a map lacks reads as null, and so as 0.
inline flexbuffers::Reference custom_options(const Lowering& node) {
  const auto* bytes = reinterpret_cast<const uint8_t*>(node.op.custom_options.data());
  const size_t size = node.op.custom_options.size();
  expect(size < FLATBUFFERS_MAX_BUFFER_SIZE && flexbuffers::VerifyBuffer(bytes, size), "its options are damaged");
  return flexbuffers::GetRoot(bytes, size);
}

}  // namespace thimble::tflite
