// TFLite files: ports, resizing, state and faults. tests/frameworks/tflite has the operators.
#include <doctest/doctest.h>

#include "support/runner.h"
#include "tflite/tiny_model.h"

namespace thimble::test {
namespace {

using tflite::TensorType;
using Names = std::vector<const char*>;
using Numbers = std::vector<double>;

Data floats(Dims shape, const Numbers& values) { return {DType::kFloat32, std::move(shape), values}; }

// A model that owns its file.
struct Opened {
  explicit Opened(const TinyModel& model, const Names& inputs = {}, const Names& outputs = {}, const Setup& setup = {})
      : file(model.file()),
        runner(file, setup,
               {sizeof(thimble_model_options), nullptr, inputs.data(), inputs.size(), outputs.data(), outputs.size(),
                nullptr, nullptr, nullptr, 0}) {}

  // The first element of each output, for inputs of one element.
  Numbers run(const Numbers& inputs) {
    std::vector<Data> fed;
    for (const double input : inputs) fed.push_back(floats({1}, {input}));
    Numbers firsts;
    for (const Data& output : runner.run(fed)) firsts.push_back(output.values().at(0));
    return firsts;
  }

  std::vector<std::byte> file;
  Runner runner;
};

void check_refused(const TinyModel& model, const std::string& expected, const Names& outputs = {}) {
  const std::string message = error_of([&] { Opened(model, {}, outputs); });
  CHECK_MESSAGE(message.find(expected) != std::string::npos, message);
}

// The signature calls x + 1 "z" and x + 2 "a", and lists them in the other order than the graph does.
TinyModel two_sums() {
  return {{{.tensors = {{"x:0", {1}}, {"one", {1}, {}, {1}}, {"two", {1}, {}, {2}}, {"call:1", {1}}, {"call:0", {1}}},
            .operators = {{kAdd, {0, 1}, {3}}, {kAdd, {0, 2}, {4}}},
            .inputs = {0},
            .outputs = {3, 4}}},
          {{"x", 0}},
          {{"a", 4}, {"z", 3}}};
}

TEST_CASE("TFLite outputs are in the graph's order, and have the signature's names too") {
  CHECK(Opened(two_sums()).run({0}) == Numbers{1, 2});
  CHECK(Opened(two_sums(), {"x"}, {"z", "a"}).run({0}) == Numbers{1, 2});
  CHECK(Opened(two_sums(), {"x:0"}, {"a", "call:1"}).run({0}) == Numbers{2, 1});
  const Opened opened(two_sums());
  size_t index = 0;
  check(opened.runner.model().find_output("a", index));
  CHECK(std::string(opened.runner.model().outputs()[index].name()) == "call:0");
  check_refused(two_sums(), "no tensor named \"b\". The model's outputs are: call:1, call:0", {"b"});
}

TEST_CASE("a TFLite tensor's name wins over a signature's") {
  TinyModel model = two_sums();
  model.signature_outputs = {{"call:1", 4}, {"call:0", 3}};
  CHECK(Opened(model, {}, {"call:0"}).run({0}) == Numbers{2});
}

TEST_CASE("any TFLite tensor can be fed or fetched") {
  CHECK(Opened(two_sums(), {"two", "x"}).run({10, 3}) == Numbers{4, 13});
  CHECK(Opened(two_sums(), {"two"}, {"a"}).run({10, 3}) == Numbers{13});
  CHECK(Opened(two_sums(), {}, {"two"}).run({}) == Numbers{2});
  CHECK(Opened(two_sums(), {"call:1"}, {"z"}).run({7}) == Numbers{7});
}

TEST_CASE("a TFLite model's input can be resized, and its weights are not packed again") {
  const TinyModel model = {
      {{.tensors = {{"x", {1, 5, 5, 1}}, {"filter", {1, 3, 3, 1}, {}, std::vector<float>(9, 1)}, {"y", {1, 3, 3, 1}}},
        .operators = {{kConv2d, {0, 1, -1}, {2}, {1, 1, 1}}},
        .inputs = {0},
        .outputs = {2}}}};
  for (const Setup& setup : all_setups()) {
    INFO(setup.name());
    Opened opened(model, {}, {}, setup);
    std::optional<size_t> packed;
    for (const auto& [height, width] : {std::pair<int64_t, int64_t>(5, 5), {9, 7}, {5, 5}}) {
      const Data y = opened.runner.run({floats({1, height, width, 1}, Numbers(height * width, 1))})[0];
      CHECK(y.dims == Dims{1, height - 2, width - 2, 1});
      CHECK(y.values() == Numbers((height - 2) * (width - 2), 9));
      CHECK(opened.runner.model().derived_count() == packed.value_or(opened.runner.model().derived_count()));
      packed = opened.runner.model().derived_count();
    }
  }
}

TEST_CASE("TFLite's three bilinear conventions") {
  const TinyModel model = {
      {{.tensors = {{"x", {1, 1, 2, 1}}, {"size", {2}, TensorType::kInt32, {1, 4}}, {"legacy"}, {"half"}, {"aligned"}},
        .operators = {{kResizeBilinear, {0, 1}, {2}},
                      {kResizeBilinear, {0, 1}, {3}, {0, 0, 0, 1}},
                      {kResizeBilinear, {0, 1}, {4}, {0, 0, 1, 0}}},
        .inputs = {0},
        .outputs = {2, 3, 4}}}};
  for (const Setup& setup : all_setups()) {
    INFO(setup.name());
    const std::vector<Data> outputs = Opened(model, {}, {}, setup).runner.run({floats({1, 1, 2, 1}, {0, 10})});
    CHECK(outputs[0].values() == Numbers{0, 5, 10, 10});
    CHECK(outputs[1].values() == Numbers{0, 2.5, 7.5, 10});
    for (int index = 0; index < 4; ++index) CHECK(outputs[2].values().at(index) == doctest::Approx(index * 10.0 / 3));
  }
}

TEST_CASE("a TFLite recurrent layer keeps its state until a reset or another batch size") {
  Opened sums({{{.tensors = {{"x", {1, 1}},
                             {"one", {1, 1}, {}, {1}},
                             {"bias", {1}, {}, {0}},
                             {"state", {1, 1}, {}, {}, true},
                             {"y", {1, 1}}},
                 .operators = {{kRnn, {0, 1, 1, 2, 3}, {4}}},
                 .inputs = {0},
                 .outputs = {4}}}});
  const auto run = [&](const Numbers& x) { return sums.runner.run({floats({std::ssize(x), 1}, x)})[0].values(); };
  CHECK(run({2}) == Numbers{2});
  CHECK(run({3}) == Numbers{5});
  check(sums.runner.session().reset());
  CHECK(run({3}) == Numbers{3});
  CHECK(run({1, 2}) == Numbers{1, 2});
  CHECK(run({1, 2}) == Numbers{2, 4});
}

TEST_CASE("a TFLite variable is initialized once, and assigned although no output needs that") {
  const TinyTensor handle = {"handle", {}, TensorType::kResource};
  TinyModel model = {{{.tensors = {{"x", {1}}, handle, {"before", {1}}, {"after", {1}}},
                       .operators = {{kCallOnce, {}, {}, {1}},
                                     {kVarHandle, {}, {1}},
                                     {kReadVariable, {1}, {2}},
                                     {kAdd, {0, 2}, {3}},
                                     {kAssignVariable, {1, 3}}},
                       .inputs = {0},
                       .outputs = {2}},
                      {.tensors = {handle, {"ten", {1}, {}, {10}}, {"copy", {1}}},
                       .operators = {{kVarHandle, {}, {0}}, {kAssignVariable, {0, 1}}}}}};
  SUBCASE("by a constant") {}
  SUBCASE("by a graph that has to run") {
    model.graphs[1].operators.insert(model.graphs[1].operators.end(),
                                     {{kReadVariable, {0}, {2}}, {kAssignVariable, {0, 2}}});
  }
  Opened counter(model);
  CHECK(counter.run({1}) == Numbers{10});
  CHECK(counter.run({2}) == Numbers{11});
  CHECK(counter.run({0}) == Numbers{13});
  check(counter.runner.session().reset());
  CHECK(counter.run({0}) == Numbers{10});
}

TEST_CASE("one error names all of a TFLite model's unsupported operators, unless the graph is cut before them") {
  TinyModel model = two_sums();
  TinyGraph& graph = model.graphs[0];
  graph.tensors.insert(graph.tensors.end(), {{"foo"}, {"sorted"}, {"sum"}, {"future"}, {"last"}});
  graph.operators.insert(graph.operators.end(), {{kCustom, {3}, {5}, {}, "Foo"},
                                                 {kStablehloSort, {5}, {6}},
                                                 {kAdd, {6, 6}, {7}},
                                                 {999, {7}, {8}},
                                                 {kCustom, {8}, {9}, {}, "Foo"}});
  graph.outputs = {9};
  check_refused(model,
                "3 operators are not supported: Foo (2 nodes), STABLEHLO_SORT (node \"sorted\"), builtin operator 999 "
                "(node \"future\")");
  CHECK(Opened(model, {}, {"call:1"}).run({1}) == Numbers{2});
}

TEST_CASE("a TFLite file that is cut short gets one message") {
  const std::vector<std::byte> file = two_sums().file();
  constexpr size_t kHeaderSize = 8;
  for (size_t size = 0; size < file.size(); ++size) {
    const std::vector<std::byte> start(file.data(), file.data() + size);
    const std::string message = error_of([&] { Runner(start, {}); });
    INFO(size, " bytes: ", message);
    CHECK((size < kHeaderSize ? !message.empty() : message == "this TFLite file is cut short or damaged"));
  }
}

TEST_CASE("a TFLite file with any one byte changed opens or is refused") {
  const std::vector<std::byte> file = two_sums().file();
  size_t refused = 0;
  for (size_t place = 0; place < file.size(); ++place) {
    for (const std::byte change : {std::byte{0x01}, std::byte{0x84}, std::byte{0xFF}}) {
      std::vector<std::byte> changed = file;
      changed[place] ^= change;
      refused += error_of([&] { Runner(changed, {}); }).empty() ? 0 : 1;
    }
  }
  CHECK(refused > file.size());
}

TEST_CASE("a TFLite file need not be aligned in memory") {
  std::vector<std::byte> shifted = two_sums().file();
  shifted.insert(shifted.begin(), std::byte{0});
  CHECK(Runner(std::span(shifted).subspan(1), {}).run({floats({1}, {5})})[1].values() == Numbers{7});
}

TEST_CASE("a TFLite file's indices and sizes are checked") {
  const auto check_fault = [](const char* expected, void (*damage)(TinyModel& model, TinyGraph& graph)) {
    TinyModel model = two_sums();
    damage(model, model.graphs[0]);
    check_refused(model, expected);
  };
  check_fault("no tensor 5", [](TinyModel&, TinyGraph& graph) { graph.operators[0].inputs[1] = 5; });
  check_fault("no tensor -2", [](TinyModel&, TinyGraph& graph) { graph.operators[0].outputs[0] = -2; });
  check_fault("no tensor -1", [](TinyModel&, TinyGraph& graph) { graph.outputs[0] = -1; });
  check_fault("no tensor 9", [](TinyModel& model, TinyGraph&) { model.signature_outputs[0].second = 9; });
  check_fault("no operator code 2", [](TinyModel&, TinyGraph& graph) { graph.operators[0].code_shift = 2; });
  check_fault("\"one\" is in buffer 52", [](TinyModel&, TinyGraph& graph) { graph.tensors[1].buffer_shift = 50; });
  check_fault("ADD \"call:1\": it lacks input 1",
              [](TinyModel&, TinyGraph& graph) { graph.operators[0].inputs = {0}; });
  check_fault("4 bytes instead of 8", [](TinyModel&, TinyGraph& graph) { graph.tensors[1].shape = {2}; });
  check_fault("negative or too large", [](TinyModel&, TinyGraph& graph) { graph.tensors[1].shape = {-3}; });
  check_fault("negative or too large",
              [](TinyModel&, TinyGraph& graph) { graph.tensors[1].shape = {1 << 30, 1 << 30, 16}; });
  check_fault("\"call:0\" has no data",
              [](TinyModel&, TinyGraph& graph) { graph.operators = {{kAdd, {0, 4}, {3}}, {kAdd, {0, 3}, {4}}}; });
  check_fault("no graph 7", [](TinyModel&, TinyGraph& graph) { graph.operators[0] = {kWhile, {0}, {3}, {7, 7}}; });
  check_fault("calls itself", [](TinyModel&, TinyGraph& graph) { graph.operators[0] = {kIf, {0, 0}, {3}, {0, 0}}; });
}

}  // namespace
}  // namespace thimble::test
