#include "import/onnx/scope.h"

#include "graph/quota.h"
#include "import/common/custom.h"
#include "import/onnx/fields.h"
#include "import/onnx/mappings.h"
#include "import/onnx/registered.h"
#include "import/onnx/tensors.h"

namespace thimble::onnx {
namespace {

constexpr int kMaxDepth = 100;
// Beyond one for each byte of the file.
constexpr int64_t kSpareNodes = 200'000;

Operand refused_operand() {
  Operand operand;
  operand.is_refused = true;
  return operand;
}

// A float32 result is float16 or bfloat16 in the file if the first float input is.
DType inherited_type(DType computed, const Operands& inputs) {
  const auto source =
      std::ranges::find_if(inputs, [](const Operand& input) { return input.element && is_float(*input.element); });
  return source != inputs.end() && computed_as(*source->element) == computed ? *source->element : computed;
}

// Declared dimensions are often stale, so only a rank is taken, and only where none can be worked out.
void assume_declared_rank(Builder& b, Value value, Message declared) {
  const Message tensor = declared.message(field::type::kTensor);
  if (b.has_rank(value) || !tensor.has(field::type::kShape)) return;
  const size_t rank = tensor.message(field::type::kShape).messages(field::shape::kDim).size();
  if (rank > 0 && rank <= kMaxRank) b.assume_dims(value, Dims(rank, kUnknownDim));
}

}  // namespace

Context::Context(const ModelDef& source, const ImportRequest& request, Imported& result)
    : model(source), imported(result), external(request.path), nodes_left(kSpareNodes + std::ssize(request.bytes)) {}

Scope::Scope(Context& shared, Builder& builder)
    : context(shared), b(builder), graph_(shared.model.graph), opsets_(&shared.model.opsets) {}

Scope::Scope(Scope& caller, const GraphDef& graph, Builder& builder)
    : context(caller.context),
      b(builder),
      graph_(graph),
      opsets_(caller.opsets_),
      function_attributes_(caller.function_attributes_),
      depth_(caller.depth_ + 1) {
  if (depth_ > kMaxDepth) throw Error(unsupported("functions recurse, or nest more than {} deep", kMaxDepth));
}

Operands Scope::run(const Schedule& schedule, const Names& outputs) {
  schedule_ = &schedule;
  const std::string caller = b.name();
  for (const NodeDef* node : schedule.nodes) lower_node(*node);
  b.set_name(caller);
  Operands results;
  for (const Name output : outputs) results.push_back(find(output));
  return results;
}

Operands Scope::call(const GraphDef& graph, Subgraph* inner, const Operands& arguments) {
  Scope callee(*this, graph, inner != nullptr ? inner->b : b);
  callee.outer_ = this;
  callee.subgraph_ = inner;
  const auto is_stored = [&](Name input) { return graph.initializers.contains(input); };
  expect(arguments.size() <= graph.inputs.size() &&
             std::all_of(graph.inputs.begin() + std::ssize(arguments), graph.inputs.end(), is_stored),
         "it passes {} values to a graph with {} inputs", arguments.size(), graph.inputs.size());
  return callee.call_with(arguments);
}

Operands Scope::call_function(const FunctionDef& function, const NodeDef& node, const Operands& arguments) {
  Attributes attributes = function.defaults;
  for (const auto& entry : node.attributes) {
    const Attribute* given = attribute(node, entry.first);
    if (given != nullptr && given->graph) throw Refusal{"a graph as an attribute"};
    if (given != nullptr) attributes[entry.first] = *given;
  }
  Scope callee(*this, function.body, b);
  callee.opsets_ = &function.opsets;
  callee.function_attributes_ = &attributes;
  Operands all = arguments;
  expect(all.size() <= function.body.inputs.size(), "it passes {} values to a function with {} inputs", all.size(),
         function.body.inputs.size());
  all.resize(function.body.inputs.size());
  return callee.call_with(all);
}

Operands Scope::call_with(const Operands& arguments) {
  std::unordered_set<Name> given;
  for (size_t place = 0; place < arguments.size(); ++place) {
    bind(graph_.inputs[place], arguments[place]);
    given.insert(graph_.inputs[place]);
  }
  return run(Schedule(graph_, graph_.outputs, given), graph_.outputs);
}

const Attribute* Scope::attribute(const NodeDef& node, Name name) const {
  const auto look_up = [](const Attributes& attributes, Name key) {
    const auto found = attributes.find(key);
    return found != attributes.end() ? &found->second : nullptr;
  };
  const Attribute* own = look_up(node.attributes, name);
  const Name reference = own != nullptr ? own->message.text(field::attribute::kReference) : "";
  return reference.empty()                 ? own
         : function_attributes_ != nullptr ? look_up(*function_attributes_, reference)
                                           : nullptr;
}

int64_t Scope::opset(Name domain) const {
  const auto found = opsets_->find(domain);
  expect(found != opsets_->end() || !domain.empty(), "the model names no opset for the default domain");
  return found != opsets_->end() ? found->second : 1;
}

std::span<const NodeDef* const> Scope::readers(Name name) const {
  const auto found = schedule_->readers.find(name);
  return found != schedule_->readers.end() && !name.empty() ? std::span(found->second)
                                                            : std::span<const NodeDef* const>();
}

const Operand& Scope::find(Name name) {
  if (const auto found = operands_.find(name); found != operands_.end()) return found->second;
  if (const auto stored = graph_.initializers.find(name); stored != graph_.initializers.end()) {
    return operands_[name] = read_initializer(name, stored->second);
  }
  expect(outer_ != nullptr, "tensor \"{}\" is neither an input, a constant nor the output of a node",
         std::string(name));
  return operands_[name] = subgraph_ != nullptr ? capture(*subgraph_, outer_->find(name)) : outer_->find(name);
}

Operand Scope::read_initializer(Name name, const Initializer& initializer) try {
  return typed(b, (initializer.is_sparse ? read_sparse_tensor : read_tensor)(b, initializer.tensor, context.external));
} catch (const Error& error) {
  throw Error(error.status().within("tensor \"{}\"", std::string(name)));
} catch (const Refusal& refusal) {
  context.imported.unsupported["Constant with " + refusal.use].emplace_back(name);
  return refused_operand();
}

void Scope::lower_node(const NodeDef& node) {
  if (--context.nodes_left < 0) throw Error(unsupported("its functions and loops expand to too many nodes"));
  Quota::spend(Quota::kNodeSteps + node.inputs.size() + node.outputs.size());
  const std::string op = node.full_op();
  if (context.counted.insert(&node).second) ++context.imported.operators[op];
  b.set_name(node.name);
  Operands inputs;
  for (const Name input : node.inputs) inputs.push_back(input.empty() ? Operand() : find(input));
  try {
    if (std::ranges::any_of(inputs, &Operand::is_refused)) throw DependsOnRefusal{};
    return keep_results(node, inputs, lower_operator(node, inputs));
  } catch (const DependsOnRefusal&) {
    survey(node, depth_);
  } catch (const Refusal& refusal) {
    report(node, refusal.use);
  } catch (const Error& error) {
    // The innermost node is the one to name.
    if (std::string_view(error.what()).find("\": ") != std::string_view::npos) throw;
    throw Error(error.status().within("{} \"{}\"", op, node.name));
  }
  for (const Name output : node.outputs) operands_.try_emplace(output, refused_operand());
}

Operands Scope::lower_operator(const NodeDef& node, const Operands& inputs) {
  if (lower::is_registered(b.module().custom_operators, node.full_op())) return lower_registered(*this, node, inputs);
  const Mapping* mapping = find_mapping(node.full_op());
  if (const FunctionDef* function = context.model.function(node);
      function != nullptr && (mapping == nullptr || !node.domain.empty())) {
    return call_function(*function, node, inputs);
  }
  if (mapping == nullptr) throw Refusal{};
  if (node.domain.empty() && opset("") > kNewestOpset) {
    throw Error(unsupported("opset {} is newer than the {} that this version knows. Export with an older one",
                            opset(""), kNewestOpset));
  }
  Lowering lowering(*this, node, inputs);
  return mapping->lower(lowering);
}

void Scope::keep_results(const NodeDef& node, const Operands& inputs, Operands results) {
  results.resize(std::max(results.size(), node.outputs.size()));
  for (size_t place = 0; place < node.outputs.size(); ++place) {
    const Name name = node.outputs[place];
    Operand& result = results[place];
    if (readers(name).empty()) continue;
    if (result.is_left_out()) throw Refusal{"output " + std::to_string(place)};
    if (!result.element && !result.is_refused) result.element = inherited_type(b.type(result.value), inputs);
    const auto declared = graph_.types.find(name);
    // Exporters declare one branch's shape for an If.
    if (declared != graph_.types.end() && result.value != kAbsent && node.op != "If" && node.op != "Identity")
      assume_declared_rank(b, result.value, declared->second);
    operands_.try_emplace(name, std::move(result));
  }
}

void Scope::report(const NodeDef& node, const std::string& use) {
  if (context.refused.insert(&node).second)
    context.imported.unsupported[node.full_op() + (use.empty() ? "" : " with " + use)].push_back(node.name);
}

// Reports the unknown operators in a node that cannot be lowered.
void Scope::survey(const NodeDef& node, int depth) {
  if (lower::is_registered(b.module().custom_operators, node.full_op())) return;
  Quota::require_stack();
  const FunctionDef* function = context.model.function(node);
  if (function == nullptr && find_mapping(node.full_op()) == nullptr) return report(node, "");
  const auto survey_all = [&](const GraphDef& graph) {
    if (depth > kMaxDepth || !context.surveyed.insert(&graph).second) return;
    for (const NodeDef& inner : graph.nodes) survey(inner, depth + 1);
  };
  if (function != nullptr) survey_all(function->body);
  for (const auto& entry : node.attributes) {
    if (entry.second.graph) survey_all(*entry.second.graph);
  }
}

}  // namespace thimble::onnx
