// The Walker's part for loops: While, and frames of Enter, Merge, Switch, NextIteration and Exit.
#include "import/tensorflow/fields.h"
#include "import/tensorflow/tensor_proto.h"
#include "import/tensorflow/walker.h"
#include "ops/control.h"

namespace thimble::tf {
namespace {

// What can be relied on at every step, given the first value and what the file says. A list is declared as a scalar, so
// for strings the file is not believed.
std::optional<Dims> lasting_dims(const ValueInfo& first, const std::optional<Dims>& declared) {
  const bool fits = declared && (!first.dims || first.dims->size() == declared->size());
  if (fits && first.encoding.type != DType::kString) return declared;
  return first.dims ? std::optional(Dims(first.dims->size(), kUnknownDim)) : std::nullopt;
}

}  // namespace

struct Walker::Frame {
  int32_t loop = 0;
  std::vector<std::pair<int32_t, Operand>> enters = {};
  std::vector<int32_t> merges = {};
  std::vector<LoopVariable> variables = {};  // one for each of `merges`, like `next`
  std::vector<Edge> next = {};
  std::vector<Edge> condition = {};
  std::vector<Edge> exits = {};
};

void Walker::find_loops() {
  std::vector<Edge> needed;
  bool has_loops = false;
  for (int32_t node = 0; node < std::ssize(nodes_); ++node) {
    if (nodes_[node].inputs.empty()) continue;
    needed.push_back({node, Edge::kControl});
    has_loops |= is(node, "Enter");
  }
  if (!has_loops) return;

  std::vector<int32_t> order;
  const auto is_back_edge = [&](Edge edge) { return edge.port == 0 && is(edge.node, "NextIteration"); };
  visit(
      needed, [&](Edge edge) { return is_back_edge(edge) ? kNone : edge.node; },
      [&](int32_t node) { order.push_back(node); });

  std::map<std::pair<int32_t, std::string_view>, int32_t> by_name;
  for (const int32_t node : order) {
    int32_t loop = kNone;
    for (const Edge edge : nodes_[node].inputs) {
      const int32_t own = fed_.contains(edge) || is_back_edge(edge) ? kNone : nodes_[edge.node].loop;
      if (own != kNone) loop = std::max(loop, is(edge.node, "Exit") ? nodes_[loops_[own].node].loop : own);
    }
    if (is(node, "Enter")) {
      const Message* name = body_[node].attr("frame_name");
      expect(name != nullptr, "Enter \"{}\" names no loop", std::string(body_[node].name));
      const auto [entry, is_new] = by_name.try_emplace({loop, name->text(field::attr::kText)}, loops_.size());
      if (is_new) {
        loops_.push_back({static_cast<int32_t>(nodes_.size())});
        nodes_.emplace_back().loop = loop;
        if (loop != kNone) loops_[loop].members.push_back(loops_.back().node);
      }
      loop = entry->second;
      std::vector<Edge>& inputs = nodes_[loops_[loop].node].inputs;
      inputs.insert(inputs.end(), nodes_[node].inputs.begin(), nodes_[node].inputs.end());
    }
    nodes_[node].loop = loop;
    nodes_[node].progress = Progress::kNew;
    if (loop != kNone) loops_[loop].members.push_back(node);
  }
}

Walker::Frame Walker::survey_frame(int32_t loop, const Operand& gate) {
  Frame frame = {loop};
  std::map<int32_t, Operand> entered;
  for (const int32_t node : loops_[loop].members) {
    if (node >= std::ssize(body_.nodes)) continue;
    const std::vector<Edge>& inputs = nodes_[node].inputs;
    if (is(node, "Enter")) {
      expect(!inputs.empty() && inputs[0].port != Edge::kControl, "an Enter node has no input");
      const Operand given = gate.is_live() ? operand(inputs[0]).within(gate.context) : gate;
      frame.enters.emplace_back(node, entered[node] = body_[node].op == "Enter" ? read(given) : given);
      count(body_[node]);
    }
    if (is(node, "LoopCond")) frame.condition.push_back({node, 0});
    if (is(node, "Exit")) frame.exits.push_back({node, 0});
    if (!is(node, "Merge") || inputs.size() < 2) continue;
    const size_t back = is(inputs[0].node, "NextIteration") ? 0 : 1;
    if (!is(inputs[back].node, "NextIteration")) continue;
    const auto first = entered.find(inputs[1 - back].node);
    expect(first != entered.end(), "loop variable \"{}\" has no Enter", std::string(body_[node].name));
    frame.merges.push_back(node);
    frame.next.push_back(inputs[back]);
    frame.variables.push_back({first->second, body_[node].noted_dims(0)});
    count(body_[node]);
  }
  expect(frame.condition.size() == 1, "a loop has {} conditions", frame.condition.size());
  return frame;
}

// The condition, the body and the way out are the same nodes, walked with LoopCond open, true and false.
Operands Walker::walk_frame(const Frame& frame, Context* context, const Operands& values, std::optional<bool> goes_on,
                            const std::vector<Edge>& roots) {
  for (const int32_t node : loops_[frame.loop].members) nodes_[node].progress = Progress::kNew;
  for (const auto& [node, given] : frame.enters) set_done(node, given.within(context));
  for (size_t index = 0; index < values.size(); ++index) set_done(frame.merges[index], values[index]);
  if (goes_on) {
    Region& outermost = regions_.region_of(regions_.root());
    const Place known = {&outermost, outermost.b.scalar(*goes_on ? 1 : 0, DType::kBool)};
    set_done(frame.condition[0].node, {Operand::State::kLive, context, known});
  }
  const auto restore = [&](Context* outer) { context_ = outer; };
  const std::unique_ptr<Context, decltype(restore)> guard(std::exchange(context_, context), restore);
  return evaluate(frame.loop, roots);
}

void Walker::lower_frame(int32_t loop) {
  const auto end_with = [&](const Operand& output) {
    for (const int32_t node : loops_[loop].members) set_done(node, output);
  };
  const NodeDef& first = body_[loops_[loop].members[0]];
  try {
    Operands inputs;
    for (const Edge edge : nodes_[loops_[loop].node].inputs) inputs.push_back(operand(edge));
    const Operand entry = gate(inputs);
    if (entry.state == Operand::State::kDead) return end_with(entry);
    const Frame frame = survey_frame(loop, entry);
    if (entry.is_live()) regions_.region_of(entry.context).b.set_name(std::string(body_[frame.condition[0].node].name));
    const Operands last = lower_loop(
        entry, frame.variables,
        [&](Context* context, const Operands& values) {
          return walk_frame(frame, context, values, {}, frame.condition);
        },
        [&](Context* context, const Operands& values) { return walk_frame(frame, context, values, true, frame.next); });
    walk_frame(frame, entry.context, last, false, frame.exits);
  } catch (const Refusal& refusal) {
    refuse(first, refusal.use);
    end_with({});
  }
}

bool Walker::hands_on(const Body& function, size_t argument) {
  if (argument >= function.results.size()) return false;
  Edge edge = import_.graph.resolve(function, function.results[argument]);
  constexpr int kMaxCopies = 16;
  for (int step = 0; step < kMaxCopies && function[edge.node].op == "Identity"; ++step) {
    if (function[edge.node].inputs.empty()) break;
    edge = import_.graph.resolve(function, function[edge.node].inputs[0]);
  }
  return edge == Edge{static_cast<int32_t>(argument), 0};
}

Operands Walker::lower_while(int32_t node, const Operands& inputs, const Operand& gate) {
  const NodeDef& def = body_[node];
  const std::string_view condition = def.functions("cond")[0];
  const std::string_view body = def.functions("body")[0];
  const Message* declared = def.attr("output_shapes");
  const std::vector<Message> shapes =
      (declared != nullptr ? declared->message(field::attr::kList) : Message()).messages(field::attr::kShape);
  std::vector<LoopVariable> variables;
  for (size_t index = 0; index < inputs.size(); ++index) {
    const std::optional<Dims> dims = index < shapes.size() ? read_shape(shapes[index]) : std::nullopt;
    variables.push_back(
        {read(inputs[index]), dims, hands_on(import_.graph.function(body), index), index < shapes.size() && !dims});
  }
  if (gate.is_live()) regions_.region_of(gate.context).b.set_name(std::string(def.name));
  return lower_loop(
      gate, variables,
      [&](Context* context, const Operands& values) { return call(condition, values, context, nullptr); },
      [&](Context* context, const Operands& values) { return call(body, values, context, nullptr); });
}

Operands Walker::lower_loop(const Operand& gate, std::vector<LoopVariable> variables, LoopPart condition,
                            LoopPart body) {
  Operands unknown(variables.size());
  if (!gate.is_live()) {
    condition(gate.context, unknown);
    body(gate.context, unknown);
    return unknown;
  }
  Region& parent = regions_.region_of(gate.context);
  Call& made = regions_.start_call(parent, 2);
  for (LoopVariable& variable : variables) {
    const Value first = regions_.bring(variable.first.place, parent);
    variable.is_fixed |= import_.scope.find(parent.b, first) != nullptr;
    const bool is_open = variable.may_change_rank && parent.b.type(first) != DType::kString;
    variable.dims = is_open ? std::nullopt : lasting_dims(parent.b.info(first), variable.dims);
    if (!variable.is_fixed) Regions::add_argument(made, first, variable.dims);
  }
  const auto values_in = [&](Context* context, Region& region, const Values& changing) {
    Operands values;
    auto next = changing.begin();
    for (const LoopVariable& variable : variables) {
      values.push_back(
          variable.first.within(context).holding(variable.is_fixed ? variable.first.place : Place{&region, *next++}));
    }
    return values;
  };
  const auto walk_part = [&](Region& region, LoopPart part) {
    Context* context = regions_.context_for(region);
    return part(context, values_in(context, region, region.b.graph().inputs));
  };
  const Operands goes_on = walk_part(*made.regions[0], condition);
  const Operands next = walk_part(*made.regions[1], body);
  expect(goes_on.size() == 1 && next.size() == variables.size(), "a loop's functions have the wrong number of results");
  if (!goes_on[0].is_live() ||
      !std::all_of(next.begin(), next.end(), [](const Operand& value) { return value.is_live(); }))
    return unknown;

  std::vector<Place> results;
  std::vector<Encoding> encodings;
  for (size_t index = 0; index < variables.size(); ++index) {
    if (variables[index].is_fixed) continue;
    results.push_back(read(next[index]).place);
    encodings.push_back(variables[index].first.place.info().encoding);
    const std::optional<Dims>& dims = results.back().info().dims;
    if (dims && variables[index].dims && dims->size() != variables[index].dims->size()) {
      throw Refusal{"a loop variable whose rank changes unannounced"};
    }
  }
  regions_.finish(*made.regions[0], {truth_of(read(goes_on[0]))});
  regions_.finish(*made.regions[1], results);
  const WhileAttrs attrs = {made.regions[0]->b.index(), made.regions[1]->b.index()};
  const Values last = parent.b.emit_many(Op::kWhile, encode_attrs(attrs), made.arguments, encodings);
  for (size_t index = 0; index < last.size(); ++index) {
    const Builder& inner = made.regions[1]->b;
    parent.b.graph()[last[index]].dims = inner.info(inner.graph().inputs[index]).dims;
  }
  return values_in(gate.context, parent, last);
}

}  // namespace thimble::tf
