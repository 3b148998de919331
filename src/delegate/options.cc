#include "delegate/options.h"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cstdio>

#include "base/thread_pool.h"
#include "graph/error.h"

namespace thimble::delegate {
namespace {

constexpr const char* kLevelNames[] = {"debug", "info", "warning"};

// `user` points at the name of the least level.
void print_message(void* user, thimble_log_level level, const char* message) {
  if (&kLevelNames[level] < static_cast<const char* const*>(user)) return;
  std::string line = message;
  std::ranges::replace_if(line, [](unsigned char byte) { return byte < ' ' || byte == 0x7F; }, '?');
  std::fprintf(stderr, "thimble: %s: %s\n", kLevelNames[level], line.c_str());
}

// Each function reads the value in one way, or throws.
class Given {
 public:
  explicit Given(const Setting& setting) : setting_(setting) {}

  // Its place among the words. Python's True and False arrive with capitals.
  int one_of(std::initializer_list<std::string_view> words) const {
    std::string lowered = setting_.value;
    for (char& letter : lowered) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
    if (const auto* found = std::ranges::find(words, lowered); found != words.end()) {
      return static_cast<int>(found - words.begin());
    }
    std::string list;
    for (const std::string_view word : words) list.append(list.empty() ? "one of " : ", ").append(word);
    refuse(list);
  }

  bool flag() const { return one_of({"false", "true", "0", "1"}) % 2 != 0; }

  int number(int most) const {
    const char* end = setting_.value.data() + setting_.value.size();
    int value = -1;
    if (std::from_chars(setting_.value.data(), end, value).ptr == end && value >= 0 && value <= most) return value;
    refuse("a number from 0 to " + std::to_string(most));
  }

  const std::string& text() const {
    if (setting_.value.empty()) refuse("a value");
    return setting_.value;
  }

 private:
  [[noreturn]] void refuse(const std::string& wanted) const {
    throw Error(invalid_argument("option {} takes {}, not \"{}\"", setting_.key, wanted, setting_.value));
  }

  const Setting& setting_;
};

void set_severity(Options& options, const Given& value) {
  // From "debug" on they are in the order of Thimble's levels, none of which is an error.
  const int level = std::max(value.one_of({"trace", "debug", "info", "warning", "error", "fatal"}) - 1, 0);
  options.log = level <= THIMBLE_LOG_WARNING ? standard_error(static_cast<thimble_log_level>(level)) : Logger();
}

// Thimble keeps a folder beside Arm NN's file, which it neither reads nor changes.
std::string cache_beside(const Given& file) { return file.text() + ".thimble-cache"; }

void check_flag(Options& /*options*/, const Given& value) { value.flag(); }
void check_text(Options& /*options*/, const Given& value) { value.text(); }

struct Key {
  std::string_view name;
  void (*apply)(Options& options, const Given& value);
  const char* why_no_effect = nullptr;
};

constexpr const char* kNoProfiler = "there is no external profiler";
constexpr const char* kAlwaysInferred = "shapes are always inferred, by TFLite's rules";

constexpr Key kKeys[] = {
    {"backends", [](Options& to, const Given& value) { to.backends = value.text(); }},
    {"dynamic-backends-path", [](Options& to, const Given& value) { to.backend_path = value.text(); }},
    {"logging-severity", set_severity},
    {"number-of-threads", [](Options& to, const Given& value) { to.threads = value.number(64); }},
    {"reduce-fp32-to-fp16", [](Options& to, const Given& value) { to.fp16 = value.flag(); }},
    {"gpu-tuning-level", [](Options& to, const Given& value) { to.tuning = value.number(3); }},
    {"gpu-tuning-file", [](Options& to, const Given& value) { to.cache_dir = cache_beside(value); }},
    {"cached-network-filepath",
     [](Options& to, const Given& value) {
       const std::string folder = cache_beside(value);
       if (to.cache_dir.empty()) to.cache_dir = folder;
     }},
    {"enable-internal-profiling", [](Options& to, const Given& value) { to.profile |= value.flag(); }},
    {"gpu-enable-profiling", [](Options& to, const Given& value) { to.profile |= value.flag(); }},
    {"serialize-to-dot", [](Options& to, const Given& value) { to.plot_path = value.text(); }},
    {"disable-tflite-runtime-fallback", [](Options& to, const Given& value) { to.no_fallback = value.flag(); }},
    {"enable-fast-math", check_flag, "the fastest kernels are always used"},
    {"reduce-fp32-to-bf16", check_flag, "no backend computes in bfloat16"},
    {"save-cached-network", check_flag, "a GPU backend always saves what it compiles"},
    {"gpu-mlgo-tuning-file", check_text, "Arm's heuristics files are not read"},
    {"gpu-kernel-profiling-enabled", check_flag, "the profile has a time for each step"},
    {"internal-profiling-detail", [](Options&, const Given& value) { value.number(2); }, "the profile has one form"},
    {"debug-data", check_flag, "layers are fused, so their results are not kept"},
    {"infer-output-shape", check_flag, kAlwaysInferred},
    {"allow-expanded-dims", check_flag, kAlwaysInferred},
    {"memory-import", check_flag, "TFLite's buffers are always used in place"},
    {"enable-external-profiling", check_flag, kNoProfiler},
    {"timeline-profiling", check_flag, kNoProfiler},
    {"file-only-external-profiling", check_flag, kNoProfiler},
    {"outgoing-capture-file", check_text, kNoProfiler},
    {"incoming-capture-file", check_text, kNoProfiler},
    {"counter-capture-period", [](Options&, const Given& value) { value.number(INT32_MAX); }, kNoProfiler},
    {"profiling-file-format", [](Options&, const Given& value) { value.one_of({"binary"}); }, kNoProfiler},
};

const Key& find_key(const std::string& name) {
  const Key* found = std::ranges::find(kKeys, name, &Key::name);
  if (found != std::end(kKeys)) return *found;
  std::string known;
  for (const Key& key : kKeys) known.append(known.empty() ? "" : ", ").append(key.name);
  throw Error(invalid_argument("there is no option \"{}\". The options are: {}", name, known));
}

const char* or_null(const std::string& text) { return text.empty() ? nullptr : text.c_str(); }

}  // namespace

Logger standard_error(thimble_log_level least) {
  return {print_message, const_cast<const char**>(&kLevelNames[least])};
}

thimble_model_options Options::for_model() const {
  thimble_model_options options = {};
  options.struct_size = sizeof(options);
  options.log = log.callback;
  options.log_user = log.user;
  return options;
}

thimble_session_options Options::for_session(int interpreter_threads) const {
  thimble_session_options options = {};
  options.struct_size = sizeof(options);
  options.backends = or_null(backends);
  options.threads = threads != 0 ? threads : std::clamp(interpreter_threads, 1, ThreadPool::kMaxThreads);
  options.backend_path = or_null(backend_path);
  options.cache_dir = or_null(cache_dir);
  options.fp16 = fp16 ? 1 : 0;
  options.tuning = tuning;
  return options;
}

Options parse_settings(const std::vector<Setting>& settings) {
  Options options;
  for (const Setting& setting : settings) find_key(setting.key).apply(options, Given(setting));
  // A profile is information.
  if (options.profile && std::ranges::count(settings, "logging-severity", &Setting::key) == 0) {
    options.log = standard_error(THIMBLE_LOG_INFO);
  }
  for (const Setting& setting : settings) {
    const char* why = find_key(setting.key).why_no_effect;
    if (why != nullptr) options.log.write(THIMBLE_LOG_WARNING, "option {} has no effect: {}", {setting.key, why});
  }
  return options;
}

}  // namespace thimble::delegate
