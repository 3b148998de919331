// What a mapping is given to lower one TensorFlow node, and the tables that list the mappings.
#pragma once

#include <string_view>

#include "graph/builder.h"
#include "import/common/refusal.h"

namespace thimble::tf {

struct NodeDef;
class Scope;

// A DataType as TensorFlow numbers them.
using TypeCode = int32_t;

// The quantized types are their plain integers. Throws Refusal for a type that Thimble lacks.
DType to_dtype(TypeCode code);

// A getter with no fallback throws Error if the attribute is missing. Files leave out those that have their default
// value, so give the fallback wherever the operator has one.
class Lowering {
 public:
  Lowering(Builder& builder, Scope& scope, const NodeDef& node, Values inputs)
      : b(builder), scope_(scope), node_(node), inputs_(std::move(inputs)) {}

  std::string_view op() const;
  const NodeDef& node() const { return node_; }
  Scope& scope() const { return scope_; }

  // Control inputs are not among these. A reference to a variable arrives as its present value.
  size_t input_count() const { return inputs_.size(); }
  Value input(size_t index) const;
  Value optional_input(size_t index) const { return index < inputs_.size() ? inputs_[index] : Value::kAbsent; }
  const Values& inputs() const { return inputs_; }
  Values inputs(size_t first, size_t count) const;

  bool has(std::string_view name) const;
  int64_t integer(std::string_view name, std::optional<int64_t> fallback = {}) const;
  float real(std::string_view name, std::optional<float> fallback = {}) const;
  bool flag(std::string_view name, bool fallback = false) const;
  std::string text(std::string_view name, std::optional<std::string_view> fallback = {}) const;
  DType type(std::string_view name, std::optional<DType> fallback = {}) const;
  // 0 if it is missing. For telling qint8 from int8.
  TypeCode type_code(std::string_view name) const;
  // Nothing if it is missing or the rank is unknown.
  std::optional<Dims> shape(std::string_view name) const;
  // A new constant.
  Value tensor(std::string_view name) const;
  // A list that is missing is empty; for integers, one that is missing or empty is the fallback.
  Dims integers(std::string_view name, const Dims& fallback = {}) const;
  std::vector<float> reals(std::string_view name) const;
  std::vector<std::string> texts(std::string_view name) const;
  std::vector<DType> types(std::string_view name) const;
  std::vector<std::optional<Dims>> shapes(std::string_view name) const;

  // Throws Refusal for "OP with WHAT".
  [[noreturn]] void refuse(std::string_view what) const;

  Builder& b;

 private:
  Scope& scope_;
  const NodeDef& node_;
  Values inputs_;
};

struct Mapping {
  const char* name;
  // Gives the node's outputs in order. One that is Value::kAbsent, or left off the end, is refused if it is needed.
  Values (*lower)(Lowering& node);
  // The output arguments' names, by which a function's body refers to them; needed only if there are several. One that
  // is a list is followed by "*" and the attribute that has its length or its types: "indices*N values*N shape".
  const char* outputs = "";
};
using Mappings = std::span<const Mapping>;

// One table for each file of ops/.
std::vector<Mappings> numeric_mappings();

}  // namespace thimble::tf
