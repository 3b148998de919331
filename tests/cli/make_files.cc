// Writes the models and inputs of the end-to-end tests to the current folder.
#include <cstdio>
#include <protozero/pbf_writer.hpp>

#include "cli/convert.h"
#include "cli/formats/npy.h"
#include "cli/platform.h"
#include "graph/builder.h"
#include "import/importer.h"
#include "ops/conv.h"
#include "ops/detection.h"

namespace thimble::cli {
namespace {

using Named = std::vector<std::pair<std::string, Value>>;

void save_array(const std::string& path, DType type, const Shape& shape, const std::vector<double>& values) {
  const Tensor tensor = make_tensor(type, shape);
  for (size_t index = 0; index < values.size(); ++index) store_real(tensor, static_cast<int64_t>(index), values[index]);
  StagedFile(path, write_npy(tensor)).commit();
}

void save_model(const std::string& path, const Builder& builder, const Named& inputs, const Named& outputs) {
  Module& module = builder.module();
  for (const auto& [name, value] : inputs) module.inputs.push_back({{name}, builder.info(value).dims});
  for (const auto& [name, value] : outputs) {
    module.outputs.push_back({{name}, builder.info(value).dims});
    builder.graph().outputs.push_back(value);
  }
  const Buffer program = compile({"test", module});
  StagedFile(path, {reinterpret_cast<const char*>(program.data()), program.capacity()}).commit();
}

// Its names hold what flags, terminals and JSON treat specially.
void save_difference() {
  Module module;
  Builder builder(module);
  const Value left = builder.input(DType::kFloat32, Dims{kUnknownDim});
  const Value right = builder.input(DType::kFloat32, Dims{kUnknownDim});
  const Value spare = builder.input(DType::kInt32, Dims{});
  save_model("difference.thimble", builder, {{"a=b/c:0", left}, {"[x,y]", right}, {"spare", spare}},
             {{"difference", builder.subtract(left, right)}, {"\x1B[2J\"\xFF", builder.add(left, right)}});
}

// Scores of [x0, 2 x1, x0 + x1], quantized.
void save_dense() {
  Module module;
  Builder builder(module);
  const Value x = builder.input(DType::kFloat32, Dims{kUnknownDim, 2});
  const Value weights = builder.constant(DType::kFloat32, {3, 2}, Constant::own(std::vector<float>{1, 0, 0, 2, 1, 1}));
  builder.set_name("head/dense");
  const Value scores = builder.emit(Op::kFullyConnected, FullyConnectedAttrs{}, {x, weights});
  save_model("dense.thimble", builder, {{"x", x}}, {{"scores", builder.cast(scores, {DType::kInt8, 0.5F, -100})}});
}

void save_echo() {
  Module module;
  Builder builder(module);
  const Value text = builder.input(DType::kString, Dims{});
  save_model("echo.thimble", builder, {{"text", text}}, {{"echo", builder.reshape(text, Dims{1})}});
}

// One anchor, which is the whole picture; the input is its scores for the last two of three classes.
void save_detector() {
  Module module;
  Builder builder(module);
  const auto floats = [&](const Dims& dims, const std::vector<float>& values) {
    return builder.constant(DType::kFloat32, dims, Constant::own(values));
  };
  const Value x = builder.input(DType::kFloat32, Dims{1, 2});
  const Value scores = builder.concat({floats({1, 1, 1}, {0}), builder.reshape(x, Dims{1, 1, 2})}, 2);
  const Values found = builder.emit_many(Op::kDetectObjects, encode_attrs(DetectObjectsAttrs{3, 2}),
                                         {floats({1, 1, 4}, {0, 0, 0, 0}), scores, floats({1, 4}, {0.5, 0.5, 1, 1})},
                                         std::vector<Encoding>(4));
  save_model("detector.thimble", builder, {{"x", x}},
             {{"boxes", found[0]}, {"classes", found[1]}, {"scores", found[2]}, {"count", found[3]}});
}

// A TensorFlow GraphDef: x, Mystery, Neg.
void save_unsupported() {
  std::string bytes;
  protozero::pbf_writer graph(bytes);
  for (const auto& [name, op, input, type_key] :
       {std::array{"x", "Placeholder", "", "dtype"}, {"odd", "Mystery", "x", "T"}, {"y", "Neg", "odd", "T"}}) {
    protozero::pbf_writer node(graph, 1);
    node.add_string(1, name);
    node.add_string(2, op);
    if (*input != '\0') node.add_string(3, input);
    protozero::pbf_writer attribute(node, 5);
    attribute.add_string(1, type_key);
    protozero::pbf_writer(attribute, 2).add_enum(6, 1);  // the type is DT_FLOAT
  }
  StagedFile("unsupported.pb", bytes).commit();
}

}  // namespace
}  // namespace thimble::cli

int main() try {
  using namespace thimble;
  using namespace thimble::cli;
  save_difference();
  save_dense();
  save_echo();
  save_detector();
  save_unsupported();
  save_array("5,7.npy", DType::kFloat32, {2}, {5, 7});
  save_array("n=1,2.npy", DType::kFloat64, {2}, {1, 2});
  save_array("4,5.npy", DType::kFloat32, {2}, {4, 5});
  save_array("row.npy", DType::kFloat32, {1, 2}, {1, 3});
  save_array("bytes.npy", DType::kUInt8, {1, 2}, {1, 3});
  StagedFile("labels.txt", "ant\nbee\ncat\n").commit();
  return 0;
} catch (const std::exception& error) {
  std::puts(error.what());
  return 1;
}
