// The ONNX importer without its framework: loops, ports, refusals and damaged files.
#include "import/importer.h"

#include <doctest/doctest.h>

#include "support/messages.h"
#include "support/runner.h"
#include "support/small_stack.h"

namespace thimble::test {
namespace {

using Names = std::vector<std::string>;

enum TypeCode : uint8_t { kFloat = 1, kInt64 = 7, kBool = 9 };

// Each of these is a field of a graph, or of the message that it belongs in.
std::string node(const std::string& op, const Names& inputs, const Names& outputs, const std::string& attributes = "") {
  std::string bytes;
  for (const std::string& input : inputs) bytes += text_field(1, input);
  for (const std::string& output : outputs) bytes += text_field(2, output);
  return text_field(1, bytes + text_field(4, op) + attributes);
}

std::string attribute(const std::string& name, const std::string& value) {
  return text_field(5, text_field(1, name) + value);
}

// Of any shape.
std::string input(const std::string& name, TypeCode type = kFloat) {
  return text_field(11, text_field(1, name) + text_field(2, text_field(1, int_field(1, type))));
}

std::string output(const std::string& name) { return text_field(12, text_field(1, name)); }

std::string floats(const std::string& name, const Dims& dims, const std::vector<float>& values) {
  std::string bytes;
  for (const int64_t dim : dims) bytes += int_field(1, dim);
  const std::string raw(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(float));
  return text_field(5, bytes + int_field(2, kFloat) + text_field(8, name) + text_field(9, raw));
}

std::string model(const std::string& graph) {
  return int_field(1, 8) + text_field(7, graph) + text_field(8, int_field(2, 17));
}

std::span<const std::byte> bytes_of(const std::string& file) { return std::as_bytes(std::span(file)); }

std::string compile_error(const std::string& file) {
  return error_of([&] { compile(import_model({"", bytes_of(file)})); });
}

std::string grouped_convolution() {
  return model(node("Conv", {"x", "w"}, {"sums"}, attribute("group", int_field(3, 2))) +
               node("Mul", {"sums", "two"}, {"y"}) + floats("w", {4, 2, 1, 1}, std::vector<float>(8, 1)) +
               floats("two", {}, {2}) + input("x") + output("y"));
}

// Doubles x as long as it is under 100, and gives each value on the way.
std::string doubling_loop() {
  const std::string body = node("Add", {"v", "v"}, {"twice"}) + node("Less", {"twice", "limit"}, {"again"}) +
                           input("i", kInt64) + input("goes_on", kBool) + input("v") + output("again") +
                           output("twice") + output("v");
  return model(node("Less", {"x", "limit"}, {"starts"}) +
               node("Loop", {"", "starts", "x"}, {"y", "all"}, attribute("body", text_field(6, body))) +
               floats("limit", {}, {100}) + input("x") + output("y") + output("all"));
}

TEST_CASE("an ONNX convolution has groups, and takes any size") {
  const std::string file = grouped_convolution();
  for (const Setup& setup : all_setups()) {
    Runner runner(bytes_of(file), setup);
    CHECK(runner.run({{DType::kFloat32, {1, 4, 1, 1}, {1, 2, 3, 4}}})[0].values() == std::vector<double>{6, 6, 14, 14});
    CHECK(runner.run({{DType::kFloat32, {1, 4, 1, 2}, {1, 0, 2, 0, 3, 0, 4, 1}}})[0].values() ==
          std::vector<double>{6, 0, 6, 0, 14, 2, 14, 2});
  }
}

TEST_CASE("an ONNX loop runs as often as each input needs") {
  const std::string file = doubling_loop();
  Runner runner(bytes_of(file), {});
  const auto run = [&](double x) { return runner.run({{DType::kFloat32, {}, {x}}}); };
  CHECK(run(20)[0].values() == std::vector<double>{160});
  CHECK(run(20)[1].values() == std::vector<double>{20, 40, 80});
  CHECK(run(100)[1].values().empty());
  CHECK(run(60)[1].values() == std::vector<double>{60});
}

TEST_CASE("one error names all of an ONNX model's unknown operators") {
  const std::string file = model(node("Foo", {"x"}, {"a"}) + node("Bar", {"a"}, {"b"}) + node("Baz", {"b"}, {"y"}) +
                                 input("x") + output("y"));
  CHECK(compile_error(file).starts_with(
      R"(3 operators are not supported: Bar (node "b"), Baz (node "y"), Foo (node "a"))"));
}

TEST_CASE("an ONNX model in memory cannot have external data") {
  const std::string location = text_field(13, text_field(1, "location") + text_field(2, "w.data"));
  const std::string weights = text_field(5, int_field(2, kFloat) + text_field(8, "w") + location + int_field(14, 1));
  CHECK(compile_error(model(weights + output("w"))).find("must be opened by its path") != std::string::npos);
}

TEST_CASE("ONNX that nests past the limits is refused on a small stack") {
  const auto error = [](const std::string& file) { return on_small_stack([&] { return compile_error(file); }); };
  std::string inner = node("Neg", {"x"}, {"y"}) + output("y");
  for (int depth = 1; depth <= 61; ++depth) {
    const std::string other = attribute("else_branch", text_field(6, node("Abs", {"x"}, {"y"}) + output("y")));
    inner = node("If", {"p"}, {"y"}, attribute("then_branch", text_field(6, inner)) + other) + output("y");
    if (depth < 60) continue;
    const std::string message = error(model(inner + input("x") + input("p", kBool)));
    CHECK((message.find("nest") != std::string::npos || (depth == 60 && message.empty())));
  }
  const std::string call = text_field(1, "x") + text_field(2, "y") + text_field(4, "Again");
  const std::string function = text_field(1, "Again") + text_field(4, "x") + text_field(5, "y") + text_field(7, call);
  const std::string recursive = model(text_field(1, call) + input("x") + output("y")) + text_field(25, function);
  CHECK(error(recursive).find("nest") != std::string::npos);
}

TEST_CASE("an ONNX file that is cut short is refused") {
  for (const std::string& file : {grouped_convolution(), doubling_loop()}) {
    for (size_t size = 0; size < file.size(); ++size) CHECK(!compile_error(file.substr(0, size)).empty());
  }
}

TEST_CASE("an ONNX file with any byte changed opens or is refused") {
  for (const std::string& file : {grouped_convolution(), doubling_loop()}) {
    for (size_t place = 0; place < file.size(); ++place) {
      for (const int change : {0x01, 0x0A, 0x80}) {
        std::string damaged = file;
        damaged[place] = static_cast<char>(damaged[place] ^ change);
        CHECK_NOTHROW(compile_error(damaged));
      }
    }
  }
}

}  // namespace
}  // namespace thimble::test
