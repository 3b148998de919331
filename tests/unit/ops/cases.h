// Short ways to write a case for an operator or a lowering.
#pragma once

#include <doctest/doctest.h>

#include <source_location>

#include "support/runner.h"

namespace thimble::test {

using Numbers = std::vector<double>;
using Inputs = std::vector<Data>;
using Lowering = std::function<Value(Builder& builder, const Values& inputs)>;

inline constexpr double kNan = NAN;
inline constexpr double kInf = INFINITY;

inline Data f32(Dims dims, const Numbers& values) { return {DType::kFloat32, std::move(dims), values}; }
inline Data i32(Dims dims, const Numbers& values) { return {DType::kInt32, std::move(dims), values}; }
inline Data bools(Dims dims, const Numbers& values) { return {DType::kBool, std::move(dims), values}; }
// The values are pairs.
inline Data complexes(Dims dims, const Numbers& values) { return {DType::kComplex64, std::move(dims), values}; }
inline Data texts(Dims dims, const std::vector<std::string>& values) { return {std::move(dims), values}; }
// Vectors.
inline Data floats(const Numbers& values) { return f32({std::ssize(values)}, values); }
inline Data ints(const Numbers& values) { return i32({std::ssize(values)}, values); }
// 0, 1, 2 and so on.
Data counting(const Dims& dims, const Encoding& encoding = DType::kFloat32);
Data filled(const Dims& dims, double value, const Encoding& encoding = DType::kFloat32);

// Where a case is written, for the report of a failure.
struct Place {
  Place(std::source_location where = std::source_location::current())
      : text(std::string(where.file_name()) + ":" + std::to_string(where.line())) {}

  std::string text;
};

// A case is run with its inputs' shapes open, with them fixed, with all but the first input constant, and with all
// constant. However much the Builder is told, what it claims of the outputs' shapes must be true.
void check_recipe(const Inputs& inputs, const Recipe& recipe, const std::vector<Data>& expected, double tolerance = 0,
                  const Place& place = {});
void check_lowering(const Inputs& inputs, const Lowering& lowering, const Data& expected, double tolerance = 0,
                    const Place& place = {});
// The error from building or running, with open shapes, contains these words.
void check_refused(const Inputs& inputs, const Lowering& lowering, const char* words, const Place& place = {});

// One node, given all the inputs.
struct Call {
  Call(Op called) : op(called) {}
  template <class Attrs>
  Call(Op called, const Attrs& given) : op(called), attrs(encode_attrs(given)) {}

  Op op;
  AttrWords attrs;
};

// The outputs are encoded like those expected. Seeded changes to the node must be refused or run safely.
void check_op(const Call& call, const Inputs& inputs, const std::vector<Data>& expected, double tolerance = 0,
              const Place& place = {});
// By default there is one output, encoded like input 0.
void check_op_refused(const Call& call, const Inputs& inputs, const char* words, std::vector<Encoding> outputs = {},
                      const Place& place = {});

}  // namespace thimble::test
