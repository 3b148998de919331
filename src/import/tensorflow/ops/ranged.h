// TensorFlow's own quantization: integers that come with the real values of their type's two ends.
#pragma once

#include "import/tensorflow/ops/term.h"

namespace thimble::tf {

// What TensorFlow calls MIN_FIRST: the low end is moved so that zero is a step. It works in float64.
struct Range {
  // Inputs `first` and `first` + 1.
  static Range of(const Lowering& node, size_t first) { return {term(node, first), term(node, first + 1)}; }

  // The real size of one step.
  Term step(DType type) const;
  // In float64, and not held to the type's range.
  Term steps(Term real, DType type) const;
  Term quantize(Term real, DType type) const;
  Term dequantize(Term stored) const;
  // An operator's three outputs, for these integers or for these real values.
  Values with(Value stored) const { return {stored, low.to(DType::kFloat32), high.to(DType::kFloat32)}; }
  Values holding(Term real, DType type) const { return with(quantize(real, type)); }

  Term low;
  Term high;
};

inline double lowest(DType type) { return static_cast<double>(min_value(type)); }
inline double highest(DType type) { return static_cast<double>(max_value(type)); }
// An attribute that has to be an integer type.
DType stored_type(const Lowering& node, const char* name, std::optional<DType> fallback = {});

}  // namespace thimble::tf
