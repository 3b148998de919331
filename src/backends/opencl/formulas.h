// The OpenCL expression for each elementwise operator.
#pragma once

#include "backends/opencl/kernels/args.h"
#include "ops/op.h"

namespace thimble::opencl {

// Formulas share a program, which chooses by number, unless they are rare and large.
enum class Family : uint8_t {
  kActivation,  // a convolution can apply it
  kCommon,      // its program has the activations too
  kRare,
  kInteger,
};

struct FormulaRow {
  Op op;
  uint8_t function;
  Family family;
  const char* expression;  // of operands a, b and c, and attributes alpha and beta
};

// Null if there is none.
const FormulaRow* find_formula(const Node& node, bool on_integers);
// a * alpha + b * beta and a * b * alpha, for the 8-bit rules.
const FormulaRow& weighted_formula(bool is_product);

// Chooses the row, with a Unary node's attributes.
Formula formula_of(const FormulaRow& row, const Node& node);
inline constexpr Formula kNoFormula = {-1, 0, 0};

// Appends the definition of FORMULAS, with the cases of a family, or only `rare`.
void define_formulas(Family family, const FormulaRow* rare, Text& defines);

}  // namespace thimble::opencl
