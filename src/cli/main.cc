// The command's flags and exit status.
#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <cstdio>

#include "cli/commands.h"
#include "cli/platform.h"
#include "cli/print.h"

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

void add_model(CLI::App& command, ModelChoice& model, bool takes_files) {
  command.add_option("MODEL", model.path, "A model file, or a SavedModel's folder")->type_name("")->required();
  add_repeated(command, "--input", model.inputs, takes_files ? "[NAME=]FILE" : "NAME",
               takes_files ? "A .npy, PNG, JPEG, BMP or WAV file for an input, or for any named tensor"
                           : "A tensor to feed, in place of the model's own inputs");
  add_repeated(command, "--output", model.outputs, "NAME", "A tensor to fetch, in place of the model's own outputs");
  command.add_option("--signature", model.signature, "Which of the model's signatures to use")->type_name("NAME");
}

void add_session(CLI::App& command, SessionChoice& session) {
  command.add_option("--backend", session.backends, "Backends in order of preference (cpu)")->type_name("A,B");
  command.add_option("--threads", session.threads, "Threads to run on (1)")->type_name("N")->check(CLI::Range(1, 256));
  command.add_option("--max-isa", session.max_isa, "The highest instruction set to use")->type_name("NAME");
}

void add_run(CLI::App& app) {
  const auto options = std::make_shared<RunOptions>();
  CLI::App& command = *app.add_subcommand("run", "Run a model once");
  add_model(command, options->model, true);
  command.add_option("--save", options->save_folder, "Write output_0.npy, output_1.npy, ... here")->type_name("DIR");
  add_session(command, options->session);
  command.callback([options] { run_command(*options); });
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
  add_compile(app);
  try {
    std::ranges::reverse(words);
    app.parse(words);
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::ParseError& error) {
    return complain(kWrongCall, text("{}. See --help", error.what()));
  }
  return std::fflush(stdout) == 0 ? 0 : complain(kFailed, "cannot write to standard output");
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
