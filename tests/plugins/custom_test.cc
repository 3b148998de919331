// Custom operators, from the compiler to the C++ header. tests/frameworks has each format's attributes.
#include "import/common/custom.h"

#include "folder.h"
#include "optimize/optimize.h"
#include "thimble/custom.hpp"

namespace thimble::test {
namespace {

using Numbers = std::vector<double>;
using Adorn = std::function<void(lower::CustomLowering&)>;

Data floats(const Numbers& values) { return {DType::kFloat32, {std::ssize(values)}, values}; }

// One node named "op". Its input has these dimensions, and it is optimized.
Module one_node(const OperatorTable& table, const std::optional<Dims>& dims, const Adorn& adorn = {},
                DType type = DType::kFloat32) {
  Module module;
  module.custom_operators = {table.first, table.count};
  Builder b(module);
  b.set_name("node");
  lower::CustomLowering custom(b, "op");
  custom.add_input(b.input(type, dims));
  if (adorn) adorn(custom);
  b.graph().outputs = custom.emit();
  optimize(module);
  return module;
}

Module with_table(Module module, const OperatorTable& table) {
  module.custom_operators = {table.first, table.count};
  return module;
}

const ValueInfo& result_of(const Module& module) { return module.graphs[0][module.graphs[0].outputs[0]]; }

std::string error_running(const Module& module, const Data& input = floats({1})) {
  return error_of([&] { Watched(module, {}).runner->run({input}); });
}

template <class T>
void add_one(const CustomNode& node) {
  node.parallel(static_cast<int32_t>(node.output().as<T>().size()),
                [&](int32_t index) { node.output().as<T>()[index] = node.input(0).as<const T>()[index] + 1; });
}

Operator plain() {
  return {.names = "other,op", .kernels = {{THIMBLE_INT32, add_one<int32_t>}, {THIMBLE_FLOAT32, add_one<float>}}};
}

Operator shaped(Operator::Function shape) {
  Operator op = plain();
  op.shape = std::move(shape);
  return op;
}

const Dims kOpen = {kUnknownDim};

}  // namespace

TEST_CASE("a kernel is chosen by type, and runs at any shape, on any backend and threads") {
  const OperatorTable table = make_table({plain()});
  for (const DType type : {DType::kFloat32, DType::kInt32}) {
    for (const char* backend : {"cpu", "reference"}) {
      Watched watched(one_node(table, kOpen, {}, type), {.backend = backend, .threads = 3});
      CHECK(watched.runner->run({Data(type, {3}, {1, 2, 3})})[0].values() == Numbers{2, 3, 4});
      CHECK(watched.runner->run({Data(type, {1}, Numbers{7})})[0].values() == Numbers{8});
      CHECK(watched.runner->run({Data(type, {0}, Numbers{})})[0].dims == Dims{0});
    }
  }
  CHECK(error_of([&] { Watched(one_node(table, kOpen, {}, DType::kInt8), {}); }) ==
        "Custom \"node\": custom operator op has no kernel for int8, only for int32, float32");
}

TEST_CASE("attributes reach a kernel through the .thimble file") {
  std::string seen;
  const auto kernel = [&](const CustomNode& node) {
    seen = std::string(node.text("word")) + std::to_string(node.integer("count", 0)) +
           node.list<thimble_string>("words")[1].data;
    CHECK(node.real("gain", 0) == 0.1);
    CHECK(node.real("count", 0) == -5);
    CHECK(node.integer("gain", 9) == 9);
    CHECK(node.integer("missing", 9) == 9);
    CHECK(node.list<int64_t>("sizes")[1] == int64_t{1} << 40);
    CHECK((node.input_count() == 3 && !node.has_input(1)));
    node.output().as<float>()[0] = node.input(2).as<const float>()[0];
  };
  const OperatorTable table = make_table({{.names = "op", .kernels = {{THIMBLE_FLOAT32, kernel}}}});
  const Module module = one_node(table, kOpen, [](lower::CustomLowering& custom) {
    custom.add_input(Value::kAbsent);
    custom.add_input(Value{0});
    custom.add_input(Value::kAbsent);
    custom.set<std::string>("word", "é");
    custom.set<int64_t>("count", -5);
    custom.set("gain", 0.1);
    custom.set_list("sizes", Dims{1, int64_t{1} << 40});
    custom.set_list("words", Strings{"a", "b"});
  });
  CHECK(Watched(module, {}).runner->run({floats({4})})[0].values() == Numbers{4});
  CHECK(seen == "é-5b");
}

TEST_CASE("the compiler learns exact shapes, or only types and ranks where the inputs' are open") {
  const OperatorTable table = make_table({shaped([](const CustomNode& node) {
    node.output().set_type(THIMBLE_INT64);
    if (node.input(0).shape().back() != 4) throw std::runtime_error("it takes boxes");
    node.output().set_shape({node.input(0).shape()[0] + 2, 1, 5});
  })});
  CHECK(result_of(one_node(table, Dims{3, 4})).dims == Dims{5, 1, 5});
  CHECK(result_of(one_node(table, Dims{kUnknownDim, kUnknownDim})).dims == Dims(3, kUnknownDim));
  CHECK(result_of(one_node(table, std::nullopt)).dims == std::nullopt);
  CHECK(result_of(one_node(table, Dims{kUnknownDim, 5})).encoding.type == DType::kInt64);
  CHECK(error_of([&] { one_node(table, Dims{3, 5}); }) == "it takes boxes");
  CHECK(error_running(one_node(table, kOpen)) == "Custom \"node\": op: it takes boxes");
}

TEST_CASE("a dynamic operator's shapes follow its data") {
  const auto count_of = [](const CustomNode& node) { return static_cast<int64_t>(node.input(0).as<const float>()[0]); };
  const OperatorTable table = make_table({{
      .names = "op",
      .shape =
          [&](const CustomNode& node) {
            node.output(0).set_shape({count_of(node)});
            node.output(1).set_shape({});
          },
      .kernels = {{THIMBLE_FLOAT32,
                   [](const CustomNode& node) {
                     std::ranges::fill(node.output(0).as<float>(), 1.0F);
                     node.output(1).as<float>()[0] = 2;
                   }}},
      .outputs = "ones,two",
      .is_dynamic = true,
  }});
  const Module module = one_node(table, Dims{1});
  CHECK(result_of(module).dims == kOpen);
  Watched watched(module, {});
  for (const size_t count : {2, 0, 5}) {
    const std::vector<Data> outputs = watched.runner->run({floats({static_cast<double>(count)})});
    CHECK((outputs[0].values() == Numbers(count, 1) && outputs[1].values() == Numbers{2}));
  }
  CHECK(has(error_running(module, floats({-1})), "a shape that is negative or too large"));
}

TEST_CASE("a model that was compiled for another definition is refused") {
  const OperatorTable table = make_table({plain()});
  const Module module = one_node(table, Dims{1});
  const auto error_with = [&](const Operator& op) { return error_running(with_table(module, make_table({op}))); };
  const auto error_of_shape = [&](const Operator::Function& shape) {
    const OperatorTable other = make_table({shaped(shape)});
    return error_running(with_table(module, other));
  };
  CHECK(has(error_running(with_table(module, {})), "custom operator op is not registered"));
  CHECK(has(error_with({.names = "op", .outputs = "a,b"}), "had other outputs"));
  CHECK(has(error_with({.names = "op", .is_dynamic = true}), "another is_dynamic"));
  CHECK(has(error_of_shape([](const CustomNode& node) { node.output().set_shape({2}); }),
            "makes output 0 [2], but the model was compiled for [1]"));
  CHECK(
      has(error_of_shape([](const CustomNode& node) { node.output().set_type(THIMBLE_INT8); }), "makes output 0 int8"));
  CHECK(has(error_of_shape([](const CustomNode& node) { node.output().raw().rank = 9; }), "negative or too large"));
  CHECK(has(error_of_shape([](const CustomNode& node) { node.output().set_type(static_cast<thimble_type>(15)); }),
            "does not exist"));
}

TEST_CASE("what a kernel throws is the run's error") {
  const OperatorTable table = make_table({{.names = "op", .kernels = {{THIMBLE_FLOAT32, add_one<float>}}}, plain()});
  const OperatorTable wrong = make_table(
      {{.names = "op", .kernels = {{THIMBLE_FLOAT32, [](const CustomNode& node) { node.input(0).as<int32_t>(); }}}}});
  CHECK(error_running(with_table(one_node(table, kOpen), wrong)) ==
        "Custom \"node\": op: the tensor is float32, not int32");
}

TEST_CASE("a table that is filled in wrongly is refused") {
  const auto error_with = [](const thimble_operator* table) {
    try {
      const api::Model model("examples/custom_operator/repeat.onnx", {.operators = {table, 1}});
      return std::string();
    } catch (const api::Error& error) {
      return std::string(error.what());
    }
  };
  const thimble_kernel kernel = {};
  thimble_operator op = {};
  CHECK(has(error_with(nullptr), "the table of custom operators is NULL"));
  CHECK(has(error_with(&op), "struct_size is not set"));
  op.struct_size = sizeof(op);
  CHECK(has(error_with(&op), "it has no name"));
  op.names = "Repeat";
  CHECK(has(error_with(&op), "com.example.Repeat (node \"thrice\")"));
  op.kernel_count = 1;
  CHECK(has(error_with(&op), "its kernels are NULL"));
  op.kernels = &kernel;
  CHECK(has(error_with(&op), "a kernel has no function"));
}

TEST_CASE("a node that is not as the compiler writes it is refused") {
  const OperatorTable table = make_table({plain()});
  for (const AttrWords& words : {AttrWords{}, {0}, {2}, {UINT32_MAX}}) {
    Module module = one_node(table, kOpen);
    module.graphs[0].nodes[0].attr_words = words;
    CHECK(has(error_running(module), "a custom operator is not valid"));
  }
}

}  // namespace thimble::test
