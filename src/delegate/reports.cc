#include "delegate/reports.h"

#include <fstream>
#include <mutex>

#include "graph/error.h"
#include "graph/plot.h"

namespace thimble::delegate {
namespace {

void write(const std::string& path, const std::string& text, std::ios::openmode mode) {
  static std::mutex mutex;
  const std::lock_guard lock(mutex);
  std::ofstream file(path, mode);
  if (!(file << text).flush()) throw Error(Status::make(THIMBLE_IO_ERROR, "cannot write the plot to {}", {path}));
}

}  // namespace

void start_plots(const std::string& path) { write(path, "", std::ios::trunc); }

void add_plot(const std::string& path, const Session& session) { write(path, plot(session), std::ios::app); }

void log_profile(const Session& session, int64_t runs) {
  const Logger& log = session.model().log();
  log.write(THIMBLE_LOG_INFO, "mean times of {} runs:", {runs});
  for (const Frame::Stage& stage : session.frames()[0].planned_stages()) {
    for (const Step& step : stage.steps) {
      const int64_t tenths = step.nanoseconds / runs / 100;
      log.write(THIMBLE_LOG_INFO, "  {}.{} us: {}, for \"{}\"",
                {tenths / 10, tenths % 10, step.kernel, step.node->name});
    }
  }
}

}  // namespace thimble::delegate
