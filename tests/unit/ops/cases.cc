#include "ops/cases.h"

#include <numeric>

namespace thimble::test {
namespace {

void check_claim(const std::optional<Dims>& claimed, const Dims& actual) {
  if (!claimed) return;
  REQUIRE(claimed->size() == actual.size());
  for (size_t axis = 0; axis < actual.size(); ++axis) {
    INFO("axis ", axis);
    if ((*claimed)[axis] != kUnknownDim) CHECK((*claimed)[axis] == actual[axis]);
  }
}

// Bit i of `open_axes` leaves axis i of the inputs unknown.
void check_claims(const Inputs& inputs, const Recipe& recipe, const std::vector<Data>& expected, size_t first_constant,
                  unsigned open_axes) {
  Module module;
  Builder builder(module);
  Values values;
  for (const Data& input : inputs) {
    Dims dims = input.dims;
    for (size_t axis = 0; axis < dims.size(); ++axis) {
      if (((open_axes >> axis) & 1) != 0) dims[axis] = kUnknownDim;
    }
    values.push_back(values.size() < first_constant ? builder.input(input.encoding, dims) : input.as_constant(builder));
  }
  const Values outputs = recipe(builder, values);
  for (size_t index = 0; index < outputs.size(); ++index) {
    check_claim(builder.info(outputs[index]).dims, expected.at(index).dims);
  }
}

Recipe recipe_of(const Call& call, const std::vector<Encoding>& outputs) {
  return [=](Builder& builder, const Values& inputs) { return builder.emit_many(call.op, call.attrs, inputs, outputs); };
}

Recipe recipe_of(const Lowering& lowering) {
  return [=](Builder& builder, const Values& inputs) { return Values{lowering(builder, inputs)}; };
}

void check_error(const Inputs& inputs, const Recipe& recipe, const char* words, const Place& place) {
  INFO(place.text);
  for (const Setup& setup : {all_setups().front(), all_setups().back()}) {
    const std::string message = error_of([&] { Runner(make_module(inputs, recipe), setup).run(inputs); });
    INFO("\"", message, "\" should contain \"", std::string(words), "\"");
    CHECK(message.find(words) != std::string::npos);
  }
}

}  // namespace

Data counting(const Dims& dims, const Encoding& encoding) {
  Numbers values(Shape(dims).elements());
  std::iota(values.begin(), values.end(), 0);
  return {encoding, dims, values};
}

Data filled(const Dims& dims, double value, const Encoding& encoding) {
  return {encoding, dims, Numbers(Shape(dims).elements(), value)};
}

void check_recipe(const Inputs& inputs, const Recipe& recipe, const std::vector<Data>& expected, double tolerance, const Place& place) {
  INFO(place.text);
  check_outputs(inputs, recipe, expected, tolerance);
  for (const size_t first_constant : {size_t{0}, size_t{1}, inputs.size()}) {
    INFO("inputs are constant from ", first_constant);
    const auto with_more_known = [&](Builder& builder, Values values) {
      for (size_t index = 0; index < values.size(); ++index) {
        if (index >= first_constant) values[index] = inputs[index].as_constant(builder);
        if (first_constant == inputs.size()) builder.assume_dims(values[index], inputs[index].dims);
      }
      return recipe(builder, values);
    };
    check_outputs(inputs, with_more_known, expected, tolerance);
    for (const unsigned open_axes : {0b1U, 0b10U, 0b110U, ~1U, ~0U}) {
      check_claims(inputs, recipe, expected, first_constant, open_axes);
    }
  }
}

void check_lowering(const Inputs& inputs, const Lowering& lowering, const Data& expected, double tolerance, const Place& place) {
  check_recipe(inputs, recipe_of(lowering), {expected}, tolerance, place);
}

void check_refused(const Inputs& inputs, const Lowering& lowering, const char* words, const Place& place) {
  check_error(inputs, recipe_of(lowering), words, place);
}

void check_op(const Call& call, const Inputs& inputs, const std::vector<Data>& expected, double tolerance, const Place& place) {
  std::vector<Encoding> encodings;
  encodings.reserve(expected.size());
  for (const Data& output : expected) encodings.push_back(output.encoding);
  check_recipe(inputs, recipe_of(call, encodings), expected, tolerance, place);
}

void check_op_refused(const Call& call, const Inputs& inputs, const char* words, std::vector<Encoding> outputs, const Place& place) {
  if (outputs.empty()) outputs.push_back(inputs[0].encoding);
  check_error(inputs, recipe_of(call, outputs), words, place);
}

}  // namespace thimble::test
