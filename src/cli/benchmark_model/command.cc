#include "cli/benchmark_model/command.h"

#include <cstdio>

#include "cli/bench.h"
#include "cli/benchmark_model/layers.h"
#include "cli/benchmark_model/op_profile.h"
#include "cli/benchmark_model/phase.h"
#include "cli/convert.h"
#include "cli/errors.h"
#include "cli/platform.h"
#include "cli/print.h"
#include "cli/profile.h"
#include "delegate/backends.h"
#include "graph/plot.h"

namespace thimble::cli {
namespace {

bool names_delegate(const BenchmarkFlags& flags) {
  return !flags.text("external_delegate_path").empty() || !flags.text("external_delegate_options").empty();
}

// "key:value;key:value".
delegate::Options delegate_options(const BenchmarkFlags& flags) try {
  std::vector<delegate::Setting> settings;
  for (const std::string& item : split(flags.text("external_delegate_options"), ';')) {
    const size_t cut = item.find(':');
    require(item.empty() || cut != std::string::npos, "\"{}\" is not KEY:VALUE", item);
    if (!item.empty()) settings.push_back({item.substr(0, cut), item.substr(cut + 1)});
  }
  return delegate::parse_settings(settings);
} catch (const Error& error) {
  throw WrongCall(text("--external_delegate_options: {}", error.what()));
}

// The delegate's options win over benchmark_model's flags, and those over Thimble's own.
void choose_session(SessionChoice& session, const BenchmarkFlags& flags, delegate::Options external) {
  const auto prefer = [](auto& chosen, const auto& given) {
    if (given != std::decay_t<decltype(given)>()) chosen = given;
  };
  if (flags.is_on("use_gpu")) session.backends = flags.is_on("require_full_delegation") ? "opencl" : "opencl,cpu";
  prefer(session.threads, std::max(static_cast<int>(flags.number("num_threads")), 0));
  prefer(session.cache_folder, flags.text("delegate_serialize_dir"));
  prefer(session.threads, external.threads);
  prefer(session.backend_path, external.backend_path);
  prefer(session.cache_folder, external.cache_dir);
  prefer(session.tuning, external.tuning);
  session.fp16 |= external.fp16 || flags.is_on("allow_fp16") || flags.is_on("gpu_precision_loss_allowed");
  if (external.backends.empty()) return;
  external.backend_path = session.backend_path;
  delegate::settle_backends(external);
  session.backends = external.backends;
}

struct ProfileChoice {
  std::string mode;
  std::string path;
};

ProfileChoice choose_profile(const BenchmarkFlags& flags) {
  if (const std::string path = flags.text("profiling_output_csv_file"); !path.empty()) return {"csv", path};
  ProfileChoice choice = {flags.text("op_profiling_output_mode"), flags.text("op_profiling_output_file")};
  if (choice.mode != "stdout" && choice.mode != "csv" && choice.mode != "proto") {
    throw WrongCall(text("--op_profiling_output_mode takes stdout, csv or proto, not \"{}\"", choice.mode));
  }
  if (choice.mode == "proto" && choice.path.empty())
    throw WrongCall("a proto profile needs --op_profiling_output_file");
  return choice;
}

void write_profile(const OpProfile& profile, const ProfileChoice& choice, const std::string& model_path) {
  const std::string bytes =
      choice.mode == "proto" ? profile_proto(profile, model_path) : profile_text(profile, choice.mode == "csv");
  choice.path.empty() ? void(std::fputs(bytes.c_str(), stdout)) : StagedFile(choice.path, bytes).commit();
}

void list_signatures(const ModelChoice& model) {
  const Source source(model);
  const std::vector<std::string> keys =
      source.is_program() ? std::vector<std::string>() : within(model.path, [&] { return source.import().signatures; });
  print(text("The Model contains {} signature key(s).", keys.size()));
  for (const std::string& key : keys) print("-> Signature Key: " + key);
}

// One after another, bare. Each string ends with a NUL.
std::string raw_outputs(const Session& session) {
  std::string bytes;
  for (size_t index = 0; index < session.model().outputs().size(); ++index) {
    const Tensor output = output_of(session, index);
    if (output.type != DType::kString) {
      bytes.append(output.as<const char>(), static_cast<size_t>(output.bytes()));
      continue;
    }
    for (int64_t at = 0; at < output.elements(); ++at) bytes.append(view_of(output.as<String>()[at])).append(1, '\0');
  }
  return bytes;
}

std::string mebibytes(uint64_t bytes) { return significant(static_cast<double>(bytes) / (1 << 20), 6); }

struct Started {
  Model::Handle model;
  std::vector<Tensor> inputs;
  Owned<Session> session;
  int64_t nanoseconds = 0;  // to open the model and plan, without making the inputs
};

Started start(const BenchOptions& options, const std::vector<Layer>& layers) {
  const std::vector<Assignment> files = parse_input_files(options.model.inputs);
  std::vector<Assignment> shapes = parse_shapes(options.shapes);
  const size_t first_layer = shapes.size();
  for (const Layer& layer : layers) shapes.push_back({std::nullopt, layer.shape});

  Started started;
  started.nanoseconds -= os::now_nanoseconds();
  started.model = open_model(options.model, files, shapes);
  started.session = create_session(*started.model, options.session);
  started.nanoseconds += os::now_nanoseconds();

  const std::vector<size_t> indices = find_layers(*started.model, layers);
  for (size_t at = 0; at < layers.size(); ++at)
    shapes[first_layer + at].name = started.model->inputs()[indices[at]].name();
  started.inputs = make_inputs(*started.model, files, shapes, options.media);
  for (size_t at = 0; at < layers.size(); ++at) fill_layer(layers[at], started.inputs[indices[at]]);
  set_inputs(*started.session, started.inputs);

  started.nanoseconds -= os::now_nanoseconds();
  check(started.session->plan());
  started.nanoseconds += os::now_nanoseconds();
  return started;
}

void print_start(const ModelChoice& model, const BenchmarkFlags& flags, int64_t nanoseconds) {
  print("Loaded model " + model.path);
  if (const std::string library = flags.text("external_delegate_path"); !library.empty()) {
    note(text("thimble: {} is not loaded: Thimble runs the model itself, as its own delegate would", library));
  }
  if (names_delegate(flags)) {
    print("Explicitly applied EXTERNAL delegate, and the model graph will be completely executed by the delegate.");
  }
  if (is_plain_file(model.path)) {
    const size_t size = Source(model).bytes().size();
    print("The input model file size (MB): " + significant(static_cast<double>(size) / 1e6, 6));
  }
  print(text("Initialized session in {}ms.", fixed(static_cast<double>(nanoseconds) / 1e6, 3)));
}

}  // namespace

void benchmark_model_command(BenchOptions options, const BenchmarkFlags& flags) {
  if (options.json || !options.trace.empty() || options.runs != 0 || options.seconds != BenchOptions().seconds) {
    throw WrongCall(
        "--json, --trace, --runs and --seconds do not go with benchmark_model's flags. Use --num_runs and --min_secs");
  }
  const std::vector<Layer> layers = parse_layers(flags);
  const ProfileChoice profile_choice = choose_profile(flags);
  const std::string output_path = flags.text("output_filepath");
  const delegate::Options external = delegate_options(flags);
  for (const std::string& path : {output_path, profile_choice.path, external.plot_path}) {
    if (is_same_file(path, options.model.path)) throw WrongCall(text("{} is the model, and would be lost", path));
  }
  if (const std::string key = flags.text("signature_to_run_for"); !key.empty()) options.model.signature = key;
  if (flags.is_on("list_signatures")) return list_signatures(options.model);
  choose_session(options.session, flags, external);
  flags.report();

  const uint64_t memory_before = peak_resident_bytes();
  const Started started = start(options, layers);
  const uint64_t memory_started = peak_resident_bytes();
  Session& session = *started.session;
  print_start(options.model, flags, started.nanoseconds);

  const Phase warm_up = run_phase(session, flags, "warmup_runs", "warmup_min_secs");
  session.set_profiling(options.profile || external.profile || flags.is_on("enable_op_profiling"));
  OpProfile profile;
  const Phase regular = run_phase(session, flags, "num_runs", "min_secs", [&] {
    if (session.is_profiling()) profile.first = planned_steps(session, 1);
  });
  const uint64_t memory_after = peak_resident_bytes();
  print(text("Inference timings in us: Init: {}, First inference: {}, Warmup (avg): {}, Inference (avg): {}",
             started.nanoseconds / 1000, fixed(warm_up.count != 0 ? warm_up.first : regular.first, 0),
             significant(warm_up.mean, 6), significant(regular.mean, 6)));
  print(text("Memory footprint delta from the start of the tool (MB): init={} overall={}",
             mebibytes(memory_started - memory_before), mebibytes(memory_after - memory_before)));
  if (flags.is_on("report_peak_memory_footprint")) {
    print("Overall peak memory footprint (MB) via periodic monitoring: " + mebibytes(memory_after));
  }

  if (session.is_profiling() && regular.count != 0) {
    profile.mean = planned_steps(session, profile.runs = regular.count);
    write_profile(profile, profile_choice, options.model.path);
  }
  if (!external.plot_path.empty()) StagedFile(external.plot_path, plot(session)).commit();
  if (!output_path.empty() && warm_up.count + regular.count != 0)
    StagedFile(output_path, raw_outputs(session)).commit();
}

}  // namespace thimble::cli
