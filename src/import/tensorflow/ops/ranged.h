// TensorFlow's own quantization: integers that come with the real values of their type's two ends.
#pragma once

#include "import/tensorflow/ops/operands.h"

namespace thimble::tf {

// What TensorFlow calls MIN_FIRST: the low end is moved so that zero is a step.
//
// Some of its kernels count steps in float32 and some in float64. That decides where zero falls in a range such as
// [-2, 2], and so can move every result; `precision` follows it.
struct Range {
  // Inputs `first` and `first` + 1.
  static Range of(const Lowering& node, size_t first) { return {operand(node, first), operand(node, first + 1)}; }

  // The real size of one step, in float64.
  Expr step(DType type) const;
  // Not held to the type's range.
  Expr steps(Expr real, DType type, DType precision = DType::kFloat64) const;
  Expr quantize(Expr real, DType type, DType precision = DType::kFloat64) const {
    return steps(real, type, precision).to(type);
  }
  // In float64.
  Expr dequantize(Expr stored) const;
  // An operator's three outputs.
  Values with(Value stored) const { return {stored, low.to(DType::kFloat32), high.to(DType::kFloat32)}; }

  Expr low;
  Expr high;
};

inline double lowest(DType type) { return static_cast<double>(min_value(type)); }
inline double highest(DType type) { return static_cast<double>(max_value(type)); }
// An attribute that has to be an integer type.
DType stored_type(const Lowering& node, const char* name, std::optional<DType> fallback = {});

}  // namespace thimble::tf
