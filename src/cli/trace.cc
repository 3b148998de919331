#include "cli/trace.h"

#include "cli/errors.h"
#include "cli/platform.h"
#include "cli/print.h"
#include "cli/reports.h"

namespace thimble::cli {
namespace {

constexpr int kMostRuns = 5;
constexpr int64_t kEnoughNanoseconds = 1'000'000'000;
// A loop may go round any number of times.
constexpr size_t kMostEvents = 200'000;

TraceEvent event_of(const Frame& frame, const Step& step, int64_t start, int64_t end) {
  const Node& node = *step.node;
  const OpenBackend* backend = frame.facts(node).backend;
  const Shape shape = node.outputs.empty() ? Shape() : node.output().shape;
  if (backend == nullptr) return {operator_of(node), start, end, "host", operator_of(node), node.name, shape};
  return {node.custom != nullptr ? operator_of(node) : step.kernel,
          start,
          end,
          backend->backend->name,
          operator_of(node),
          node.name,
          shape};
}

}  // namespace

void write_trace(Session& session, const std::string& path) {
  std::vector<TraceEvent> events;
  // So that growing it falls in no step's time.
  events.reserve(kMostEvents + kMostRuns);
  const int64_t origin = os::now_nanoseconds();
  const auto record = [&](const Frame& frame, const Step& step, int64_t start, int64_t end) {
    if (events.size() < kMostEvents) events.push_back(event_of(frame, step, start - origin, end - origin));
  };
  const Session::Observer observer = record;
  session.set_profiling(true);
  session.set_observer(&observer);
  Status status;
  int64_t now = 0;
  for (int run = 0; run < kMostRuns && status.ok() && now < kEnoughNanoseconds && events.size() < kMostEvents; ++run) {
    const size_t whole = events.size();
    events.push_back({"run", os::now_nanoseconds() - origin});
    status = session.run();
    events[whole].end = now = os::now_nanoseconds() - origin;
  }
  session.set_observer(nullptr);
  check(status);
  if (events.size() >= kMostEvents) note(text("thimble: the trace holds only the first {} steps", kMostEvents));
  StagedFile(path, chrome_trace(events)).commit();
}

}  // namespace thimble::cli
