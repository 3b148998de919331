// Writes small GraphDefs.
#pragma once

#include <protozero/pbf_writer.hpp>

#include "graph/graph.h"
#include "support/messages.h"

namespace thimble::test {

inline constexpr int kFloatCode = 1;
inline constexpr int kBoolCode = 10;

inline std::string attr(const std::string& name, const std::string& value) {
  return text_field(5, text_field(1, name) + text_field(2, value));
}

inline std::string function_attr(const std::string& name, const std::string& function) {
  return attr(name, text_field(10, text_field(1, function)));
}

// `field` is 1 in a graph and 3 in a function.
inline std::string node(const std::string& name, const std::string& op, const std::vector<std::string>& inputs = {},
                        const std::string& attrs = "", uint32_t field = 1) {
  std::string bytes = text_field(1, name) + text_field(2, op);
  for (const std::string& input : inputs) bytes += text_field(3, input);
  return text_field(field, bytes + attrs);
}

// Of any shape.
inline std::string placeholder(const std::string& name, int type = kFloatCode) {
  return node(name, "Placeholder", {}, attr("dtype", int_field(6, type)));
}

// One value stands for every element.
inline std::string constant(const std::string& name, float value, const Dims& dims = {}) {
  std::string shape;
  for (const int64_t dim : dims) shape += text_field(2, int_field(1, dim));
  std::string tensor = int_field(1, kFloatCode) + text_field(2, shape);
  protozero::pbf_writer(tensor).add_float(5, value);
  return node(name, "Const", {}, attr("dtype", int_field(6, kFloatCode)) + attr("value", text_field(8, tensor)));
}

// A library with one function, whose argument is "x".
inline std::string function(const std::string& name, const std::string& nodes, const std::string& result) {
  const std::string signature =
      text_field(1, name) + text_field(2, text_field(1, "x")) + text_field(3, text_field(1, "y"));
  return text_field(
      2, text_field(1, text_field(1, signature) + nodes + text_field(4, text_field(1, "y") + text_field(2, result))));
}

}  // namespace thimble::test
