#include "ops/cases.h"

#include <numeric>
#include <random>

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
  return
      [=](Builder& builder, const Values& inputs) { return builder.emit_many(call.op, call.attrs, inputs, outputs); };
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

// Changes an attribute, a shape, a type or an element, often to something out of range.
void disturb(std::mt19937& generator, Call& call, Inputs& inputs) {
  static const Dims numbers = {0, 1, 2, 3, 5, -1, -2, -9, INT32_MAX, INT32_MIN, INT64_MAX, INT64_MIN};
  const auto pick = [&](auto& items) -> auto& { return items[generator() % items.size()]; };
  Data& input = pick(inputs);
  if (input.encoding.type == DType::kString) return;
  Numbers values = input.values();
  const auto choice = generator() % 6;
  if (choice < 2 && !call.attrs.empty()) {
    pick(call.attrs) = static_cast<uint32_t>(pick(numbers));
  } else if (choice < 3 && !values.empty()) {
    pick(values) = static_cast<double>(pick(numbers));
  } else if (choice == 3) {
    input.encoding = static_cast<DType>(generator() % static_cast<unsigned>(DType::kString));
  } else if (choice == 4 && !input.dims.empty()) {
    pick(input.dims) = static_cast<int64_t>(generator() % 4);
  } else {
    input.dims.resize(generator() % 5, 1);
  }
  values.resize(Shape(input.dims).elements() * (input.encoding.type == DType::kComplex64 ? 2 : 1), 1);
  input = Data(input.encoding, input.dims, values);
}

// Also false for a node that is not valid.
bool has_small_outputs(const Inputs& inputs, const Recipe& recipe) {
  Module module;
  Builder builder(module);
  Values outputs;
  const auto build = [&] {
    Values constants;
    for (const Data& input : inputs) constants.push_back(input.as_constant(builder));
    outputs = recipe(builder, constants);
  };
  return error_of(build).empty() &&
         std::all_of(outputs.begin(), outputs.end(), [&](Value output) { return builder.is_constant(output); });
}

// The neighbours of a good node are refused or run, and then what was claimed of their shapes holds.
void check_neighbours(const Call& call, const Inputs& inputs, const std::vector<Encoding>& encodings) {
  for (unsigned seed = 0; seed < 24; ++seed) {
    INFO("disturbed with seed ", seed);
    std::mt19937 generator(seed + static_cast<unsigned>(100 * inputs[0].elements.bytes.size()));
    Call other_call = call;
    Inputs other_inputs = inputs;
    for (unsigned change = 0; change <= seed % 2; ++change) disturb(generator, other_call, other_inputs);
    const Recipe recipe = recipe_of(other_call, encodings);
    if (!has_small_outputs(other_inputs, recipe)) continue;
    const std::vector<Data> outputs = Runner(make_module(other_inputs, recipe)).run(other_inputs);
    check_claims(other_inputs, recipe, outputs, 1, generator());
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

void check_recipe(const Inputs& inputs, const Recipe& recipe, const std::vector<Data>& expected, double tolerance,
                  const Place& place) {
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

void check_lowering(const Inputs& inputs, const Lowering& lowering, const Data& expected, double tolerance,
                    const Place& place) {
  check_recipe(inputs, recipe_of(lowering), {expected}, tolerance, place);
}

void check_refused(const Inputs& inputs, const Lowering& lowering, const char* words, const Place& place) {
  check_error(inputs, recipe_of(lowering), words, place);
}

void check_op(const Call& call, const Inputs& inputs, const std::vector<Data>& expected, double tolerance,
              const Place& place) {
  std::vector<Encoding> encodings;
  encodings.reserve(expected.size());
  for (const Data& output : expected) encodings.push_back(output.encoding);
  check_recipe(inputs, recipe_of(call, encodings), expected, tolerance, place);
  INFO(place.text);
  check_neighbours(call, inputs, encodings);
}

void check_op_refused(const Call& call, const Inputs& inputs, const char* words, std::vector<Encoding> outputs,
                      const Place& place) {
  if (outputs.empty()) outputs.push_back(inputs[0].encoding);
  check_error(inputs, recipe_of(call, outputs), words, place);
}

}  // namespace thimble::test
