// PyTorch's element types, and its rules for mixing them.
#pragma once

#include "graph/graph.h"

namespace thimble::torch {

// From a c10::ScalarType. A quantized one gives the type of its integers.
DType element_type(int64_t scalar_type);
// The c10::ScalarType, which for a quantized encoding is qint8, quint8 or qint32.
int64_t scalar_type(const Encoding& encoding);

// torch.promote_types.
DType promote_types(DType first, DType second);

// torch.result_type. An operand of lower standing counts only if it is of a higher category: bool, integer, float or
// complex.
class Promotion {
 public:
  enum class Standing { kNumber, kRankZero, kTensor };
  void add(DType type, Standing standing);
  DType result() const;

 private:
  std::optional<DType> types_[3];
};

}  // namespace thimble::torch
