// The command's flags and exit status.
#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <cmath>
#include <cstdio>

#include "cli/benchmark_model/command.h"
#include "cli/commands.h"
#include "cli/platform.h"
#include "cli/print.h"
#include "tailor/tailor.h"

namespace thimble::cli {
namespace {

constexpr int kFailed = 1;
constexpr int kWrongCall = 2;

// Takes one word each time that it is given, whole: CLI11 would cut up "[a,b]", which may be a tensor's name.
void add_repeated(CLI::App& command, const char* flag, std::vector<std::string>& words, const char* form,
                  const char* help) {
  command.add_option(
             flag, [&words](const CLI::results_t& given) { return words = given, true; }, help)
      ->type_name(form)
      ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
}

template <class Choice>
void add_ports(CLI::App& command, Choice& choice, bool takes_files) {
  add_repeated(command, "--input", choice.inputs, takes_files ? "[NAME=]FILE" : "NAME",
               takes_files ? "A .npy, PNG, JPEG, BMP or WAV file for an input, or for any named tensor"
                           : "A tensor to feed, in place of the model's own inputs");
  add_repeated(command, "--output", choice.outputs, "NAME", "A tensor to fetch, in place of the model's own outputs");
  command.add_option("--signature", choice.signature, "Which of the model's signatures to use")->type_name("NAME");
  command.add_option("--custom-ops", choice.custom_ops, "A shared library of custom operators")->type_name("LIBRARY");
}

void add_model(CLI::App& command, ModelChoice& model, bool takes_files) {
  command.add_option("MODEL", model.path, "A model file, or a SavedModel's folder")->type_name("")->required();
  add_ports(command, model, takes_files);
}

// Numbers with commas between them, `count` or `other_count` in all.
void add_numbers(CLI::App& command, const char* flag, std::vector<double>& numbers, const char* form, size_t count,
                 size_t other_count, const char* help) {
  const auto parse = [=, &numbers](const CLI::results_t& given) {
    const char* next = given[0].c_str();
    for (char* end = nullptr; end == nullptr || *end != '\0'; next = end + 1) {
      numbers.push_back(std::strtod(next, &end));
      if (end == next || !std::isfinite(numbers.back()) || (*end != ',' && *end != '\0')) numbers.clear();
      if (numbers.empty()) break;
    }
    if (numbers.size() == count || numbers.size() == other_count) return true;
    throw WrongCall(text("{} takes {}, not \"{}\"", flag, form, given[0]));
  };
  command.add_option(flag, parse, help)->type_name(form);
}

void add_count(CLI::App& command, const char* flag, int& count, int most, const char* help) {
  command.add_option(flag, count, help)->type_name("N")->check(CLI::Range(1, most).description(""));
}

void add_backend_path(CLI::App& command, std::string& path) {
  command.add_option("--backend-path", path, "The folder of plug-ins, as an absolute path")->type_name("DIR");
}

void add_session(CLI::App& command, SessionChoice& session) {
  command.add_option("--backend", session.backends, "Backends in order of preference (cpu)")->type_name("A,B");
  add_count(command, "--threads", session.threads, 256, "Threads to run on (1)");
  command.add_option("--max-isa", session.max_isa, "The highest instruction set to use")->type_name("NAME");
  add_backend_path(command, session.backend_path);
  command.add_flag("--fp16", session.fp16, "Let backends compute in 16-bit floats");
  command.add_option("--cache-dir", session.cache_folder, "Where a GPU backend keeps programs and tuning")
      ->type_name("DIR");
  command.add_option("--tuning", session.tuning, "Have a GPU backend time work-group sizes, with effort 1 to 3")
      ->type_name("N")
      ->check(CLI::Range(0, 3).description(""));
  command
      .add_option("--memory-limit", session.memory_limit, "The most that the session may hold, such as 64MB or 1GiB")
      ->type_name("BYTES")
      ->transform(CLI::AsSizeValue(true).description(""));
}

void add_media(CLI::App& command, MediaChoice& media) {
  add_numbers(command, "--pixels", media.pixels, "BLACK,WHITE", 2, 2, "The range of a picture's values, such as 0,1");
  add_numbers(command, "--mean", media.mean, "R[,G,B]", 1, 3, "Then subtract this; the range is 0,1 unless set");
  add_numbers(command, "--std", media.deviation, "R[,G,B]", 1, 3, "Then divide by this");
  command.add_flag("--crop", media.crop, "Take the middle of a picture, rather than stretching it");
  command.add_flag("--bgr", media.bgr, "Put blue first");
  add_count(command, "--sample-rate", media.sample_rate, 1'000'000, "The rate in Hz that the model takes sound at");
}

void add_shapes(CLI::App& command, std::vector<std::string>& shapes) {
  add_repeated(command, "--shape", shapes, "[NAME=]1,128", "An input's dimensions");
}

void add_run(CLI::App& app) {
  const auto options = std::make_shared<RunOptions>();
  CLI::App& command = *app.add_subcommand("run", "Run a model once");
  add_model(command, options->model, true);
  add_shapes(command, options->shapes);
  command.add_option("--save", options->save_folder, "Write output_0.npy, output_1.npy, ... here")->type_name("DIR");
  CLI::Option* labels = command.add_option("--labels", options->labels, "Print the top classes by these names");
  labels->type_name("FILE");
  command.add_option("--label-offset", options->label_offset, "The class that the first label names")
      ->type_name("N")
      ->needs(labels);
  add_count(command, "--top", options->top, INT32_MAX, "How many classes to print (5)");
  add_session(command, options->session);
  add_media(command, options->media);
  command.callback([options] { run_command(*options); });
}

void add_bench(CLI::App& app, const BenchmarkFlags& flags) {
  const auto options = std::make_shared<BenchOptions>();
  CLI::App& command = *app.add_subcommand("bench", "Time a model, on random inputs where none are given");
  add_model(command, options->model, true);
  add_shapes(command, options->shapes);
  add_count(command, "--runs", options->runs, 10'000'000, "How many runs to time");
  command.add_option("--seconds", options->seconds, "How long to go on for (1)")
      ->type_name("S")
      ->check(CLI::Range(0.0, 1e6).description(""))
      ->excludes("--runs");
  command.add_flag("--profile", options->profile, "Show the time of each step and kernel");
  command.add_option("--trace", options->trace, "Write the steps of a few runs as a Chrome trace")
      ->type_name("FILE.json");
  command.add_flag("--json", options->json, "Print one JSON object");
  add_session(command, options->session);
  add_media(command, options->media);
  command.footer(BenchmarkFlags::summary());
  command.callback([=] { flags.empty() ? bench_command(*options) : benchmark_model_command(*options, flags); });
}

void add_inspect(CLI::App& app) {
  const auto options = std::make_shared<InspectOptions>();
  CLI::App& command = *app.add_subcommand("inspect", "Show a model's inputs, outputs, operators, backends and cost");
  add_model(command, options->model, false);
  add_shapes(command, options->shapes);
  command.add_flag("--json", options->json, "Print one JSON object");
  command.add_option("--plot", options->plot, "Draw the graph, coloured by backend, as .svg or .dot")
      ->type_name("FILE");
  add_session(command, options->session);
  command.callback([options] { inspect_command(*options); });
}

void add_tailor(CLI::App& app) {
  const auto options = std::make_shared<tailor::Options>();
  CLI::App& command = *app.add_subcommand("tailor", "Build a small library that runs just these models");
  command.add_option("MODEL", options->models, "Model files, or SavedModels' folders")->type_name("");
  // "--target a b" names two.
  command.add_option("--target", options->targets, "Any of " + joined(tailor::target_names()))
      ->type_name("TARGET")
      ->delimiter(',');
  command.add_option("--backend", options->backends, "Backends to hold: opencl, and cpu, which is always there")
      ->type_name("A,B")
      ->delimiter(',')
      ->allow_extra_args(false);
  command.add_option("-o", options->output, "The folder to write")->type_name("DIR")->required();
  command.add_option("--toolchain", options->toolchain, "A CMake toolchain file to build with")->type_name("FILE");
  add_ports(command, *options, false);
  add_repeated(command, "--sample", options->samples, "[NAME=]FILE",
               "An input for the self-test, in place of a made-up one");
  command.add_flag("--all-ops", options->all_ops, "Keep every kernel");
  command.add_flag("--fp16", options->fp16, "Keep the kernels that compute in 16-bit floats when asked to");
  command.add_flag("--plugins", options->plugins, "Let the library load plug-in backends");
  command.add_flag("--embed", options->embed, "Put the models inside the library");
  command.add_flag("--check", options->check, "Run the self-test wherever that is possible");
  command.add_flag("--jni", options->jni, "Put the JNI in each shared library, so that Java can load it");
  command.add_flag("--djl", options->djl, "Keep the DJL engine's array operations; implies --jni");
  command.add_flag("--app-container", options->app_container, "Mark Windows libraries for UWP");
  command.add_flag("--nuget", options->nuget, "Also write a NuGet package, for .NET");
  command.callback([options] {
    if (const std::string why = tailor::wrong_usage(*options); !why.empty()) throw WrongCall(why);
    tailor::run(*options);
  });
}

void add_backends(CLI::App& app) {
  const auto path = std::make_shared<std::string>();
  CLI::App& command = *app.add_subcommand("backends", "List the backends, devices, plug-ins and instruction sets");
  add_backend_path(command, *path);
  command.callback([path] { backends_command(*path); });
}

void add_operators(CLI::App& app) {
  CLI::App& command = *app.add_subcommand("operators", "List the operators that each format may use");
  CLI::Option* json = command.add_flag("--json")->description("Print one JSON object");
  const CLI::Option* markdown = command.add_flag("--markdown")->description("Print a Markdown page")->excludes(json);
  command.callback([=] { operators_command(*json ? Style::kJson : (*markdown ? Style::kMarkdown : Style::kText)); });
}

void add_compile(CLI::App& app) {
  const auto model = std::make_shared<ModelChoice>();
  const auto destination = std::make_shared<std::string>();
  CLI::App& command = *app.add_subcommand("compile", "Write a model as a .thimble file, which opens at once");
  add_model(command, *model, false);
  command.add_option("-o", *destination, "The file to write")->type_name("FILE.thimble")->required();
  command.callback([model, destination] { compile_command(*model, *destination); });
}

int complain(int status, const std::string& message) {
  note("thimble: " + message);
  return status;
}

int dispatch(std::vector<std::string> words) {
  CLI::App app("Thimble runs the neural-network file that you already have.", "thimble");
  app.set_version_flag("--version", text("thimble {}", thimble_version()));
  app.require_subcommand(1);
  add_run(app);
  add_bench(app, BenchmarkFlags::take_from(words));
  for (const auto add : {add_inspect, add_compile, add_tailor, add_backends, add_operators}) add(app);
  try {
    std::ranges::reverse(words);
    app.parse(words);
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::ParseError& error) {
    if (app.get_subcommands().empty()) {
      return complain(kWrongCall, "start with run, bench, inspect, compile, tailor, backends or operators. See --help");
    }
    return complain(kWrongCall, text("{}. See --help", error.what()));
  }
  return std::fflush(stdout) == 0 && std::ferror(stdout) == 0 ? 0
                                                              : complain(kFailed, "cannot write to standard output");
}

}  // namespace
}  // namespace thimble::cli

int main(int argc, char** argv) {
  using namespace thimble::cli;
  try {
    return dispatch(command_words(argc, argv));
  } catch (const WrongCall& error) {
    return complain(kWrongCall, error.what());
  } catch (const std::bad_alloc&) {
    return complain(kFailed, "out of memory");
  } catch (const std::exception& error) {
    return complain(kFailed, error.what());
  }
}
