// thimble bench.
#include "cli/bench.h"

#include "cli/errors.h"
#include "cli/inputs.h"
#include "cli/platform.h"
#include "cli/profile.h"
#include "cli/trace.h"

namespace thimble::cli {
namespace {

constexpr size_t kFewestRuns = 3;
// So that the list of times adds little to the memory that is measured.
constexpr size_t kMostRuns = 100'000;

double ms_since(int64_t start) { return static_cast<double>(os::now_nanoseconds() - start) / 1e6; }

double timed_run(Session& session) {
  const int64_t start = os::now_nanoseconds();
  check(session.run());
  return ms_since(start);
}

// Sorted.
std::vector<float> timed_runs(Session& session, const BenchOptions& options) {
  std::vector<float> times;
  const int64_t start = os::now_nanoseconds();
  const auto goes_on = [&] {
    if (options.runs != 0) return times.size() < static_cast<size_t>(options.runs);
    return times.size() < kFewestRuns || (times.size() < kMostRuns && ms_since(start) < 1000 * options.seconds);
  };
  while (goes_on()) times.push_back(static_cast<float>(timed_run(session)));
  std::ranges::sort(times);
  return times;
}

void measure(Session& session, const BenchOptions& options, BenchReport& report) {
  report.first_ms = timed_run(session);
  const std::vector<float> times = timed_runs(session, options);
  report.runs = times.size();
  report.min_ms = times[0];
  report.median_ms = (times[(times.size() - 1) / 2] + times[times.size() / 2]) / 2;
  report.p90_ms = times[times.size() * 9 / 10];
  report.peak_rss_mb = static_cast<double>(peak_resident_bytes()) / 1e6;
  if (!options.profile) return;
  session.set_profiling(true);
  report.steps = planned_steps(session, timed_runs(session, options).size());
  report.kernels = by_kernel(report.steps);
}

}  // namespace

std::vector<Tensor> make_inputs(const Model& model, const std::vector<Assignment>& files,
                                const std::vector<Assignment>& shapes, const MediaChoice& media) {
  const auto paths = by_input(model, files);
  const auto dims = by_input(model, shapes);
  std::vector<Tensor> inputs;
  for (size_t index = 0; index < paths.size(); ++index) {
    const Slot slot = {model.inputs()[index], model.tensor(model.inputs()[index])};
    const std::optional<std::string>& path = paths[index];
    inputs.push_back(path ? read_input(*path, slot, dims[index], media)
                          : random_input(slot, shape_for(slot, dims[index])));
  }
  return inputs;
}

void bench_command(const BenchOptions& options) {
  const std::vector<Assignment> files = parse_input_files(options.model.inputs);
  const std::vector<Assignment> shapes = parse_shapes(options.shapes);

  require(!is_same_file(options.model.path, options.trace), "{}: this is the model itself; give --trace another path",
          options.trace);
  BenchReport report;
  const int64_t start = os::now_nanoseconds();
  const Model::Handle model = open_model(options.model, files, shapes);
  const Owned<Session> session = create_session(*model, options.session);
  report.load_ms = ms_since(start);

  const std::vector<Tensor> inputs = make_inputs(*model, files, shapes, options.media);
  set_inputs(*session, inputs);
  measure(*session, options, report);
  if (!options.trace.empty()) write_trace(*session, options.trace);
  report.model = options.model.path;
  report.backends = options.session.backends.empty() ? builtin_backends()[0]->name : options.session.backends;
  report.isa = isa_name(session->context().isa);
  report.threads = session->context().threads.size();
  for (const Port& port : model->inputs()) report.inputs.emplace_back(port.name(), inputs[report.inputs.size()].shape);
  options.json ? print_json(report) : print_text(report);
}

}  // namespace thimble::cli
