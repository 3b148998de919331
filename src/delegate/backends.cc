#include "delegate/backends.h"

#include <sstream>

#include "graph/builder.h"
#include "graph/writer.h"
#include "runtime/session.h"

namespace thimble::delegate {
namespace {

// Arm NN passes over these where it was built without them, so lists for several devices name them freely.
constexpr std::string_view kArmOnly[] = {"EthosNAcc", "EthosNPU", "GpuFsa", "TosaRef"};

void append(std::string& list, std::string_view name) { list.append(list.empty() ? "" : ",").append(name); }

// Those that a session really gets.
Status open_backends(const Options& options, std::string& opened) {
  Module module;
  module.graphs[0].outputs = {Builder(module).scalar(0)};
  module.outputs = {{.names = {"zero"}}};
  const Buffer program = write_program(module);
  Model::Handle model;
  THIMBLE_TRY(Model::open({program.data(), program.capacity()}, options.for_model(), model));
  Owned<Session> session;
  THIMBLE_TRY(Session::create(*model, options.for_session(1), session));
  for (const OpenBackend& open : session->backends().opened()) append(opened, open.backend->name);
  return {};
}

// Whether that leaves a shorter list, with something in it.
bool drop_arm_only(Options& options) {
  std::string kept;
  std::string dropped;
  std::istringstream names(options.backends);
  for (std::string name; std::getline(names, name, ',');) {
    append(std::ranges::count(kArmOnly, name) != 0 ? dropped : kept, name);
  }
  if (kept.empty() || dropped.empty()) return false;
  options.log.write(THIMBLE_LOG_WARNING, "going on without {}, which Thimble does not have", {dropped});
  options.backends = kept;
  return true;
}

}  // namespace

void settle_backends(Options& options) {
  std::string opened;
  Status status = open_backends(options, opened);
  if (!status.ok() && drop_arm_only(options)) status = open_backends(options, opened);
  check(status);
  const std::string fallback = builtin_backends()[0]->name;
  const bool has_fallback = (',' + opened + ',').find(',' + fallback + ',') != std::string::npos;
  if (!has_fallback && !options.no_fallback) append(opened, fallback);
  options.backends = opened;
}

}  // namespace thimble::delegate
