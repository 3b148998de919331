// Adds nodes to a Graph, working out shapes and folding constants as it goes. Faults are thrown as Error.
#pragma once

#include "graph/graph.h"
#include "graph/permutation.h"
#include "ops/elementwise.h"
#include "ops/reduce.h"

namespace thimble {

class Builder {
 public:
  explicit Builder(Module& module, uint32_t graph = 0) : module_(module), index_(graph), graph_(module.graphs[graph]) {}
  // For a new subgraph of the same Module.
  Builder subgraph() const;

  Module& module() const { return module_; }
  Graph& graph() const { return graph_; }
  uint32_t index() const { return index_; }
  // The name of the nodes added from now on: the source's, for errors and profiles.
  void set_name(std::string name) { name_ = std::move(name); }
  const std::string& name() const { return name_; }

  // What is known of a value.
  const ValueInfo& info(Value value) const { return graph_[value]; }
  const Encoding& encoding(Value value) const { return graph_[value].encoding; }
  DType type(Value value) const { return graph_[value].encoding.type; }
  bool is_constant(Value value) const { return graph_[value].constant.has_value(); }
  bool has_rank(Value value) const { return graph_[value].dims.has_value(); }
  // Throws if it is not known.
  int rank(Value value) const;
  // kUnknownDim if it is not known. A negative axis counts from the end.
  int64_t static_dim(Value value, int axis) const;
  // The elements of a constant, or nothing if it is not one.
  std::optional<Dims> known_ints(Value value) const;
  std::optional<std::vector<double>> known_reals(Value value) const;
  // Records what the source promises of a shape, where less is known.
  void assume_dims(Value value, const Dims& dims);

  Value input(const Encoding& encoding, std::optional<Dims> dims);
  // Checks the encoding, and that the data fits the dims. Data that is not aligned is copied.
  Value constant(const Encoding& encoding, Dims dims, Constant data);
  // A vector.
  Value ints(const Dims& values, DType type = DType::kInt32);
  // Rank 0, holding the nearest value that the encoding has.
  Value scalar(double value, const Encoding& encoding = DType::kFloat32);
  // A new variable with this constant as its first value.
  uint32_t variable(Value first);

  // Any operator.
  Values emit_many(Op op, AttrWords attrs, Values inputs, const std::vector<Encoding>& outputs);
  // One with a single output: by default bool for kBoolResult, and otherwise encoded like input 0.
  Value emit(Op op, AttrWords attrs, Values inputs, const std::optional<Encoding>& output = {});
  template <class Attrs>
  Value emit(Op op, const Attrs& attrs, Values inputs, const std::optional<Encoding>& output = {}) {
    return emit(op, encode_attrs(attrs), std::move(inputs), output);
  }

  // Shorthands; see the operators' headers.
  Value unary(UnaryFn function, Value x, float alpha = 0, float beta = 0);
  Value clamp(Value x, float low, float high) { return unary(UnaryFn::kClamp, x, low, high); }
  Value binary(BinaryFn function, Value a, Value b);
  Value add(Value a, Value b) { return binary(BinaryFn::kAdd, a, b); }
  Value subtract(Value a, Value b) { return binary(BinaryFn::kSubtract, a, b); }
  Value multiply(Value a, Value b) { return binary(BinaryFn::kMultiply, a, b); }
  Value divide(Value a, Value b) { return binary(BinaryFn::kDivide, a, b); }
  Value compare(CompareFn function, Value a, Value b);
  Value select(Value condition, Value a, Value b);
  // Adds nothing if x has that encoding already.
  Value cast(Value x, const Encoding& to);
  Value reduce(ReduceFn function, Value x, Value axes, bool keep_dims);
  Value shape(Value x, DType type = DType::kInt32);
  // One dimension, as an int32 vector of one element.
  Value dim(Value x, int axis);
  Value reshape(Value x, Value shape);
  Value reshape(Value x, const Dims& shape) { return reshape(x, ints(shape)); }
  Value squeeze(Value x, const Dims& axes);
  Value unsqueeze(Value x, const Dims& axes);
  Value transpose(Value x, const Dims& permutation);
  Value broadcast(Value x, Value shape);
  // x[begin:end] on one axis; kEnd is past any.
  static constexpr int64_t kEnd = INT32_MAX;
  Value slice(Value x, int axis, int64_t begin, int64_t end);
  Value concat(const Values& parts, int axis);
  Value gather(Value x, Value indices, int axis = 0);

 private:
  Module& module_;
  uint32_t index_;
  Graph& graph_;
  std::string name_;
};

}  // namespace thimble
