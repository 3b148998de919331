// thimble-conformance: the cases of unit/backends/conformance_test.cc, on a backend that is named.
#define DOCTEST_CONFIG_IMPLEMENT
#include <doctest/doctest.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <cstdio>

#include "graph/writer.h"
#include "support/candidate.h"

namespace thimble::test {
namespace {

constexpr int kFailed = 1;
constexpr int kWrongCall = 2;

// Says after each case how much of it the backend ran, since one that refuses everything would agree.
struct Coverage : doctest::ConsoleReporter {
  using ConsoleReporter::ConsoleReporter;

  void test_case_start(const doctest::TestCaseData& test) override {
    ConsoleReporter::test_case_start(test);
    before = candidate->tally;
  }

  void test_case_end(const doctest::CurrentTestCaseStats& stats) override {
    ConsoleReporter::test_case_end(stats);
    s << (stats.testCaseSuccess ? "passed  " : "FAILED  ") << tc->m_name << ": took "
      << candidate->tally.taken - before.taken << " of " << candidate->tally.offered - before.offered << " nodes"
      << std::endl;
  }

  Tally before;
};

REGISTER_REPORTER("coverage", 0, Coverage);

// Alone in its list, a backend with no device is an error.
void require_backend(const Setup& setup) {
  Module module;
  const Buffer program = write_program(module);
  thimble_model_options options = {};
  options.log = [](void* /*user*/, thimble_log_level level, const char* message) {
    if (level >= THIMBLE_LOG_WARNING) std::fprintf(stderr, "thimble-conformance: %s\n", message);
  };
  const Runner runner({program.data(), program.capacity()}, setup, options);
}

int run_cases(const std::string& cases) {
  doctest::Context context;
  context.addFilter("reporters", "coverage");
  context.setOption("no-intro", true);
  if (!cases.empty()) context.addFilter("test-case", cases.c_str());
  if (context.run() != 0) return kFailed;
  if (candidate->tally.taken == 0) throw std::runtime_error("the backend took no node, so nothing was checked");
  return 0;
}

int run(int argc, char** argv) {
  std::string backend;
  std::string path;
  std::string cache;
  std::string cases;
  Candidate& chosen = candidate.emplace();
  CLI::App app("Compares a backend with Thimble's reference on seeded random models.", "thimble-conformance");
  app.add_option("--backend", backend, "The backend to check")->type_name("NAME")->required();
  app.add_option("--backend-path", path, "The folder of plug-ins, as an absolute path")->type_name("DIR");
  app.add_option("--cache-dir", cache, "Where a GPU backend keeps programs and tuning")->type_name("DIR");
  app.add_flag("--fp16", chosen.setup.fp16, "Let it compute in 16-bit floats, and allow for that");
  app.add_option("--cases", cases, "Only these, such as \"*convolution*,pooling\"")->type_name("PATTERNS");
  app.add_option("--models", chosen.most_models, "At most so many in each case")->type_name("N");
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : kWrongCall;
  }
  chosen.setup.backend = backend.c_str();
  chosen.setup.backend_path = path.empty() ? nullptr : path.c_str();
  chosen.setup.cache_dir = cache.empty() ? nullptr : cache.c_str();
  require_backend(chosen.setup);
  const std::string list = backend + ",reference";
  chosen.setup.backend = list.c_str();
  return run_cases(cases);
}

}  // namespace
}  // namespace thimble::test

int main(int argc, char** argv) try { return thimble::test::run(argc, argv); } catch (const std::exception& error) {
  std::fprintf(stderr, "thimble-conformance: %s\n", error.what());
  return thimble::test::kFailed;
}
