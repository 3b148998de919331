#include "cli/benchmark_model/phase.h"

#include <chrono>
#include <cmath>
#include <numeric>
#include <thread>

#include "cli/print.h"
#include "graph/error.h"

namespace thimble::cli {
namespace {

double now() { return static_cast<double>(os::now_nanoseconds()) / 1e9; }

Phase summarize(std::vector<float> times) {
  if (times.empty()) {
    print("count=0");
    return {};
  }
  const auto count = static_cast<double>(times.size());
  const Phase phase = {times.size(), times.front(), std::accumulate(times.begin(), times.end(), 0.0) / count};
  const float last = times.back();
  double squares = 0;
  for (const float time : times) squares += (time - phase.mean) * (time - phase.mean);
  std::ranges::sort(times);
  const auto percentile = [&](double share) { return fixed(times[static_cast<size_t>(share * (count - 1))], 0); };
  print(text("count={} first={} curr={} min={} max={} avg={} std={} p5={} median={} p95={}", phase.count,
             fixed(phase.first, 0), fixed(last, 0), percentile(0), percentile(1), significant(phase.mean, 6),
             fixed(std::sqrt(squares / count), 0), percentile(0.05), percentile(0.5), percentile(0.95)));
  return phase;
}

}  // namespace

Phase run_phase(Session& session, const BenchmarkFlags& flags, const char* count_flag, const char* seconds_flag,
                const std::function<void()>& after_first) {
  const bool is_dry = flags.is_on("dry_run");
  const double least_runs = is_dry ? 0 : flags.number(count_flag);
  const double least_seconds = is_dry ? 0 : flags.number(seconds_flag);
  const double most_seconds = flags.number("max_secs");
  const double delay = flags.number("run_delay");
  const double frequency = flags.number("run_frequency");
  print(text(
      "Running benchmark for at least {} iterations and at least {} seconds but terminate if exceeding {} seconds.",
      fixed(least_runs, 0), significant(least_seconds, 6), significant(most_seconds, 6)));

  std::vector<float> times;
  const auto runs = [&] { return static_cast<double>(times.size()); };
  const double start = now();
  for (double spent = 0; (runs() < least_runs || spent < least_seconds) && spent <= most_seconds;
       spent = now() - start) {
    const double before = now();
    check(session.run());
    times.push_back(static_cast<float>(1e6 * (now() - before)));
    if (times.size() == 1 && after_first) after_first();
    const double pause = std::min(frequency > 0 ? start + runs() / frequency - now() : delay, most_seconds);
    if (pause > 0) std::this_thread::sleep_for(std::chrono::duration<double>(pause));
  }
  return summarize(std::move(times));
}

}  // namespace thimble::cli
