// The TensorFlow importer's structure: control flow, state, ports and bad files.
#include "import/importer.h"

#include <doctest/doctest.h>

#include "support/runner.h"
#include "support/small_stack.h"
#include "tensorflow/graph_writer.h"

namespace thimble::test {
namespace {

using Names = std::vector<std::string>;

std::span<const std::byte> bytes_of(const std::string& graph) { return std::as_bytes(std::span(graph)); }
Data number(double value) { return {DType::kFloat32, {}, {value}}; }
Data truth(bool value) { return {DType::kBool, {}, {value ? 1.0 : 0.0}}; }
double first_output(Runner& runner, const std::vector<Data>& inputs) { return runner.run(inputs).at(0).values().at(0); }

Imported imported_from(const std::string& graph, const Names& inputs = {}, const Names& outputs = {}) {
  return import_model({"", bytes_of(graph), "", inputs, outputs});
}

std::string compile_error(const std::string& graph, const Names& outputs = {}) {
  return error_of([&] { compile(imported_from(graph, {}, outputs)); });
}

std::string double_or_add_one() {
  return placeholder("x") + placeholder("p", kBoolCode) + constant("one", 1) + node("switch", "Switch", {"x", "p"}) +
         node("double", "Add", {"switch:1", "switch:1"}) + node("next", "Add", {"switch", "one"}) +
         node("y", "Merge", {"double", "next"});
}

// Doubles x until it reaches 100.
std::string doubling_loop() {
  const std::string frame = attr("frame_name", text_field(2, "loop"));
  return placeholder("x") + constant("limit", 100) + node("enter", "Enter", {"x"}, frame) +
         node("enter_limit", "Enter", {"limit"}, frame) + node("merge", "Merge", {"enter", "next"}) +
         node("less", "Less", {"merge", "enter_limit"}) + node("goes_on", "LoopCond", {"less"}) +
         node("switch", "Switch", {"merge", "goes_on"}) + node("double", "Add", {"switch:1", "switch:1"}) +
         node("next", "NextIteration", {"double"}) + node("y", "Exit", {"switch"});
}

std::string call(const std::string& name, const std::string& input, const std::string& function, uint32_t field) {
  return node(name, "PartitionedCall", {input}, function_attr("f", function), field);
}

TEST_CASE("Switch and Merge on a bool pick a branch") {
  const std::string graph = double_or_add_one();
  for (const Setup& setup : all_setups()) {
    Runner runner(bytes_of(graph), setup);
    CHECK(first_output(runner, {number(3), truth(true)}) == 6);
    CHECK(first_output(runner, {number(3), truth(false)}) == 4);
  }
}

TEST_CASE("a branch that a constant rules out is not imported") {
  const std::string graph = placeholder("x") + constant("one", 1) + node("p", "Less", {"one", "one"}) +
                            node("switch", "Switch", {"x", "p"}) + node("odd", "Unheard", {"switch:1"}) +
                            node("y", "Merge", {"odd", "switch"});
  const Imported imported = imported_from(graph);
  CHECK(imported.unsupported.empty());
  CHECK(imported.module.graphs[0].nodes.empty());
  CHECK(compile_error(graph, {"switch:1"}) == "\"switch:1\" is in a branch that is never taken");
}

TEST_CASE("a frame is a loop") {
  const std::string graph = doubling_loop();
  Runner runner(bytes_of(graph), {});
  CHECK(first_output(runner, {number(3)}) == 192);
  CHECK(first_output(runner, {number(500)}) == 500);
  CHECK(compile_error(graph, {"double"}) == "\"double\" is used across the edge of a loop");
}

TEST_CASE("a variable that the graph assigns lasts from run to run") {
  const std::string graph = placeholder("x") + constant("start", 10) +
                            node("sum", "VariableV2", {}, attr("dtype", int_field(6, kFloatCode))) +
                            node("sum/Assign", "Assign", {"sum", "start"}) + node("before", "Neg", {"sum"}) +
                            node("add", "AssignAdd", {"sum", "x", "^before"}) + node("y", "Neg", {"before", "^add"});
  Runner runner(bytes_of(graph), {});
  CHECK(first_output(runner, {number(1)}) == 10);
  CHECK(first_output(runner, {number(2)}) == 11);
  CHECK(first_output(runner, {number(0)}) == 13);
  check(runner.session().reset());
  CHECK(first_output(runner, {number(0)}) == 10);
}

TEST_CASE("ports are the graph's ends, or any tensors that are named") {
  const std::string graph =
      placeholder("unused") + placeholder("x") + constant("two", 2) + node("small", "Less", {"x", "two"}) +
      node("y", "Select", {"small", "x", "two", "^unused"}) + node("init", "NoOp") + constant("stray", 0);
  const Module own = imported_from(graph).module;
  REQUIRE((own.inputs.size() == 1 && own.outputs.size() == 1));
  CHECK(own.inputs[0].names == Names{"x", "x:0"});
  CHECK(own.outputs[0].names == Names{"y", "y:0"});

  const Imported cut = imported_from(graph, {"small:0", "two"}, {"y"});
  REQUIRE(cut.module.inputs.size() == 3);
  CHECK(cut.module.inputs[0].names == Names{"small:0", "small"});
  CHECK(cut.operators.count("Less") == 0);
  Runner runner(cut.module);
  CHECK(first_output(runner, {truth(false), number(7), number(1)}) == 7);
  CHECK(compile_error(graph, {"z"}) == "the model has no tensor \"z\"");
  CHECK(compile_error(graph, {"y:1"}).find("output 1 of Select") != std::string::npos);
}

TEST_CASE("one error names every unsupported operator that is needed") {
  const std::string graph = placeholder("x") + node("a", "Foo", {"x"}) + node("b", "Bar", {"a"}) +
                            node("c", "Bar", {"b"}) + call("y", "c", "f", 1) + node("train", "Optimize", {"y"}) +
                            function("f", node("d", "Baz", {"x"}, "", 3), "d:out:0");
  CHECK(compile_error(graph, {"y"})
            .starts_with("3 operators are not supported: Bar (2 nodes), Baz (node \"d\"), Foo (node \"a\")"));
}

TEST_CASE("a long chain makes one node for each of its own, with no recursion") {
  constexpr size_t kLength = 50'000;
  std::string graph;
  for (size_t link = kLength; link > 0; --link) graph += node(std::to_string(link), "Neg", {std::to_string(link - 1)});
  graph += placeholder("0");
  const Imported imported = imported_from(graph);
  CHECK(imported.operators.at("Neg") == kLength);
  CHECK(imported.module.graphs[0].nodes.size() == kLength);
  CHECK(imported.module.graphs[0].values.size() == kLength + 1);
  Runner runner(bytes_of(graph), {});
  CHECK(first_output(runner, {number(3)}) == 3);
}

TEST_CASE("a long chain of conditionals on one predicate makes a Case of one argument for each") {
  constexpr size_t kLength = 2'000;
  std::string graph = placeholder("0") + placeholder("p", kBoolCode);
  for (size_t link = 1; link <= kLength; ++link) {
    const std::string name = std::to_string(link);
    graph += node("s" + name, "Switch", {std::to_string(link - 1), "p"}) + node("n" + name, "Neg", {"s" + name}) +
             node(name, "Merge", {"n" + name, "s" + name + ":1"});
  }
  const Module module = imported_from(graph).module;
  CHECK(module.graphs.size() == 2 * kLength + 1);
  CHECK(module.graphs[0].nodes.size() == kLength);
  CHECK(module.graphs.back().inputs.size() == 1);
}

TEST_CASE("calls and branches that nest past the limits are refused on a small stack") {
  const auto error = [](const std::string& graph) { return on_small_stack([&] { return compile_error(graph); }); };
  std::string calls = placeholder("x") + call("y", "x", "f0", 1);
  std::string branches = placeholder("0");
  for (int depth = 0; depth < 1000; ++depth) {
    const std::string name = std::to_string(depth);
    const std::string next = std::to_string(depth + 1);
    calls += function("f" + name, call("inner", "x", "f" + next, 3), "inner:output:0");
    branches += placeholder("p" + name, kBoolCode) + node("s" + name, "Switch", {name, "p" + name}) +
                node(next, "Neg", {"s" + name});
  }
  CHECK(error(calls).find("nest") != std::string::npos);
  CHECK(error(branches).find("nest") != std::string::npos);
}

TEST_CASE("malformed graphs get an error that names the cause") {
  const std::string x = placeholder("x");
  const std::pair<std::string, const char*> cases[] = {
      {x + node("a", "Add", {"x", "y"}) + node("y", "Neg", {"a"}), "a cycle through"},
      {x + node("y", "Neg", {"gone"}), "reads \"gone\""},
      {x + node("y", "Neg", {"x:-1"}), "reads \"x:-1\""},
      {x + x + node("y", "Neg", {"x"}), "two nodes are named \"x\""},
      {x + node("y", "Add", {"x"}), "Add \"y\": it lacks input 1"},
      {constant("y", 1, {-3}), "negative or too large"},
      {constant("y", 1, {1 << 20, 1 << 20}), "negative or too large"},
      {x + call("y", "x", "f", 1), "no function \"f\""},
      {x + call("y", "x", "f", 1) + function("f", call("again", "x", "f", 3), "again:output:0"),
       "a recursive function"},
      {"node {\n  name: \"y\"\n}\n", "text format"},
  };
  for (const auto& [graph, cause] : cases) {
    const std::string error = compile_error(graph, {"y"});
    CHECK_MESSAGE(error.find(cause) != std::string::npos, error);
  }
}

TEST_CASE("a constant that one value fills is not made while importing") {
  const std::string graph = constant("y", 1, {1 << 15, 1 << 15});
  CHECK(compile(imported_from(graph)).capacity() < 1024);
}

TEST_CASE("a file that is cut short is an error") {
  for (const std::string& graph : {double_or_add_one(), doubling_loop()}) {
    for (size_t size = 0; size < graph.size(); ++size) CHECK(!compile_error(graph.substr(0, size), {"y"}).empty());
  }
}

TEST_CASE("a file with any one byte changed is imported or refused") {
  size_t refused = 0;
  for (const std::string& whole : {double_or_add_one(), doubling_loop()}) {
    for (size_t at = 0; at < whole.size(); ++at) {
      std::string graph = whole;
      graph[at] = static_cast<char>(graph[at] ^ (1 << (at % 8)));
      refused += compile_error(graph, {"y"}).empty() ? 0 : 1;
    }
  }
  CHECK(refused > 0);
}

}  // namespace
}  // namespace thimble::test
