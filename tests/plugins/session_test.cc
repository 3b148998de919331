// Plug-ins in a Session's list of backends.
#include <dlfcn.h>

#include "folder.h"
#include "graph/plot.h"
#include "import/common/custom.h"
#include "ops/conv.h"
#include "thimble/custom.h"

namespace thimble::test {
namespace {

Data floats(const std::vector<double>& values) { return {DType::kFloat32, {std::ssize(values)}, values}; }

// -|-x|.
Module mixed_model() {
  return make_module({floats({1})}, [](Builder& b, const Values& x) {
    return Values{b.unary(UnaryFn::kNegate, b.unary(UnaryFn::kAbs, b.unary(UnaryFn::kNegate, x[0])))};
  });
}

struct WithFixture : Folder {
  explicit WithFixture(const std::string& fixture) { add(fixture, "A_B_backend.so"); }

  Setup setup(const char* backends) const { return {.backend = backends, .backend_path = path.c_str()}; }
  // Null unless it is loaded.
  void* handle() const { return dlopen((path / "A_B_backend.so").c_str(), RTLD_NOW | RTLD_NOLOAD); }
};

Strings places_of(const Session& session) {
  Strings places;
  for (const Placement& placement : placements_of(session)) places.push_back(placement.place());
  return places;
}

constexpr Setup kReferencePlugin = {.backend = "ReferencePlugin", .backend_path = REFERENCE_PLUGIN};

}  // namespace

TEST_CASE("each node runs on the first backend that takes it") {
  const WithFixture folder("first");
  Watched first(mixed_model(), folder.setup("First,CpuAcc"));
  CHECK(first.runner->run({floats({1, -2})})[0].values() == std::vector<double>{-1, -2});
  CHECK(places_of(first.runner->session()) == Strings{"First", "cpu", "First"});
  CHECK(placements_of(first.runner->session())[1].refusals.at(0).reason == "it only negates");
  CHECK(first.warnings.empty());
  CHECK(places_of(Watched(mixed_model(), folder.setup("CpuRef,First")).runner->session()) == Strings(3, "reference"));
  CHECK(has(error_of([&] { Watched(mixed_model(), folder.setup("First")); }),
            "backend First cannot run it: it only negates"));
}

TEST_CASE("plans are released before the next and before closing, and the library closes with the session") {
  const WithFixture folder("first");
  Setup setup = folder.setup("First,cpu");
  setup.fp16 = true;
  std::optional<Watched> watched(std::in_place, mixed_model(), setup);
  void* library = folder.handle();
  REQUIRE(library != nullptr);
  const char* calls = watched->runner->session().backends().opened()[0].backend->summary;
  for (const Data& input : {floats({1}), floats({2}), floats({1, 2})}) watched->runner->run({input});
  watched.reset();
  CHECK(std::string(calls) == "O11rrrrxx11rrxxc");
  dlclose(library);
  CHECK(folder.handle() == nullptr);
}

TEST_CASE("a backend with no device is passed over with a warning, and is an error alone") {
  const WithFixture folder("no_device");
  for (const char* backends : {"First,cpu", "cpu,First"}) {
    const Watched watched(mixed_model(), folder.setup(backends));
    CHECK(watched.warnings == Strings{"going on without backend First: unplugged"});
    CHECK(places_of(watched.runner->session()) == Strings(3, "cpu"));
  }
  CHECK(error_of([&] { Watched(mixed_model(), folder.setup("First")); }) == "backend First: unplugged");
}

TEST_CASE("a plug-in that is skipped is a warning, and its reason is in the error of a session that asks for it") {
  const WithFixture folder("arm_nn");
  CHECK(has(Watched(mixed_model(), folder.setup("cpu")).warnings.at(0), "A_B_backend.so: it was built for Arm NN"));
  const std::string error = error_of([&] { Watched(mixed_model(), folder.setup("First,cpu")); });
  CHECK((has(error, "there is no backend \"First\"") && has(error, "built for Arm NN")));
}

TEST_CASE("a plug-in's failure is the run's") {
  for (const auto& [fixture, message] :
       {std::pair("failing_prepare", "backend First: cramped"), {"failing_run", "backend First: overheated"}}) {
    const WithFixture folder(fixture);
    Watched watched(mixed_model(), folder.setup("First,cpu"));
    for (int attempt = 0; attempt < 2; ++attempt)
      CHECK(has(error_of([&] { watched.runner->run({floats({1})}); }), message));
  }
}

TEST_CASE("a plug-in can run a custom operator that has no kernels") {
  thimble_operator negate = {};
  negate.struct_size = sizeof(negate);
  negate.names = "negate";
  const Module module = make_module({floats({1})}, [&](Builder& b, const Values& x) {
    b.module().custom_operators = {&negate, 1};
    lower::CustomLowering custom(b, "negate");
    custom.add_input(x[0]);
    return custom.emit();
  });
  const WithFixture folder("first");
  CHECK(Watched(module, folder.setup("First")).runner->run({floats({3})})[0].values() == std::vector<double>{-3});
  CHECK(has(error_of([&] { Watched(module, {}).runner->run({floats({3})}); }), "it has no kernels"));
}

TEST_CASE("a whole run is one step, whose inner tensors take no room in the arena") {
  const Data input = floats(std::vector<double>(1024, -2));
  const Module module = make_module({input}, [](Builder& b, const Values& x) {
    const Value square = b.reshape(b.unary(UnaryFn::kSquare, x[0]), Dims{-1, 2});
    return Values{b.add(b.unary(UnaryFn::kNegate, square), b.multiply(square, square))};
  });
  Watched watched(module, kReferencePlugin);
  CHECK(watched.runner->run({input})[0].values() == std::vector<double>(1024, 12));
  const Frame::Stage& stage = watched.runner->session().frames()[0].planned_stages()[0];
  CHECK(stage.steps.size() == 1);
  CHECK(stage.arena_bytes == 4096);
}

TEST_CASE("a run gives back what later nodes read, and copes with a result that is only measured") {
  const WithFixture folder("first");
  fs::copy(REFERENCE_PLUGIN, folder.path);
  const Module module = make_module({floats({1})}, [](Builder& b, const Values& x) {
    const Value square = b.unary(UnaryFn::kSquare, x[0]);
    const Value measured = b.unary(UnaryFn::kAbs, x[0]);
    const Value twice = b.add(square, square);
    const Value negated = b.unary(UnaryFn::kNegate, b.reshape(square, Dims{1, -1}));
    return Values{b.add(negated, twice), b.shape(b.reshape(measured, Dims{-1, 1}))};
  });
  Watched watched(module, folder.setup("First,ReferencePlugin"));
  for (const std::vector<double>& values : {std::vector<double>{3, -2}, {3, -2}, {1, 0, 1}}) {
    const std::vector<Data> outputs = watched.runner->run({floats(values)});
    for (size_t index = 0; index < values.size(); ++index)
      CHECK(outputs[0].values()[index] == values[index] * values[index]);
    CHECK(outputs[1].values() == std::vector<double>{static_cast<double>(values.size()), 1});
  }
}

TEST_CASE("packed weights are made plain once for a model") {
  std::vector<double> weights(17 * 2);
  for (size_t index = 0; index < weights.size(); ++index) weights[index] = static_cast<double>(index);
  const Data input(DType::kFloat32, {1, 2}, {1, 100});
  Runner runner(make_module({input},
                            [&](Builder& b, const Values& x) {
                              return Values{b.emit(Op::kFullyConnected, FullyConnectedAttrs{},
                                                   {x[0], Data(DType::kFloat32, {17, 2}, weights).as_constant(b)})};
                            }),
                kReferencePlugin);
  REQUIRE(runner.session().frames()[0].nodes()[0].input(1).layout == Layout::kPanels);
  runner.run({Data(DType::kFloat32, {2, 2}, {0, 0, 0, 0})});
  const std::vector<double> sums = runner.run({input})[0].values();
  for (size_t output = 0; output < 17; ++output)
    CHECK(sums[output] == weights[2 * output] + 100 * weights[2 * output + 1]);
  CHECK(runner.model().derived_count() == 1);
}

TEST_CASE("names stay text in Graphviz's language") {
  const Diagram diagram = {{{0, {"a\"]; evil [\\N", "&lt;\n"}, "#ffffff", {}}}};
  CHECK(has(to_dot(diagram), R"(label="a\"]; evil [\\N\n&amp;lt;?"];)"));
}

}  // namespace thimble::test
