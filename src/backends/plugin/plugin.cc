#include "backends/plugin/plugin.h"

#include "backends/plugin/node_views.h"
#include "runtime/node_view.h"

namespace thimble::plugin {
namespace {

// A plug-in in one Session.
struct Instance {
  const thimble_backend* table = nullptr;
  void* state = nullptr;
  Pool asking;  // for the node that it is being asked about
};

// What one step calls.
struct Call {
  const Instance* instance = nullptr;
  NodeViews views;
  void* plan = nullptr;
};

Status open(const Opening& opening, void*& state) {
  Owned<Instance> instance;
  THIMBLE_TRY(make_owned(instance));
  instance->table = static_cast<const Plugin&>(opening.backend).table;
  thimble_session_options options = opening.options;
  options.struct_size = sizeof(options);
  if (instance->table->open != nullptr) {
    THIMBLE_TRY(status_of(instance->table->open(&options, &instance->state), THIMBLE_UNSUPPORTED));
  }
  state = instance.release();
  return {};
}

void close(void* state) {
  const Owned<Instance> instance(static_cast<Instance*>(state));
  if (instance->table->close != nullptr) instance->table->close(instance->state);
}

Status describe_devices(const Backend& self, Text& lines) {
  const thimble_backend& table = *static_cast<const Plugin&>(self).table;
  if (table.devices == nullptr) return {};
  const char* found = table.devices();
  if (found == nullptr || found[0] == '\0') return unsupported("it finds no device");
  lines.append(found);
  return {};
}

const char* refusal(const Node& node, void* state) {
  Instance& instance = *static_cast<Instance*>(state);
  instance.asking.reset();
  NodeViews views;
  if (!views.make_unplanned(node, instance.table->layouts, instance.asking).ok()) return "out of memory";
  return instance.table->refusal(instance.state, views.nodes().data());
}

Status run(const Step& step, Context& context) {
  const Call& call = *static_cast<const Call*>(step.state);
  THIMBLE_TRY(call.views.point_at_data());
  const KernelContext services(context);
  const std::span<const thimble_node> nodes = call.views.nodes();
  const Instance& instance = *call.instance;
  return status_of(instance.table->run(instance.state, call.plan, nodes.data(), nodes.size(), &services),
                   THIMBLE_INTERNAL)
      .within("backend {}", instance.table->name);
}

void release(void* held) {
  const Call& call = *static_cast<const Call*>(held);
  call.instance->table->release(call.instance->state, call.plan);
}

Status plan_call(Planner& planner, std::span<const Node* const> nodes) {
  Call* call = nullptr;
  THIMBLE_TRY(planner.memory().make(call));
  call->instance = static_cast<const Instance*>(planner.backend_state());
  const thimble_backend& table = *call->instance->table;
  THIMBLE_TRY(call->views.make_planned(planner, nodes, table.layouts, table.takes_runs != 0));
  if (table.prepare != nullptr) {
    const char* failure = table.prepare(call->instance->state, call->views.nodes().data(), nodes.size(), &call->plan);
    THIMBLE_TRY(at_node(status_of(failure, THIMBLE_UNSUPPORTED).within("backend {}", table.name), *nodes.back()));
    if (table.release != nullptr) THIMBLE_TRY(planner.hold(call, release));
  }
  planner.add_step({table.name, run, call}, nodes);
  return {};
}

Status plan(Planner& planner, std::span<const Node* const> nodes) {
  if (static_cast<const Instance*>(planner.backend_state())->table->takes_runs != 0) return plan_call(planner, nodes);
  for (const Node* const& node : nodes) THIMBLE_TRY(plan_call(planner, {&node, 1}));
  return {};
}

}  // namespace

Plugin adapt(const thimble_backend& table, os::Library* library, const char* path) {
  const char* summary = table.summary != nullptr ? table.summary : "";
  return {{table.name, "", summary, refusal, plan, open, close, describe_devices}, &table, library, path};
}

}  // namespace thimble::plugin
