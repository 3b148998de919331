// A tensor with PyTorch's aliasing: a write to a view reaches its base, and every other view sees it.
#pragma once

#include <functional>

#include "import/torch/aten/scope.h"
#include "import/torch/aten/strides.h"

namespace thimble::torch {

// How a view comes of the tensor that it was taken from.
struct View {
  std::function<Value(Scope&, Value parent)> read;
  // The parent with the view's elements replaced. Without this they are scattered one by one.
  std::function<Value(Scope&, Value parent, Value elements)> write = {};
  Strides strides = {};
};

// Copies of a Tensor are the same tensor, as in Python.
class Tensor {
 public:
  // With a storage of its own.
  Tensor(Scope& scope, Value contents);
  Tensor view(View view) const;

  // The present elements.
  Value read(Scope& scope) const;
  // The elements have this tensor's encoding and shape.
  void write(Scope& scope, Value elements) const;
  // Turns this tensor and its copies into a view that was taken of it, as unsqueeze_ does.
  void become(Scope& scope, const Tensor& view) const;

  const std::shared_ptr<Storage>& storage() const;
  const Strides& strides() const;
  void set_strides(Strides strides) const;
  // The tensor that is no view, and that this is a view of; or this.
  Tensor base() const;
  bool is_view() const;
  // A trace holds a Python number as a tensor, which in type promotion still counts as a number.
  bool wraps_number() const;
  void mark_as_number() const;
  // Python's `is`.
  bool operator==(const Tensor& other) const = default;

 private:
  struct State;
  explicit Tensor(std::shared_ptr<State> state) : state_(std::move(state)) {}

  std::shared_ptr<State> state_;
};

// A tensor of a file. The offset and strides count elements. One that lies in order is used where it is.
Value strided_constant(Builder& b, const Encoding& encoding, const Constant& storage, int64_t offset, const Dims& sizes,
                       const Dims& strides);

}  // namespace thimble::torch
