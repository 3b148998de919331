// The Walker's part for function calls and for conditionals of both generations.
#include "import/common/shapes.h"
#include "import/tensorflow/fields.h"
#include "import/tensorflow/walker.h"

namespace thimble::tf {
namespace {

using State = Operand::State;

constexpr size_t kMaxCallDepth = 100;

// The value of a constant with one element.
std::optional<int64_t> known_choice(Place place) {
  const std::optional<Dims> known = place.region->b.known_ints(place.value);
  expect(!known || known->size() == 1, "the predicate is not one value");
  return known ? std::optional(known->front()) : std::nullopt;
}

// What a Merge gives if its input from this context is the live one.
struct Candidate {
  Context* context = nullptr;
  std::vector<Place> outputs;
};

// Replaces the innermost candidate, and the one from the other side of its predicate, with their Case.
void merge_innermost(Regions& regions, std::vector<Candidate>& candidates) {
  const auto is_shallower = [](const Candidate& a, const Candidate& b) { return a.context->depth < b.context->depth; };
  std::swap(*std::max_element(candidates.begin(), candidates.end(), is_shallower), candidates.back());
  const Candidate inner = candidates.back();
  candidates.pop_back();
  Context* context = inner.context;
  Context* opposite =
      context->parent != nullptr ? regions.branch(context->parent, context->predicate, !context->side) : nullptr;
  for (Candidate& other : candidates) {
    if (other.context != opposite) continue;
    other = {context->parent, context->side ? regions.merge(context, other.outputs, inner.outputs)
                                            : regions.merge(context, inner.outputs, other.outputs)};
    return;
  }
  // Either may win where both are alive, so it is enough that another is alive whenever this one is.
  Regions::join(context, candidates.front().context);
}

}  // namespace

Operands Walker::call(std::string_view name, const Operands& arguments, Context* context,
                      const std::set<int32_t>* ports) {
  const Body& function = import_.graph.function(name);
  std::vector<const Body*>& callers = import_.callers;
  if (std::find(callers.begin(), callers.end(), &function) != callers.end()) throw Refusal{"a recursive function"};
  if (callers.size() >= kMaxCallDepth)
    throw Refusal{"calls nested more than " + std::to_string(kMaxCallDepth) + " deep"};
  expect(arguments.size() == function.argument_count, "function \"{}\" takes {} arguments, not {}", std::string(name),
         function.argument_count, arguments.size());
  expect(ports == nullptr || ports->empty() || *ports->rbegin() < std::ssize(function.results),
         "function \"{}\" has too few results", std::string(name));

  std::vector<Edge> wanted;
  for (int32_t port = 0; port < std::ssize(function.results); ++port) {
    if (ports == nullptr || ports->contains(port))
      wanted.push_back(import_.graph.resolve(function, function.results[port]));
  }
  const size_t result_count = wanted.size();
  for (const std::string_view node : function.control_results) {
    wanted.push_back(import_.graph.resolve(function, "^" + std::string(node)));
  }
  std::vector<Edge> fed;
  while (fed.size() < arguments.size()) fed.push_back({static_cast<int32_t>(fed.size()), 0});
  Walker walker(import_, function, context, std::move(wanted), fed);
  for (const Edge edge : fed) walker.feed(edge, read(arguments[edge.node].within(context)));

  callers.push_back(&function);
  const auto leave = [](std::vector<const Body*>* stack) { stack->pop_back(); };
  const std::unique_ptr<std::vector<const Body*>, decltype(leave)> guard(&callers);
  Operands results = walker.walk();
  results.resize(result_count);
  for (Operand& result : results) result = read(result);
  return results;
}

Operands Walker::spread(int32_t node, const Operands& needed) const {
  Operands outputs;
  auto next = needed.begin();
  for (const int32_t port : nodes_[node].needed_ports) {
    outputs.resize(port);
    outputs.push_back(*next++);
  }
  return outputs;
}

// A scalar is true unless it is zero or empty, and any other tensor unless it has no elements.
Place Walker::truth_of(const Operand& operand) {
  const ValueInfo& info = operand.place.info();
  const bool is_scalar = !info.dims || info.dims->empty();
  if (is_scalar && info.encoding.type == DType::kBool) return operand.place;
  Region& region = regions_.region_of(operand.context);
  Builder& b = region.b;
  const Value given = regions_.bring(operand.place, region);
  const Value tested = is_scalar ? given : lower::element_count(b, given);
  return {&region, b.compare(CompareFn::kNotEqual, tested, lower::zero(b, b.encoding(tested)))};
}

Operands Walker::lower_switch(int32_t node, const Operands& inputs, const Operand& gate) {
  expect(inputs.size() == 2, "it needs two inputs");
  const Operand data = body_[node].op == "Switch" ? read(inputs[0]) : inputs[0];
  const Place predicate = read(inputs[1]).place;
  if (const std::optional<int64_t> side = known_choice(predicate)) {
    return *side != 0 ? Operands{{State::kDead}, data} : Operands{data, {State::kDead}};
  }
  return {data.within(regions_.branch(gate.context, predicate, false)),
          data.within(regions_.branch(gate.context, predicate, true))};
}

// A chain of Switches, which leaves any index that is out of range to the last output.
Operands Walker::lower_switch_n(int32_t node, const Operands& inputs, const Operand& gate) {
  const Message* count = body_[node].attr("num_outs");
  expect(inputs.size() == 2 && count != nullptr, "it needs two inputs and a number of outputs");
  const Place index = read(inputs[1]).place;
  Operand rest = read(inputs[0]);
  Operands outputs;
  while (std::ssize(outputs) + 1 < std::min<int64_t>(count->integer(field::attr::kInteger), kMaxPort)) {
    const Operand is_chosen = gate.holding(regions_.equals(index, std::ssize(outputs), gate.context));
    const Operands sides = rest.is_live() ? lower_switch(node, {rest, is_chosen}, rest) : Operands{rest, rest};
    outputs.push_back(sides[1]);
    rest = sides[0];
  }
  outputs.push_back(rest);
  return outputs;
}

Operands Walker::lower_merge(int32_t node, const Operands& inputs, Operand& gate) {
  std::vector<Candidate> candidates;
  Region& outermost = regions_.region_of(regions_.root());
  for (size_t index = 0; index < inputs.size(); ++index) {
    if (inputs[index].state == State::kUnknown) return {gate = {}};
    if (!inputs[index].is_live()) continue;
    candidates.push_back({inputs[index].context, {read(inputs[index]).place}});
    if (!nodes_[node].needed_ports.contains(1)) continue;
    candidates.back().outputs.push_back({&outermost, lower::index_scalar(outermost.b, static_cast<int64_t>(index))});
  }
  if (candidates.empty()) return {gate = {State::kDead}};
  while (candidates.size() > 1) merge_innermost(regions_, candidates);
  gate.context = candidates[0].context;
  Operands outputs;
  for (const Place place : candidates[0].outputs) outputs.push_back(gate.holding(place));
  return outputs;
}

Operands Walker::lower_case(int32_t node, const Operands& inputs, const Operand& gate) {
  const NodeDef& def = body_[node];
  const bool is_if = def.op.ends_with("If");
  const std::vector<std::string_view> branches =
      is_if ? std::vector{def.functions("else_branch")[0], def.functions("then_branch")[0]} : def.functions("branches");
  expect(!inputs.empty(), "it has no predicate");
  const Operands arguments(inputs.begin() + 1, inputs.end());
  const std::set<int32_t>* ports = &nodes_[node].needed_ports;
  if (!gate.is_live()) {
    for (const std::string_view branch : branches) call(branch, Operands(arguments.size()), gate.context, ports);
    return {};
  }
  const Place selector = is_if ? truth_of(read(inputs[0])) : read(inputs[0]).place;
  if (const std::optional<int64_t> choice = known_choice(selector)) {
    const size_t index = *choice >= 0 && *choice < std::ssize(branches) ? *choice : branches.size() - 1;
    return spread(node, call(branches[index], arguments, gate.context, ports));
  }

  Region& parent = regions_.region_of(gate.context);
  Call& made = regions_.start_call(parent, branches.size());
  made.selector = regions_.bring(selector, parent);
  bool is_whole = true;
  for (size_t index = 0; index < branches.size(); ++index) {
    Region& region = *made.regions[index];
    std::vector<Place> results;
    for (const Operand& result : call(branches[index], arguments, regions_.context_for(region), ports)) {
      is_whole &= result.is_live();
      results.push_back(result.place);
    }
    if (is_whole) regions_.finish(region, results);
  }
  if (!is_whole) return spread(node, Operands(ports->size()));
  parent.b.set_name(std::string(def.name));
  Operands outputs;
  for (const Value value : Regions::end_case(made)) outputs.push_back(gate.holding({&parent, value}));
  return spread(node, outputs);
}

}  // namespace thimble::tf
