// The options of custom operators, which are FlexBuffers.
#pragma once

// Otherwise reading a number needs more than the headers of FlatBuffers, in case it was stored as text.
#define FLATBUFFERS_LOCALE_INDEPENDENT 0
#include <flatbuffers/flexbuffers.h>

#include "import/tflite/lowering.h"

namespace thimble::tflite {

inline const uint8_t* option_bytes(const Lowering& node) {
  return reinterpret_cast<const uint8_t*>(node.op.custom_options.data());
}

inline bool has_flexbuffer_options(const Lowering& node) {
  const size_t size = node.op.custom_options.size();
  return size < FLATBUFFERS_MAX_BUFFER_SIZE && flexbuffers::VerifyBuffer(option_bytes(node), size);
}

// A key that a map lacks reads as null, and so as 0.
inline flexbuffers::Reference custom_options(const Lowering& node) {
  expect(has_flexbuffer_options(node), "its options are damaged");
  return flexbuffers::GetRoot(option_bytes(node), node.op.custom_options.size());
}

}  // namespace thimble::tflite
