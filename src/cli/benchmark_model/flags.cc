#include "cli/benchmark_model/flags.h"

#include <algorithm>
#include <cmath>

#include "cli/commands.h"
#include "cli/print.h"

namespace thimble::cli {
namespace {

enum class Kind : uint8_t { kSwitch, kInteger, kReal, kText };
using enum Kind;

struct Flag {
  std::string_view name;
  Kind kind;
  const char* fallback = "";
};

constexpr Flag kFlags[] = {
    {"graph", kText},
    {"signature_to_run_for", kText},
    {"list_signatures", kSwitch},
    {"num_threads", kInteger, "-1"},
    {"num_runs", kInteger, "50"},
    {"min_secs", kReal, "1"},
    {"max_secs", kReal, "150"},
    {"warmup_runs", kInteger, "1"},
    {"warmup_min_secs", kReal, "0.5"},
    {"run_delay", kReal, "-1"},
    {"run_frequency", kReal, "-1"},
    {"dry_run", kSwitch},
    {"verbose", kSwitch},
    {"input_layer", kText},
    {"input_layer_shape", kText},
    {"input_layer_value_range", kText},
    {"input_layer_value_files", kText},
    {"enable_op_profiling", kSwitch},
    {"op_profiling_output_mode", kText, "stdout"},
    {"op_profiling_output_file", kText},
    {"profiling_output_csv_file", kText},
    {"output_filepath", kText},
    {"report_peak_memory_footprint", kSwitch},
    {"external_delegate_path", kText},
    {"external_delegate_options", kText},
    {"require_full_delegation", kSwitch},
    {"use_gpu", kSwitch},
    {"allow_fp16", kSwitch},
    {"gpu_precision_loss_allowed", kSwitch},
    {"delegate_serialize_dir", kText},
};

// These steer TFLite's own kernels, delegates and bookkeeping. A word that ends in '_' stands for all that start so.
constexpr std::string_view kIdleFlags =
    "use_xnnpack xnnpack_ use_ynnpack ynnpack_ use_nnapi nnapi_ disable_nnapi_cpu use_coreml coreml_version "
    "use_hexagon "
    "hexagon_ gpu_ use_caching benchmark_name output_prefix memory_footprint_check_interval_ms "
    "max_profiling_buffer_entries allow_dynamic_profiling_buffer_increase print_preinvoke_state print_postinvoke_state "
    "release_dynamic_tensors optimize_memory_for_large_tensors disable_delegate_clustering "
    "enable_builtin_cast_constant_cache tensor_name_display_length tensor_type_display_length "
    "alloc_type_display_length max_delegated_partitions min_nodes_per_partition first_delegate_node_index "
    "last_delegate_node_index delegate_serialize_token";

const Flag* find_flag(std::string_view name) {
  const Flag* found = std::ranges::find(kFlags, name, &Flag::name);
  return found != std::end(kFlags) ? found : nullptr;
}

bool is_idle(const std::string& name) {
  return std::ranges::any_of(split(std::string(kIdleFlags), ' '), [&](const std::string& idle) {
    return idle.back() == '_' ? name.starts_with(idle) : name == idle;
  });
}

void check_value(const Flag& flag, const std::string& value) {
  const std::string name(flag.name);
  if (flag.kind == kSwitch && value != "true" && value != "false" && value != "1" && value != "0") {
    throw WrongCall(text("--{} takes true or false, not \"{}\"", name, value));
  }
  if (flag.kind != kInteger && flag.kind != kReal) return;
  const double number = parse_number(name, value);
  if (flag.kind == kInteger && (number != std::trunc(number) || number < -1 || number > INT32_MAX)) {
    throw WrongCall(text("--{} takes a count, not \"{}\"", name, value));
  }
}

}  // namespace

std::vector<std::string> split(const std::string& text, char separator) {
  std::vector<std::string> parts(text.empty() ? 0 : 1);
  for (const char letter : text) {
    if (letter == separator) {
      parts.emplace_back();
    } else {
      parts.back() += letter;
    }
  }
  return parts;
}

double parse_number(const std::string& flag, const std::string& text) {
  char* end = nullptr;
  const double number = std::strtod(text.c_str(), &end);
  if (!text.empty() && *end == '\0' && std::isfinite(number)) return number;
  throw WrongCall(cli::text("--{} takes a number, not \"{}\"", flag, text));
}

BenchmarkFlags BenchmarkFlags::take_from(std::vector<std::string>& words) {
  BenchmarkFlags flags;
  if (words.empty() || words[0] != "bench") return flags;
  std::vector<std::string> rest;
  for (size_t index = 0; index < words.size(); ++index) {
    const std::string& word = words[index];
    const size_t cut = word.find('=');
    const std::string name = word.starts_with("--") ? word.substr(0, cut).substr(2) : "";
    const Flag* flag = find_flag(name);
    if (flag == nullptr && !is_idle(name)) {
      rest.push_back(word);
      continue;
    }
    std::string& value = flags.given_[name] = cut != std::string::npos ? word.substr(cut + 1) : "true";
    if (flag == nullptr) continue;
    if (cut == std::string::npos && flag->kind != kSwitch) {
      if (++index == words.size()) throw WrongCall(cli::text("--{} takes a value", name));
      value = words[index];
    }
    check_value(*flag, value);
  }
  if (const std::string graph = flags.text("graph"); !graph.empty())
    rest.push_back(graph[0] == '-' ? "./" + graph : graph);
  words = std::move(rest);
  return flags;
}

std::string BenchmarkFlags::summary() {
  constexpr size_t kWidth = 100;
  std::string lines = "With any of the flags of TFLite's benchmark_model, it runs and prints as that does:";
  size_t used = kWidth;
  for (const Flag& flag : kFlags) {
    const std::string word = "  --" + std::string(flag.name) + (flag.kind == kSwitch ? "" : "=") + flag.fallback;
    if (used + word.size() > kWidth) used = 0;
    lines += (used == 0 ? "\n" : "") + word;
    used += word.size();
  }
  return lines;
}

std::string BenchmarkFlags::text(const std::string& name) const {
  const auto found = given_.find(name);
  return found != given_.end() ? found->second : find_flag(name)->fallback;
}

double BenchmarkFlags::number(const std::string& name) const { return parse_number(name, text(name)); }

bool BenchmarkFlags::is_on(const std::string& name) const { return text(name) == "true" || text(name) == "1"; }

void BenchmarkFlags::report() const {
  for (const auto& [name, value] : given_) {
    if (find_flag(name) == nullptr)
      note(cli::text("thimble: --{} has no effect: it is for TFLite's own runtime", name));
  }
  if (!is_on("verbose")) return;
  for (const Flag& flag : kFlags) {
    const std::string name(flag.name);
    print(cli::text("{}: [{}]", name, flag.kind == kSwitch ? std::to_string(is_on(name) ? 1 : 0) : text(name)));
  }
}

}  // namespace thimble::cli
