// Thimble's operators, and what their shape rules and reference kernels are given.
#pragma once

#include <span>
#include <string_view>

#include "base/memory.h"
#include "ops/tensor.h"

namespace thimble {

// Programs store operators by name, so the order is free.
enum class Op : uint8_t {
#define THIMBLE_OP(Name, ...) k##Name,
#include "ops/ops.def"
#undef THIMBLE_OP
  kCount
};

enum OpFlags : uint8_t {
  kPlainOp = 0,
  // The output is input 0's bytes under another shape or type, so nothing runs.
  kView = 1,
  // Only the kernel knows the outputs' shapes, and calls Tensor::allocate for each.
  kDataDependent = 2,
  // Reads or changes state, or runs subgraphs: never folded, merged, reordered or dropped. Has kDataDependent too.
  kStateful = 4 | kDataDependent,
  // Reads its inputs' shapes but not their values.
  kShapeOnly = 8,
  // Input 1 may be in any Layout.
  kHasWeights = 16,
  // The output is bool, whatever the inputs are.
  kBoolResult = 32,
};

inline constexpr uint8_t kAny = 255;

struct OpTraits {
  const char* name;
  uint8_t required_inputs;  // any after these may be absent, unless there can be kAny number
  uint8_t max_inputs;
  uint8_t outputs;
  uint8_t shape_inputs;  // bit i is set if the shape rule reads the values of input i
  uint8_t flags;

  bool has(OpFlags flag) const { return (flags & flag) == flag; }
  bool reads_for_shape(size_t input) const { return input < 8 && ((shape_inputs >> input) & 1) != 0; }
};

const OpTraits& traits(Op op);
// Op::kCount if there is none.
Op find_op(std::string_view name);

// Attributes are a struct of 32-bit fields that only grows; fields that `words` lacks keep their defaults.
// They come from a file, so the shape rule checks them.
template <class Attrs>
Attrs decode_attrs(std::span<const uint32_t> words) {
  static_assert(std::is_trivially_copyable_v<Attrs> && alignof(Attrs) == 4);
  Attrs attrs;
  copy_bytes(&attrs, words.data(), std::min(sizeof(Attrs), words.size_bytes()));
  return attrs;
}

// The custom operators that the user has given a model.
struct CustomOperators {
  const thimble_operator* first = nullptr;
  size_t count = 0;
};
struct CustomCall;

// The numbers of inputs and outputs are known to fit the operator's traits.
struct Node {
  Op op = Op::kCount;
  const char* name = "";
  std::span<const uint32_t> attr_words;
  std::span<Tensor*> inputs;  // null where absent
  std::span<Tensor*> outputs;
  CustomCall* custom = nullptr;  // for a custom operator, in a Session

  const Tensor& input(size_t index) const { return *inputs[index]; }
  const Tensor* optional_input(size_t index) const { return index < inputs.size() ? inputs[index] : nullptr; }
  Tensor& output(size_t index = 0) const { return *outputs[index]; }
  template <class Attrs>
  Attrs attrs() const {
    return decode_attrs<Attrs>(attr_words);
  }
};

class Frame;

// What a reference kernel may draw on.
struct Workspace {
  // A kernel whose time can grow faster than its tensors calls this as it goes, so that it can be stopped.
  Status spend(uint64_t steps) const { return scratch.allowance()->spend(steps); }

  Pool& scratch;  // taken back when the kernel returns; always has an Allowance
  Pool& strings;  // for the bytes of new strings; lasts until the next run
  Frame* frame;   // for kStateful operators; null at compile time
};

// A shape rule checks types, attributes and shapes, so that no kernel can leave its tensors, and sets the outputs'
// shapes. Their types are already set, and the caller checks the shapes against the limits. Of the inputs' values it
// may read only those in `shape_inputs`. A kDataDependent operator's rule only checks, and may read any.
using ShapeRule = Status (*)(const Node& node);

// Runs after the shape rule has passed, unless the outputs are known to be empty. Checks indices that come from data.
using ReferenceKernel = Status (*)(const Node& node, Workspace& workspace);

#define THIMBLE_OP(Name, rule, kernel, ...) \
  Status infer_##rule(const Node& node);    \
  Status evaluate_##kernel(const Node& node, Workspace& workspace);
#include "ops/ops.def"
#undef THIMBLE_OP

}  // namespace thimble
