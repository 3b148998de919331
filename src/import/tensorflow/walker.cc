#include "import/tensorflow/walker.h"
#include "import/common/custom.h"

#include "graph/quota.h"
#include "import/tensorflow/mappings.h"
#include "import/tensorflow/ports.h"

namespace thimble::tf {
namespace {

using State = Operand::State;

bool is_data(Edge edge) { return edge.port != Edge::kControl; }

// clang-format off
constexpr Mapping kControl[] = {
    {"Switch", nullptr, "output_false output_true"}, {"RefSwitch", nullptr, "output_false output_true"},
    {"Merge", nullptr, "output value_index"}, {"RefMerge", nullptr, "output value_index"},
    {"Enter", nullptr}, {"RefEnter", nullptr}, {"Exit", nullptr}, {"RefExit", nullptr},
    {"NextIteration", nullptr}, {"RefNextIteration", nullptr}, {"LoopCond", nullptr},
    {"If", nullptr}, {"StatelessIf", nullptr}, {"Case", nullptr}, {"StatelessCase", nullptr},
    {"While", nullptr}, {"StatelessWhile", nullptr}, {"PartitionedCall", nullptr}, {"StatefulPartitionedCall", nullptr},
    {"Placeholder", nullptr}, {"PlaceholderV2", nullptr}, {"ControlTrigger", nullptr},
    {"ToBool", nullptr}, {"_SwitchN", nullptr}, {"BatchFunction", nullptr},
};
// clang-format on

}  // namespace

Mappings control_mappings() { return kControl; }

Walker::Walker(Import& import, const Body& body, Context* context, std::vector<Edge> wanted,
               const std::vector<Edge>& fed)
    : import_(import), regions_(import.regions), body_(body), context_(context), wanted_(std::move(wanted)) {
  Quota::spend(Quota::kNodeSteps * (body.nodes.size() + 1));
  nodes_.resize(body.nodes.size());
  for (const Edge edge : fed) feed(edge, {});
  find_needed();
  find_loops();
}

void Walker::feed(Edge edge, const Operand& operand) { fed_[edge] = fed_[{edge.node, Edge::kControl}] = operand; }

bool Walker::is(int32_t node, std::string_view op) const {
  const std::string_view own = body_[node].op;
  return own == op || (own.starts_with("Ref") && own.substr(3) == op);
}

// Nothing is printed, and an assertion's message has only its constant parts.
bool Walker::is_only_shown(int32_t node, size_t input, Edge edge) const {
  const std::string_view op = body_[node].op;
  if (!is_data(edge) || (input == 0 && op != "PrintV2")) return false;
  return op == "Print" || op == "PrintV2" || (op == "Assert" && body_[edge.node].op != "Const");
}

void Walker::find_needed() {
  std::vector<bool> is_seen(nodes_.size());
  for (std::vector<Edge> pending = wanted_; !pending.empty();) {
    const Edge edge = pending.back();
    pending.pop_back();
    NodeState& state = nodes_[edge.node];
    if (edge.port != Edge::kControl) state.needed_ports.insert(edge.port);
    if (fed_.contains(edge) || is_seen[edge.node]) continue;
    is_seen[edge.node] = true;
    for (const std::string_view input : body_[edge.node].inputs) {
      const Edge source = import_.graph.resolve(body_, input);
      if (!is_only_shown(edge.node, state.inputs.size(), source)) state.inputs.push_back(source);
    }
    if (!std::is_partitioned(state.inputs.begin(), state.inputs.end(), is_data)) {
      throw Error(invalid_model("\"{}\" has a control input before another input", std::string(body_[edge.node].name)));
    }
    pending.insert(pending.end(), state.inputs.begin(), state.inputs.end());
  }
}

void Walker::visit(const std::vector<Edge>& roots, FunctionRef<int32_t(Edge)> source,
                   FunctionRef<void(int32_t)> action) {
  std::vector<std::pair<int32_t, size_t>> path;  // nodes, and how many of their inputs have been followed
  const auto follow = [&](Edge edge) {
    const int32_t node = fed_.contains(edge) ? kNone : source(edge);
    if (node == kNone || nodes_[node].progress == Progress::kDone) return;
    if (nodes_[node].progress == Progress::kOpen) {
      throw Error(invalid_model("the graph has a cycle through \"{}\"", std::string(body_[edge.node].name)));
    }
    nodes_[node].progress = Progress::kOpen;
    path.emplace_back(node, 0);
  };
  for (const Edge root : roots) {
    for (follow(root); !path.empty();) {
      const auto [node, followed] = path.back();
      if (followed < nodes_[node].inputs.size()) {
        ++path.back().second;
        follow(nodes_[node].inputs[followed]);
        continue;
      }
      path.pop_back();
      action(node);
      nodes_[node].progress = Progress::kDone;
    }
  }
}

Operands Walker::walk() { return evaluate(kNone, wanted_); }

Operands Walker::evaluate(int32_t loop, const std::vector<Edge>& roots) {
  const auto source = [&](Edge edge) {
    const int32_t own = nodes_[edge.node].loop;
    if (own == loop) return edge.node;
    const bool leaves = own != kNone && is(edge.node, "Exit") && nodes_[loops_[own].node].loop == loop;
    expect(leaves, "\"{}\" is used across the edge of a loop", std::string(body_[edge.node].name));
    return loops_[own].node;
  };
  visit(roots, source, [&](int32_t node) {
    const int64_t inner = node - std::ssize(body_.nodes);
    inner >= 0 ? lower_frame(static_cast<int32_t>(inner)) : lower(node);
  });
  Operands results;
  for (const Edge root : roots) results.push_back(operand(root));
  return results;
}

Operand Walker::operand(Edge edge) {
  if (const auto fed = fed_.find(edge); fed != fed_.end()) return fed->second;
  const NodeState& state = nodes_[edge.node];
  if (edge.port == Edge::kControl) return state.done;
  if (edge.port < std::ssize(state.outputs)) {
    const Operand& output = state.outputs[edge.port];
    if (!output.is_live() || output.place.value != Value::kAbsent) return output;
  }
  if (!state.done.is_live()) return state.done;
  refuse(body_[edge.node], "output " + std::to_string(edge.port) + " of " + std::string(body_[edge.node].op));
  return {};
}

Operand Walker::read(Operand operand) {
  const Resource* resource =
      operand.is_live() ? import_.scope.find(operand.place.region->b, operand.place.value) : nullptr;
  if (resource == nullptr || resource->kind != Resource::Kind::kReference) return operand;
  Region& region = regions_.region_of(operand.context);
  return operand.holding({&region, import_.scope.dereference(region.b, regions_.bring(operand.place, region))});
}

Operand Walker::gate(const Operands& inputs) const {
  Operand gate = {State::kLive, context_};
  for (const Operand& input : inputs) gate.state = std::max(gate.state, input.state);
  for (const Operand& input : inputs) {
    if (input.is_live() && gate.state != State::kDead) gate.context = Regions::join(gate.context, input.context);
  }
  return gate;
}

void Walker::set_done(int32_t node, const Operand& output) {
  nodes_[node].progress = Progress::kDone;
  nodes_[node].done = output;
  nodes_[node].outputs = {output};
}

void Walker::count(const NodeDef& node) {
  if (import_.counted.insert(&node).second) ++import_.result.operators[std::string(node.op)];
}

void Walker::refuse(const NodeDef& node, const std::string& use) {
  if (import_.refused.emplace(&node, use).second) import_.result.unsupported[use].emplace_back(node.name);
}

std::string Walker::way_past_decoder(const NodeDef& decoder, const Operand& gate) const {
  if (!import_.callers.empty()) return "export the model so that it takes the pixels";
  if (gate.context != regions_.root()) return "feed the pixels to the tensor after its loop or conditional";
  return "feed the pixels with --input " + std::string(decoder.name) + ":0=FILE";
}

void Walker::lower(int32_t node) {
  const NodeDef& def = body_[node];
  Operands inputs;
  for (const Edge edge : nodes_[node].inputs) inputs.push_back(operand(edge));
  Operand done;
  Operands outputs;
  try {
    const bool outlives_inputs = is(node, "Merge") || def.op == "ControlTrigger";
    done = gate(outlives_inputs ? Operands() : inputs);
    inputs.resize(std::count_if(nodes_[node].inputs.begin(), nodes_[node].inputs.end(), is_data));
    if (done.state != State::kDead) outputs = lower_inputs(node, inputs, done);
  } catch (const Refusal& refusal) {
    refuse(def, refusal.use);
    done = {};
  } catch (const Error& error) {
    if (import_.lists_errors) refuse(def, error.what());
    // Once something is unsupported, other faults may only follow from that.
    if (import_.result.unsupported.empty()) {
      throw Error(error.status().within("{} \"{}\"", std::string(def.op), std::string(def.name)));
    }
    done = {};
  }
  if (done.state != State::kDead) count(def);
  nodes_[node].done = done;
  nodes_[node].outputs = std::move(outputs);
}

Operands Walker::lower_inputs(int32_t node, const Operands& given, Operand& gate) {
  const NodeDef& def = body_[node];
  const std::string_view op = def.op;
  if (is(node, "Merge")) return lower_merge(node, given, gate);
  Operands inputs;
  for (const Operand& input : given) inputs.push_back(input.within(gate.context));
  if (op == "If" || op == "StatelessIf" || op == "Case" || op == "StatelessCase") return lower_case(node, inputs, gate);
  if (op == "While" || op == "StatelessWhile") return lower_while(node, inputs, gate);
  if (op == "PartitionedCall" || op == "StatefulPartitionedCall" || op == "BatchFunction" ||
      import_.graph.has_function(op)) {
    const std::string_view function = import_.graph.has_function(op) ? op : def.functions("f")[0];
    return spread(node, call(function, inputs, gate.context, &nodes_[node].needed_ports));
  }
  const bool is_registered = lower::is_registered(import_.result.module.custom_operators, op);
  if (decodes_pictures(def) && !is_registered)
    throw Refusal{std::string(op) + " [" + way_past_decoder(def, gate) + "]"};
  if (find_mapping(op) == nullptr && !is_registered) throw Refusal{std::string(op)};
  if (!gate.is_live() || op == "ControlTrigger") return {};
  if (is(node, "Switch")) return lower_switch(node, inputs, gate);
  if (op == "_SwitchN") return lower_switch_n(node, inputs, gate);
  if (op == "ToBool") return {gate.holding(truth_of(read(inputs.at(0))))};
  if (is(node, "Identity") || is(node, "Exit") || is(node, "NextIteration") || op == "LoopCond") return inputs;

  Region& region = regions_.region_of(gate.context);
  region.b.set_name(std::string(def.name));
  Values values;
  for (const Operand& input : inputs) values.push_back(regions_.bring(input.place, region));
  Operands outputs;
  for (const Value value : lower_node(region.b, import_.scope, def, std::move(values))) {
    outputs.push_back(gate.holding({&region, value}));
  }
  return outputs;
}

}  // namespace thimble::tf
