// A verified view of a .thimble file.
#pragma once

#include "ops/op.h"

namespace thimble {

using Words = std::span<const uint32_t>;

// What backends have worked out from one constant.
struct Derived;

struct TensorDecl {
  DType type = DType::kFloat32;
  Layout layout = Layout::kPlain;
  Quantization quantization;
  const void* data = nullptr;  // set for constants only
  Words dims;
  Derived* derived = nullptr;  // the Model's, under its lock

  // Gives a tensor all of the above.
  void describe(Tensor& tensor) const;
};

struct NodeDecl {
  Op op = Op::kCount;
  const char* name = "";
  Words attrs;
  Words inputs;
  Words outputs;
};

// Each tensor is a constant, an input, or the output of one node that comes before its readers.
struct Subgraph {
  std::span<TensorDecl> tensors;
  std::span<NodeDecl> nodes;
  Words inputs;
  Words outputs;
  uint32_t nesting = 0;
};

// An input or output of the model.
struct Port {
  std::span<const char*> names;  // its own, then any aliases
  uint32_t tensor = 0;           // in subgraph 0
  bool has_rank = false;
  bool is_resizable = false;
  Shape dims;        // as the source declares them, -1 where open
  Shape usual_dims;  // a guess at those in use

  const char* name() const { return names[0]; }
};

struct Program {
  std::span<TensorDecl> variables;  // their first values
  std::span<Subgraph> subgraphs;
  std::span<Port> inputs;
  std::span<Port> outputs;
};

// Whether the bytes start like a .thimble file.
bool looks_like_program(std::span<const std::byte> bytes);

// Checks all but the operators' types, attributes and shapes, which are for their shape rules. The result points into
// `memory` and `bytes`, which must be aligned to format::kDataUnit.
Status read_program(std::span<const std::byte> bytes, Pool& memory, Program& program);

// The subgraphs that a node runs.
Words called_subgraphs(Op op, Words attrs);

}  // namespace thimble
