// Writes protocol buffers.
#pragma once

#include <protozero/pbf_writer.hpp>
#include <string>

namespace thimble::test {

// Serialized messages, each made of others.
inline std::string text_field(uint32_t field, const std::string& text) {
  std::string bytes;
  protozero::pbf_writer(bytes).add_string(field, text);
  return bytes;
}

inline std::string int_field(uint32_t field, int64_t value) {
  std::string bytes;
  protozero::pbf_writer(bytes).add_int64(field, value);
  return bytes;
}

}  // namespace thimble::test
