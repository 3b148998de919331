// A model's inputs and outputs, which are always tensors.
//
// A sequence is two: NAME, the elements of all its items end to end, and NAME/shapes, an int64 row for each item,
// which ends in -1s if its rank is less than another's. An optional value has NAME/present as well, a bool scalar.
#pragma once

#include "import/onnx/operand.h"
#include "import/onnx/source.h"

namespace thimble::onnx {

struct Port {
  std::string name;
  Value value;
  std::optional<Dims> dims;
};
using Ports = std::vector<Port>;

// The name of the value that a port would be part of; the same name if it has no suffix.
Name without_suffix(Name port);

// Adds an input's ports, which are not yet among the graph's own.
Operand read_ports(Builder& b, Name name, const Type& type, Ports& ports);
// Adds an output's.
void write_ports(Builder& b, Name name, Operand operand, Ports& ports);

}  // namespace thimble::onnx
