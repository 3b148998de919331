#include "import/tflite/mappings/control.h"

#include "import/tflite/mappings/resources.h"
#include "ops/control.h"

namespace thimble::tflite {
namespace {

// A graph of the file, lowered as a new subgraph.
struct Callee {
  Builder b;
  Values results;
};

Value same_constant(Builder& to, const ValueInfo& constant) { return to.graph().add(constant); }

// The callee gets its own copy of each constant that stays the same, so that it knows its weights and resources. In a
// loop, those are the ones that the body hands on.
Callee lower_callee(const Lowering& node, int32_t graph, size_t first_input, const SourceGraph* loop_body = nullptr) {
  Builder inner = node.b.subgraph();
  const SourceGraph& source = node.scope.context.graph(graph);
  expect(source.inputs.size() + first_input == node.op.inputs.size(), "graph {} takes {} values", graph,
         source.inputs.size());
  Values arguments;
  for (size_t place = 0; place < source.inputs.size(); ++place) {
    const ValueInfo& given = node.b.info(node.input(first_input + place));
    const SourceTensor& parameter = source.tensors[source.inputs[place]];
    // LiteRT resizes a graph's inputs, so their declared ranks need not hold.
    std::optional<Dims> dims = rank_only(parameter);
    if (dims && given.dims && dims->size() != given.dims->size()) dims.reset();
    Value argument = inner.input(given.encoding, dims);
    const bool stays = loop_body == nullptr || loop_body->inputs[place] == loop_body->outputs[place];
    if ((given.constant && stays) || is_handle(node, first_input + place)) argument = same_constant(inner, given);
    arguments.push_back(is_opaque(parameter) ? argument : reinterpret(inner, argument, encoding_of(parameter)));
  }
  Values results = Scope(node.scope.context, source, inner).call(arguments);
  return {std::move(inner), std::move(results)};
}

void give_back(Callee& callee, const std::vector<Encoding>& encodings) {
  expect(callee.results.size() == encodings.size(), "a graph gives {} values instead of {}", callee.results.size(),
         encodings.size());
  for (size_t index = 0; index < encodings.size(); ++index) {
    const Value result = callee.results[index];
    expect(callee.b.type(result) == encodings[index].type, "a graph gives {} instead of {}", callee.b.type(result),
           encodings[index].type);
    callee.b.graph().outputs.push_back(reinterpret(callee.b, result, encodings[index]));
  }
}

std::vector<Encoding> encodings_of(const Builder& b, const Values& values) {
  std::vector<Encoding> encodings;
  for (const Value value : values) encodings.push_back(b.encoding(value));
  return encodings;
}

bool is_same_handle(const Builder& one_graph, Value one, const Builder& other_graph, Value other) {
  return one_graph.type(one) == DType::kInt32 && one_graph.is_constant(one) &&
         one_graph.known_ints(one) == other_graph.known_ints(other);
}

// Branches in the order of the selector's values.
Values choose(Lowering& node, std::span<const int32_t> graphs) {
  Builder& b = node.b;
  std::vector<Callee> branches;
  AttrWords words;
  for (const int32_t graph : graphs) words.push_back(branches.emplace_back(lower_callee(node, graph, 1)).b.index());
  const Callee& first = branches.front();
  const std::vector<Encoding> encodings = encodings_of(first.b, first.results);
  for (Callee& branch : branches) give_back(branch, encodings);
  Values results = b.emit_many(Op::kCase, words, node.inputs(), encodings);
  for (size_t index = 0; index < std::min(results.size(), node.op.outputs.size()); ++index) {
    const bool is_known = node.output_tensor(index).type == TensorType::kResource &&
                          std::ranges::all_of(branches, [&](const Callee& branch) {
                            return is_same_handle(first.b, first.results[index], branch.b, branch.results[index]);
                          });
    if (is_known) results[index] = same_constant(b, first.b.info(first.results[index]));
  }
  return results;
}

}  // namespace

Values if_else(Lowering& node) { return choose(node, {{node[options::If::kElse], node[options::If::kThen]}}); }

Values while_loop(Lowering& node) {
  Builder& b = node.b;
  const Values first = node.inputs();
  const std::vector<Encoding> encodings = encodings_of(b, first);
  const SourceGraph& source = node.scope.context.graph(node[options::While::kBody]);
  expect(source.inputs.size() == first.size() && source.outputs.size() == first.size(),
         "its body must take and give {} values", first.size());
  Callee condition = lower_callee(node, node[options::While::kCondition], 0, &source);
  give_back(condition, {DType::kBool});
  Callee body = lower_callee(node, node[options::While::kBody], 0, &source);
  give_back(body, encodings);
  Values results =
      b.emit_many(Op::kWhile, encode_attrs(WhileAttrs{condition.b.index(), body.b.index()}), first, encodings);
  for (size_t index = 0; index < results.size(); ++index) {
    if (!is_handle(node, index)) continue;
    if (!is_same_handle(b, first[index], body.b, body.results[index])) throw Refusal{"resources that change places"};
    results[index] = first[index];
  }
  return results;
}

Values composite(Lowering& node) {
  Context& context = node.scope.context;
  return Scope(context, context.graph(node[options::Composite::kDecomposition]), node.b).call(node.inputs());
}

// Constants that the graph assigns become first values. Any other work waits for the first run.
Values call_once(Lowering& node) {
  Builder& b = node.b;
  Context& context = node.scope.context;
  const int32_t graph = node[options::CallOnce::kGraph];
  if (!context.initialized.insert(graph).second) return {};
  Builder once = b.subgraph();
  context.initializer = &once.graph();
  Scope(context, context.graph(graph), once).call({});
  context.initializer = nullptr;
  if (once.graph().nodes.empty()) return {};
  const AttrWords has_run = encode_attrs(VariableAttrs{b.variable(b.scalar(0, DType::kBool))});
  once.emit_many(Op::kWriteVariable, has_run, {once.scalar(1, DType::kBool)}, {});
  const Value selector = b.emit(Op::kReadVariable, has_run, {}, DType::kBool);
  return b.emit_many(Op::kCase, {once.index(), b.subgraph().index()}, {selector}, {});
}

}  // namespace thimble::tflite
