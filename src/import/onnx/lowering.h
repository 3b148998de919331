// What a mapping is given to lower one ONNX node.
#pragma once

#include "import/common/refusal.h"
#include "import/common/shapes.h"
#include "import/onnx/operand.h"
#include "import/onnx/source.h"

namespace thimble::onnx {

class Scope;

// A getter with no fallback throws Error if its input or attribute is missing.
class Lowering {
 public:
  Lowering(Scope& scope, const NodeDef& node, const Operands& inputs);

  // The version of the default domain.
  int64_t opset() const;

  const Operands& operands() const { return inputs_; }
  const Operand& operand(size_t index) const;
  bool has_input(size_t index) const { return index < inputs_.size() && !inputs_[index].is_left_out(); }
  // The rest take only tensors.
  Expr input(size_t index) const { return {b, tensor_of(operand(index))}; }
  Value optional_input(size_t index) const { return has_input(index) ? Value(input(index)) : kAbsent; }
  // Absent if it is left out or known to be empty, which older opsets use to the same end.
  Value filled_input(size_t index) const;
  Values inputs() const;
  // For an operator that takes quantized weights: those, if the input is a dequantized constant.
  Value weights(size_t index) const;
  // The file's type for an input.
  DType element(size_t index) const { return *operand(index).element; }
  // What older opsets give as an attribute and newer ones as an input: a vector, or absent.
  Value integers_or_input(Name name, size_t index) const;

  size_t output_count() const { return node_.outputs.size(); }
  bool needs_output(size_t index) const;
  // Whether nothing reads an output but Casts to float32.
  bool is_only_cast_to_float(size_t index) const;

  bool has(Name name) const;
  int64_t integer(Name name, std::optional<int64_t> fallback = {}) const;
  // An axis or a count, which has to fit an operator's attribute.
  int32_t small(Name name, std::optional<int64_t> fallback = {}) const;
  bool flag(Name name, bool fallback = false) const { return integer(name, fallback ? 1 : 0) != 0; }
  float real(Name name, std::optional<float> fallback = {}) const;
  std::string text(Name name, std::optional<Name> fallback = {}) const;
  DType dtype(Name name, std::optional<DType> fallback = {}) const;
  Type type(Name name) const;
  // New constants.
  Value tensor(Name name) const;
  Value sparse_tensor(Name name) const;
  // A list that is missing is empty.
  Dims integers(Name name) const;
  std::vector<float> reals(Name name) const;
  std::vector<std::string> texts(Name name) const;
  // What goes with the word that an attribute holds. The first is the default, and any other word is refused.
  template <class Choice>
  Choice choice(Name name, std::initializer_list<std::pair<Name, Choice>> choices) const {
    const std::string word = text(name, choices.begin()->first);
    for (const auto& [key, chosen] : choices) {
      if (key == word) return chosen;
    }
    refuse(std::string(name) + " " + word);
  }

  const GraphDef& graph(Name name) const;
  // Whether any of its graphs uses a value of this one.
  bool reads_outer_values() const {
    return std::ssize(node_.reads) > std::ssize(node_.inputs) - std::ranges::count(node_.inputs, "");
  }
  // Its outputs. It is lowered into `inner` or, if that is null, in place.
  Operands call(const GraphDef& graph, Subgraph* inner, const Operands& arguments) const;

  // Reports "OP with WHAT" as not supported.
  [[noreturn]] static void refuse(std::string what) { throw Refusal{std::move(what)}; }

  Builder& b;

 private:
  // Checks that it holds its value in this field. Nothing if it is missing and may be.
  std::optional<Message> find(Name name, uint32_t field, bool may_be_missing) const;

  Scope& scope_;
  const NodeDef& node_;
  const Operands& inputs_;
};

struct Mapping {
  const char* name;  // as NodeDef::full_op gives it
  // Gives the node's outputs in order. One that is left out is refused if it is needed.
  Operands (*lower)(Lowering& node);
};
using Mappings = std::span<const Mapping>;

}  // namespace thimble::onnx
