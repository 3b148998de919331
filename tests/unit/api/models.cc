#include "api/models.h"

#include <filesystem>
#include <fstream>
#include <random>

#include "graph/writer.h"
#include "ops/control.h"
#include "support/runner.h"

namespace api_test {
namespace {

using namespace thimble;

File compile(const Encoding& encoding, const PortSpec& input, const std::vector<std::string>& outputs,
             const std::function<Values(Builder&, Value)>& recipe) {
  Module module;
  Builder builder(module);
  builder.graph().outputs = recipe(builder, builder.input(encoding, input.dims));
  module.inputs = {input};
  for (const std::string& name : outputs) module.outputs.push_back({{name}, input.dims});
  const Buffer program = write_program(module);
  return {program.data(), program.data() + program.capacity()};
}

}  // namespace

File arithmetic_model() {
  return compile({}, {{"x", "features"}, Dims{kUnknownDim, 2}}, {"twice", "next"}, [](Builder& builder, Value x) {
    return Values{builder.multiply(x, builder.scalar(2)), builder.add(x, builder.scalar(1))};
  });
}

File swap_model() {
  return compile({}, {{"x"}, Dims{4}}, {"swapped"},
                 [](Builder& builder, Value x) { return Values{builder.gather(x, builder.ints({2, 3, 0, 1}))}; });
}

File counter_model() {
  return compile({}, {{"x"}, Dims{1}}, {"total"}, [](Builder& builder, Value x) {
    const VariableAttrs total = {builder.variable(test::Data({}, {1}, {10}).as_constant(builder))};
    const Value sum = builder.add(builder.emit(Op::kReadVariable, total, {}, Encoding()), x);
    builder.emit_many(Op::kWriteVariable, encode_attrs(total), {sum}, {});
    return Values{sum};
  });
}

File dequantize_model() {
  return compile({DType::kInt8, 0.5F, 3}, {{"q"}, Dims{2}}, {"real"},
                 [](Builder& builder, Value q) { return Values{builder.cast(q, DType::kFloat32)}; });
}

File echo_model() {
  return compile(DType::kString, {{"text"}}, {"same"}, [](Builder&, Value text) { return Values{text}; });
}

File half_weights_model(int64_t outputs, int64_t depth) {
  return compile({}, {{"x"}, Dims{1, depth}}, {"sums"}, [&](Builder& builder, Value x) {
    const std::vector ones(static_cast<size_t>(outputs * depth), to_float16(1));
    const Value weights = builder.constant(DType::kFloat16, {outputs, depth}, Constant::own(ones));
    return Values{builder.emit(Op::kFullyConnected, {}, {x, builder.cast(weights, DType::kFloat32)})};
  });
}

TemporaryFile::TemporaryFile(const File& content) {
  const auto path = std::filesystem::temp_directory_path() / ("模型 é " + std::to_string(std::random_device()()));
  path_ = path.string();
  std::ofstream(path, std::ios::binary).write(reinterpret_cast<const char*>(content.data()), std::ssize(content));
}

TemporaryFile::~TemporaryFile() {
  std::error_code ignored;
  std::filesystem::remove(path_, ignored);
}

File read_file(const char* path) {
  File content(std::filesystem::file_size(path));
  std::ifstream(path, std::ios::binary).read(reinterpret_cast<char*>(content.data()), std::ssize(content));
  return content;
}

}  // namespace api_test
