// Writes the models that the bindings are tested and timed on into the working folder.
#include <fstream>
#include <functional>

#include "graph/builder.h"
#include "import/importer.h"
#include "ops/control.h"
#include "support/messages.h"

namespace thimble {
namespace {

const Dims kVector = {kUnknownDim};

void write_file(const std::string& name, const void* data, size_t bytes) {
  std::ofstream(name, std::ios::binary).write(static_cast<const char*>(data), static_cast<std::streamsize>(bytes));
}

void save(const std::string& name, const Module& module) {
  const Buffer program = compile({"made", module});
  write_file(name + ".thimble", program.data(), program.capacity());
}

// From "x" to "y", which each have an alias that is not ASCII.
void make(const std::string& name, const Encoding& encoding, const Dims& dims,
          const std::function<Value(Builder&, Value)>& recipe) {
  Module module;
  Builder builder(module);
  builder.graph().outputs = {recipe(builder, builder.input(encoding, dims))};
  module.inputs = {{{"x", "入力"}, dims}};
  module.outputs = {{{"y", "出力"}}};
  save(name, module);
}

Value add_one(Builder& builder, Value x) { return builder.add(x, builder.scalar(1)); }

// Its work does not grow with its input.
Value head(Builder& builder, Value x) { return add_one(builder, builder.slice(x, 0, 0, 16)); }

Value dequantize(Builder& builder, Value x) { return builder.cast(x, DType::kFloat32); }

// The sum of every x so far.
Value counter(Builder& builder, Value x) {
  const VariableAttrs total = {builder.variable(builder.scalar(0))};
  const Value sum = builder.add(builder.emit(Op::kReadVariable, total, {}, Encoding()), x);
  builder.emit_many(Op::kWriteVariable, encode_attrs(total), {sum}, {});
  return sum;
}

Value nonzero(Builder& builder, Value x) { return builder.emit(Op::kNonZero, {}, {x}, DType::kInt64); }

// Squares x for as long as it is above zero, which for 1 is for ever.
Value endless(Builder& builder, Value x) {
  Builder condition = builder.subgraph();
  const Value tested = condition.input(DType::kFloat32, Dims{});
  condition.graph().outputs = {condition.compare(CompareFn::kLess, condition.scalar(0), tested)};
  Builder body = builder.subgraph();
  const Value old = body.input(DType::kFloat32, Dims{});
  body.graph().outputs = {body.multiply(old, old)};
  return builder.emit(Op::kWhile, WhileAttrs{condition.index(), body.index()}, {x});
}

// An input named after each type, in the C ABI's order, and for each an output that holds it twice over.
void make_types() {
  Module module;
  Builder builder(module);
  for (size_t index = 0; index < kDTypeCount; ++index) {
    const auto type = static_cast<DType>(index);
    const Value x = builder.input(type, kVector);
    builder.graph().outputs.push_back(builder.concat({x, x}, 0));
    module.inputs.push_back({{type_name(type)}, kVector});
    module.outputs.push_back({{std::string(type_name(type)) + "_twice"}});
  }
  save("types", module);
}

// y = x + [10, 20], with those weights in a file of their own.
void make_external() {
  using test::int_field, test::text_field;
  constexpr int kFloat = 1;
  constexpr int kExternal = 1;
  const std::string location = text_field(1, "location") + text_field(2, "external.weights");
  const std::string weights =
      int_field(1, 2) + int_field(2, kFloat) + text_field(8, "w") + text_field(13, location) + int_field(14, kExternal);
  const std::string node = text_field(1, "x") + text_field(1, "w") + text_field(2, "y") + text_field(4, "Add");
  const std::string input = text_field(1, "x") + text_field(2, text_field(1, int_field(1, kFloat)));
  const std::string graph =
      text_field(1, node) + text_field(5, weights) + text_field(11, input) + text_field(12, text_field(1, "y"));
  const std::string model = int_field(1, 8) + text_field(7, graph) + text_field(8, int_field(2, 17));
  write_file("external.onnx", model.data(), model.size());
  const float values[] = {10, 20};
  write_file("external.weights", values, sizeof(values));
}

}  // namespace
}  // namespace thimble

int main() {
  using namespace thimble;
  make("add_one", DType::kFloat32, kVector, add_one);
  make("head", DType::kFloat32, kVector, head);
  make("dequantize", {DType::kInt8, 0.5F, 3}, {kUnknownDim, 2}, dequantize);
  make("counter", DType::kFloat32, {}, counter);
  make("nonzero", DType::kFloat32, kVector, nonzero);
  make("endless", DType::kFloat32, {}, endless);
  make_types();
  make_external();
}
