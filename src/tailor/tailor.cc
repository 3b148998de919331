#include "tailor/tailor.h"

#include "backends/cpu/cpu.h"
#include "backends/opencl/opencl.h"
#include "cli/errors.h"
#include "cli/platform.h"
#include "cli/print.h"
#include "tailor/build.h"
#include "tailor/check.h"
#include "tailor/files.h"
#include "tailor/java.h"
#include "tailor/nuget.h"
#include "tailor/package.h"
#include "tailor/recording.h"
#include "tailor/swift.h"

namespace thimble::tailor {
namespace {

#ifdef _WIN32
constexpr bool kCanTailorHere = false;
#else
constexpr bool kCanTailorHere = true;
#endif

constexpr const char* kRecording = "selftest.recording";

std::vector<Target> chosen_targets(const Options& options) {
  if (!options.targets.empty()) return find_targets(options.targets);
  return find_targets({options.toolchain.empty() ? "host" : "custom"});
}

// It names a folder in the output, and goes into a command that a message suggests.
bool is_fit_name(const std::string& name) {
  const auto is_fit = [](unsigned char letter) { return std::isalnum(letter) != 0 || letter == '-' || letter == '_'; };
  return !name.empty() && std::ranges::all_of(name, is_fit) && name != "include" && name != "models" && name != "cmake";
}

bool names(const std::string& name, const Backend& backend) { return name == backend.name || name == backend.alias; }

bool wants_opencl(const Options& options) {
  return std::ranges::any_of(options.backends, [](const std::string& name) { return names(name, kOpenClBackend); });
}

// The flags that tailor this target's library again.
std::string flags_to_repeat(const Options& options, const Target& target) {
  // An AAR holds just the ABIs of the run that wrote it.
  const bool shares_aar = target.platform == Platform::kAndroid &&
                          std::ranges::count(chosen_targets(options), Platform::kAndroid, &Target::platform) > 1;
  std::string flags = "--target " + (shares_aar ? "android" : target.name);
  for (const auto& [is_given, flag] : {std::pair(!options.toolchain.empty(), " --toolchain FILE"),
                                       {wants_opencl(options), " --backend opencl"},
                                       {options.fp16, " --fp16"},
                                       {options.plugins, " --plugins"},
                                       {options.embed, " --embed"},
                                       {options.app_container, " --app-container"},
                                       {options.nuget, " --nuget"},
                                       {options.jni, " --jni"},
                                       {options.djl, " --djl"}}) {
    if (is_given) flags += flag;
  }
  return flags;
}

GeneratedFiles generate(const Options& options, const Target& target, const Selection& selection,
                        std::span<const CompiledModel> models) {
  const char* plugins = options.plugins ? "#define THIMBLE_HOLDS_PLUGINS\n" : "";
  GeneratedFiles files = {{"tailored_selection.h", selection.header(flags_to_repeat(options, target)) + plugins}};
  for (const auto& [name, is_set] : {std::pair("app_container", options.app_container),
                                     {"has_opencl", selection.has_opencl},
                                     {"jni", (options.jni || options.djl) && target.platform != Platform::kIos},
                                     {"aar", target.platform == Platform::kAndroid}}) {
    files["settings.cmake"] += cli::text("set({} {})\n", name, is_set);
  }
  std::string& list = files["embedded_models.def"];
  for (size_t index = 0; options.embed && index < models.size(); ++index) {
    const CompiledModel& model = models[index];
    files[cli::text("{}.thimble", index)] = model.bytes();
    list += cli::text("THIMBLE_MODEL({}, {}, {}, \"{}\")\n", index, string_literal(model.name), model.bytes().size(),
                      fingerprint(model.bytes()));
  }
  return files;
}

// Targets of an earlier run stay in the output, but may not suit the new models.
void note_stale_targets(const fs::path& output, const std::vector<Target>& targets, std::string_view recording) {
  if (!fs::exists(output / kRecording) || cli::read_file((output / kRecording).string()) == recording) return;
  for (const auto& entry : fs::directory_iterator(output)) {
    const std::string name = entry.path().filename().string();
    if (fs::exists(entry.path() / "size.txt") && std::ranges::count(targets, name, &Target::name) == 0) {
      cli::note(cli::text("thimble: {} was tailored to other models, and is left as it is", entry.path().string()));
    }
  }
}

}  // namespace

std::string wrong_usage(const Options& options) {
  if (options.models.empty() && !options.all_ops) return "name at least one model, or give --all-ops";
  if (options.output.empty()) return "give -o a folder";
  const std::vector<Target> targets = chosen_targets(options);
  for (const Target& target : targets) {
    if (options.toolchain.empty() && target.platform == Platform::kOther && !target.is_native()) {
      return cli::text("there is no target \"{}\"; there are {}", target.name, cli::joined(target_names()));
    }
    if (!is_fit_name(target.name)) return cli::text("\"{}\" cannot name a target's folder", target.name);
    if (!options.toolchain.empty() && targets.size() > 1 && target.platform != Platform::kAndroid) {
      return "a toolchain file builds for one target, or for several Android ABIs";
    }
  }
  for (const std::string& name : options.backends) {
    if (!names(name, kOpenClBackend) && !names(name, kCpuBackend)) {
      return cli::text("a tailored library cannot hold backend \"{}\"; there are opencl and cpu", name);
    }
  }
  if (wants_opencl(options) && std::ranges::count(targets, Platform::kIos, &Target::platform) != 0) {
    return "iOS has no OpenCL, so tailor for it without --backend opencl";
  }
  if (options.app_container && std::ranges::count(targets, Platform::kWindows, &Target::platform) == 0) {
    return "--app-container needs a Windows target";
  }
  const auto has_identifier = [](const Target& target) { return !runtime_identifier(target).empty(); };
  if (options.nuget && std::ranges::none_of(targets, has_identifier)) {
    return "--nuget needs a Linux, Android or Windows target";
  }
  return "";
}

void run(const Options& options) {
  cli::require(kCanTailorHere, "tailoring runs on Linux and macOS, and builds Windows libraries there. Use WSL");
  const std::vector<Target> targets = chosen_targets(options);
  const Tools tools = find_tools(targets, options.toolchain);
  if (options.nuget) require_dotnet_sdk();
  const std::vector<CompiledModel> models = compile_models(options);
  Selection selection;
  selection.is_everything = options.all_ops;
  selection.has_opencl = wants_opencl(options);
  for (const CompiledModel& compiled : models) selection.add(*compiled.model);
  if (options.fp16) selection.tuned_kernels.insert("conv_f16");
  if (options.djl) keep_djl_operators(selection);

  const Staging staging(options.output);
  const fs::path& output = staging.folder();
  write_shared_files(tools, models, output);
  cli::note("recording the reference backend's answers");
  const Buffer recorded = record(models, options.samples);
  const std::string_view recording(reinterpret_cast<const char*>(recorded.data()), recorded.capacity());
  update_file(output / kRecording, recording);

  std::vector<std::string> report;
  for (const Target& target : targets) {
    const auto emulator =
        build_target(tools, target, generate(options, target, selection, models), output / target.name);
    const std::string library = write_size_report(target, selection, models, output);
    const std::string verdict = options.check ? check_target(tools, target, emulator, output) : "only built";
    report.push_back(cli::text("{}; {}", (fs::path(options.output) / library).string(), verdict));
  }
  if (const auto aar = write_aar(options, tools, targets, output)) report.push_back(*aar);
  write_xcframework(tools, targets, output);
  write_swift_package(tools, output);
  if (options.nuget) report.push_back((options.output / write_nuget_package(tools, targets, output)).string());
  note_stale_targets(options.output, targets, recording);
  staging.publish();
  for (const std::string& line : report) cli::print(line);
}

}  // namespace thimble::tailor
