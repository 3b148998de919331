// If, Loop and Scan.
#include "import/common/arranging.h"
#include "import/common/checks.h"
#include "import/common/slicing.h"
#include "import/onnx/fields.h"
#include "import/onnx/iteration.h"
#include "import/onnx/mappings.h"

namespace thimble::onnx {
namespace {

// One side of an If.
struct Side {
  Side(const Lowering& node, Name name) : graph(node.b) {
    try {
      results = node.call(node.graph(name), &graph, {});
    } catch (const Error& error) {
      if (error.status().code() != THIMBLE_INVALID_ARGUMENT) throw;
      // A branch may be for shapes other than the ones that are known, so it fails only if it is taken.
      fault = error;
      graph.b.graph().nodes.clear();
      graph.b.graph().relink();
      lower::require(graph.b, graph.b.scalar(0, DType::kBool), error.what());
    }
  }

  lower::Branch finish(const std::vector<Type>& types) {
    Values parts;
    for (size_t place = 0; place < types.size(); ++place)
      append_parts(graph.b, fault ? stand_in(graph.b, types[place]) : results[place], types[place], parts);
    return {graph, parts};
  }

  Subgraph graph;
  Operands results;
  std::optional<Error> fault;
};

Operands if_else(Lowering& node) {
  Builder& b = node.b;
  if (const std::optional<Dims> known = b.known_ints(node.input(0)); known && known->size() == 1) {
    return node.call(node.graph(known->front() != 0 ? "then_branch" : "else_branch"), nullptr, {});
  }
  Side if_true(node, "then_branch");
  Side if_false(node, "else_branch");
  if (if_true.fault && if_false.fault) throw Error(*if_true.fault);
  const Side& first = if_true.fault ? if_false : if_true;
  const Side& second = if_false.fault ? if_true : if_false;
  expect(first.results.size() == second.results.size(), "its branches give {} and {} values", first.results.size(),
         second.results.size());
  std::vector<Type> types;
  for (size_t place = 0; place < first.results.size(); ++place) {
    types.push_back(
        common_type(type_of(first.graph.b, first.results[place]), type_of(second.graph.b, second.results[place])));
  }
  const Values chosen = lower::branch(b, node.input(0), if_true.finish(types), if_false.finish(types));
  std::span<const Value> parts = chosen;
  Operands results;
  for (const Type& type : types) results.push_back(take_parts(b, type, parts));
  return results;
}

Operands part_of(const Operands& all, size_t first, size_t end = SIZE_MAX) {
  expect(first <= all.size() && (end == SIZE_MAX || end <= all.size()), "it or its body has too few inputs or outputs");
  return {all.begin() + static_cast<ptrdiff_t>(first), all.begin() + static_cast<ptrdiff_t>(std::min(end, all.size()))};
}

// A body may declare its counter and its condition as vectors of one element.
Operand as_declared(Builder& b, const GraphDef& body, size_t input, Value scalar) {
  const auto declared = input < body.inputs.size() ? body.types.find(body.inputs[input]) : body.types.end();
  const bool is_vector =
      declared != body.types.end() &&
      !declared->second.message(field::type::kTensor).message(field::type::kShape).messages(field::shape::kDim).empty();
  return typed(b, is_vector ? b.unsqueeze(scalar, {0}) : scalar);
}

Operands loop(Lowering& node) {
  const GraphDef& graph = node.graph("body");
  const LoopState first = {node.optional_input(1),
                           part_of(node.operands(), std::min<size_t>(2, node.operands().size()))};
  const size_t end = first.carried.size() + 1;
  Operands results =
      iterate(node.b, node.optional_input(0), first, [&](Subgraph& body, Value index, Operands arguments) {
        arguments.insert(arguments.begin(), {as_declared(body.b, graph, 0, index),
                                             as_declared(body.b, graph, 1, body.b.scalar(1, DType::kBool))});
        const Operands given = node.call(graph, &body, arguments);
        return LoopState{tensor_of(part_of(given, 0, 1)[0]), part_of(given, 1, end), part_of(given, end)};
      });
  for (Operand& result : std::span(results).subspan(first.carried.size())) result = stacked(node.b, result);
  return results;
}

// Entry `index` of a list attribute, whose entries are 0 by default.
int entry(const Dims& list, size_t index) {
  return index < list.size() ? static_cast<int>(std::clamp<int64_t>(list[index], -kMaxRank - 1, kMaxRank)) : 0;
}

// The operands are the first states and then the sequences.
Operands scan_sequences(const Lowering& node, Builder& b, const Operands& operands) {
  const int64_t count = node.integer("num_scan_inputs");
  expect(count > 0 && count <= std::ssize(operands), "it cannot scan {} of {} inputs", count, operands.size());
  const size_t states = operands.size() - static_cast<size_t>(count);
  const Operands sequences = part_of(operands, states);
  const Dims axes = node.integers("scan_input_axes");
  const Dims directions = node.integers(node.opset() < 9 ? "directions" : "scan_input_directions");
  const Expr steps = Expr(b, tensor_of(sequences[0])).size(entry(axes, 0));
  for (size_t place = 1; place < sequences.size(); ++place) {
    lower::require(b, steps.equals(b.dim(tensor_of(sequences[place]), entry(axes, place))),
                   "the sequences have different lengths");
  }
  Operands results = iterate(
      b, steps, {.carried = part_of(operands, 0, states)}, [&](Subgraph& body, Value index, Operands arguments) {
        for (size_t place = 0; place < sequences.size(); ++place) {
          Operand& slice = arguments.emplace_back(body.b.gather(
              body.capture(sequences[place].value),
              entry(directions, place) != 0 ? Value(-Expr(body.b, index) - 1) : index, entry(axes, place)));
          slice.element = sequences[place].element;
        }
        const Operands given = node.call(node.graph("body"), &body, arguments);
        return LoopState{kAbsent, part_of(given, 0, states), part_of(given, states)};
      });
  for (size_t place = 0; states + place < results.size(); ++place) {
    Operand& result = results[states + place] = stacked(b, results[states + place]);
    if (entry(node.integers("scan_output_directions"), place) != 0)
      result.value = lower::reverse(b, result.value, b.ints({0}));
    if (const int axis = entry(node.integers("scan_output_axes"), place); axis != 0)
      result.value = lower::move_axis(b, result.value, 0, axis);
  }
  return results;
}

// In opset 8 every input had a batch axis first.
Operands scan_batches(const Lowering& node) {
  if (node.has_input(0)) node.refuse("sequence_lens");
  if (node.reads_outer_values()) node.refuse("opset 8 and a body that reads the outer graph");
  const Operands batched = part_of(node.operands(), 1);
  Operands results = collect(node.b, node.input(1).size(0), [&](Subgraph& outer, Value index) {
    Operands own;
    for (const Operand& operand : batched)
      own.emplace_back(outer.b.gather(outer.capture(tensor_of(operand)), index)).element = operand.element;
    return scan_sequences(node, outer.b, own);
  });
  for (Operand& result : results) result = stacked(node.b, result);
  return results;
}

Operands scan(Lowering& node) {
  return node.opset() < 9 ? scan_batches(node) : scan_sequences(node, node.b, node.operands());
}

constexpr Mapping kMappings[] = {{"If", if_else}, {"Loop", loop}, {"Scan", scan}};

}  // namespace

Mappings control_mappings() { return kMappings; }

}  // namespace thimble::onnx
