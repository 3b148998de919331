#include "support/runner.h"

#include <doctest/doctest.h>

#include "graph/writer.h"
#include "optimize/optimize.h"

namespace thimble::test {
namespace {

Tensor unquantized(const Data& data) {
  Tensor tensor;
  tensor.type = data.encoding.type;
  tensor.shape = Shape(data.dims);
  tensor.data = const_cast<std::byte*>(data.elements.bytes.data());
  return tensor;
}

void name_ports(std::vector<PortSpec>& ports, size_t count, const std::string& prefix) {
  while (ports.size() < count) ports.push_back({{prefix + std::to_string(ports.size())}});
}

void check_same(const Data& got, const Data& want, double tolerance) {
  REQUIRE(got.encoding.type == want.encoding.type);
  REQUIRE(got.dims == want.dims);
  if (want.encoding.type == DType::kString) {
    CHECK(got.strings() == want.strings());
    return;
  }
  const std::vector<double> actual = got.values();
  const std::vector<double> wanted = want.values();
  for (size_t index = 0; index < wanted.size(); ++index) {
    if (actual[index] == wanted[index] || (std::isnan(actual[index]) && std::isnan(wanted[index]))) continue;
    INFO("element ", index, " is ", actual[index], " instead of ", wanted[index]);
    REQUIRE(std::abs(actual[index] - wanted[index]) <= tolerance);
  }
}

// A complex number is two values.
Tensor as_reals(const Data& data) {
  Tensor tensor = unquantized(data);
  if (tensor.type == DType::kComplex64) {
    tensor.type = DType::kFloat32;
    tensor.shape = {2 * tensor.elements()};
  }
  return tensor;
}

}  // namespace

Data::Data(Encoding of, Dims shape, const std::vector<double>& values)
    : encoding(std::move(of)),
      dims(std::move(shape)),
      elements(Constant::own(std::vector<std::byte>(Shape(dims).elements() * element_size(encoding.type)))) {
  const Tensor tensor = as_reals(*this);
  expect(std::ssize(values) == tensor.elements(), "{} values do not fit {}", values.size(), tensor.shape);
  for (int64_t index = 0; index < tensor.elements(); ++index) store_real(tensor, index, values[index]);
}

Data::Data(Dims shape, const std::vector<std::string>& strings)
    : encoding(DType::kString), dims(std::move(shape)), elements(Constant::own(strings)) {}

Data::Data(Encoding of, const thimble_tensor& tensor)
    : encoding(std::move(of)), dims(tensor.dims, tensor.dims + tensor.rank) {
  const auto* first = static_cast<const std::byte*>(tensor.data);
  elements = Constant::own(std::vector(first, first + tensor.bytes));
  if (encoding.type == DType::kString) elements = Constant::own(strings());
}

std::vector<double> Data::values() const {
  const Tensor tensor = as_reals(*this);
  std::vector<double> all(tensor.elements());
  for (int64_t index = 0; index < tensor.elements(); ++index) all[index] = load_real(tensor, index);
  return all;
}

std::vector<std::string> Data::strings() const {
  std::vector<std::string> all;
  for (const String& string : elements.as<String>()) all.emplace_back(string.data, string.size);
  return all;
}

thimble_tensor Data::view() const {
  return {static_cast<thimble_type>(encoding.type), static_cast<int32_t>(dims.size()), dims.data(),
          elements.bytes.data(), elements.bytes.size()};
}

std::string Setup::name() const {
  return std::string(backend) + " " + (isa != nullptr ? isa : "") + " x" + std::to_string(threads);
}

std::vector<Setup> all_setups() {
  std::vector<Setup> setups = {{.backend = "reference", .optimize = false}};
  for (int level = 0; level <= static_cast<int>(best_isa()); ++level) {
    if (has_isa(static_cast<Isa>(level))) setups.push_back({.isa = isa_name(static_cast<Isa>(level))});
  }
  return setups;
}

Runner::Runner(Module module, const Setup& setup) {
  name_ports(module.inputs, module.graphs[0].inputs.size(), "in");
  name_ports(module.outputs, module.graphs[0].outputs.size(), "out");
  if (setup.optimize) optimize(module);
  program_ = write_program(module);
  open({program_.data(), program_.capacity()}, setup, {});
}

Runner::Runner(std::span<const std::byte> file, const Setup& setup, const thimble_model_options& options) {
  open(file, setup, options);
}

void Runner::open(std::span<const std::byte> file, const Setup& setup, const thimble_model_options& options) {
  check(Model::open(file, options, model_));
  check(Session::create(
      *model_,
      {0, setup.backend, setup.threads, setup.isa, setup.backend_path, setup.cache_dir, setup.fp16 ? 1 : 0, 0, 0},
      session_));
}

std::vector<Data> Runner::run(const std::vector<Data>& inputs) {
  for (size_t index = 0; index < inputs.size(); ++index) check(session_->set_input(index, inputs[index].view()));
  check(session_->run());
  std::vector<Data> outputs;
  for (size_t index = 0; index < model_->outputs().size(); ++index) {
    thimble_tensor output = {};
    check(session_->output(index, output));
    outputs.emplace_back(static_cast<DType>(output.type), output);
  }
  return outputs;
}

Module make_module(const std::vector<Data>& inputs, const Recipe& recipe) {
  Module module;
  Builder builder(module);
  for (const Data& input : inputs) builder.input(input.encoding, Dims(input.dims.size(), kUnknownDim));
  builder.graph().outputs = recipe(builder, Values(builder.graph().inputs));
  return module;
}

void check_outputs(const std::vector<Data>& inputs, const Recipe& recipe, const std::vector<Data>& expected,
                   double tolerance) {
  const Module module = make_module(inputs, recipe);
  for (const Setup& setup : all_setups()) {
    INFO(setup.name());
    const std::vector<Data> outputs = Runner(module, setup).run(inputs);
    REQUIRE(outputs.size() == expected.size());
    for (size_t index = 0; index < outputs.size(); ++index) {
      INFO("output ", index);
      check_same(outputs[index], expected[index], tolerance);
    }
  }
}

std::string error_of(const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    return error.what();
  }
  return "";
}

}  // namespace thimble::test
