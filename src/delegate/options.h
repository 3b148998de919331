// A delegate's settings, and Arm NN's keys for them.
#pragma once

#include <string>
#include <vector>

#include "base/text.h"

namespace thimble::delegate {

// Logs what is at least this severe to standard error.
Logger standard_error(thimble_log_level least);

// thimble/delegate.h says what these mean. Empty text stands for NULL.
struct Options {
  thimble_model_options for_model() const;
  // Valid while these are unchanged.
  thimble_session_options for_session(int interpreter_threads) const;

  std::string backends;
  int threads = 0;
  std::string backend_path;
  std::string cache_dir;
  bool fp16 = false;
  int tuning = 0;
  bool no_fallback = false;
  bool profile = false;
  std::string plot_path;
  Logger log = standard_error(THIMBLE_LOG_WARNING);
};

struct Setting {
  std::string key;
  std::string value;
};

// Throws Error for an unknown key or a bad value, and logs the keys that have no effect.
Options parse_settings(const std::vector<Setting>& settings);

}  // namespace thimble::delegate
