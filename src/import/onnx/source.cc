#include "import/onnx/source.h"

#include <set>

#include "graph/quota.h"
#include "import/onnx/fields.h"

namespace thimble::onnx {
namespace {

constexpr int kMaxNesting = 60;

GraphDef read_graph(Message graph, int depth);

Name domain_of(Name given) { return given == "ai.onnx" ? "" : given; }

Opsets read_opsets(const std::vector<Message>& messages) {
  Opsets opsets;
  for (const Message opset : messages)
    opsets[domain_of(opset.text(field::opset::kDomain))] = opset.integer(field::opset::kVersion);
  return opsets;
}

Attributes read_attributes(const std::vector<Message>& messages, int depth) {
  Attributes attributes;
  for (const Message message : messages) {
    Attribute& attribute = attributes[message.text(field::attribute::kName)] = {message};
    if (!message.has(field::attribute::kGraph)) continue;
    attribute.graph = std::make_shared<GraphDef>(read_graph(message.message(field::attribute::kGraph), depth + 1));
  }
  return attributes;
}

std::set<Name> free_names(const GraphDef& graph) {
  std::set<Name> names(graph.outputs.begin(), graph.outputs.end());
  for (const NodeDef& node : graph.nodes) names.insert(node.reads.begin(), node.reads.end());
  for (const Name input : graph.inputs) names.erase(input);
  std::erase_if(names, [&](Name name) { return graph.producers.contains(name) || graph.initializers.contains(name); });
  return names;
}

NodeDef read_node(Message message, int depth) {
  namespace at = field::node;
  NodeDef node = {.name = std::string(message.text(at::kName)),
                  .op = message.text(at::kOp),
                  .domain = domain_of(message.text(at::kDomain)),
                  .overload = message.text(at::kOverload),
                  .inputs = message.texts(at::kInput),
                  .outputs = message.texts(at::kOutput),
                  .attributes = read_attributes(message.messages(at::kAttribute), depth),
                  .reads = {}};
  if (node.name.empty() && !node.outputs.empty()) node.name = node.outputs[0];
  node.reads = node.inputs;
  for (const auto& [name, attribute] : node.attributes) {
    if (attribute.graph) std::ranges::copy(free_names(*attribute.graph), std::back_inserter(node.reads));
  }
  std::erase(node.reads, "");
  return node;
}

void add_nodes(GraphDef& graph, const std::vector<Message>& messages, int depth) {
  Quota::require_stack();
  expect(depth <= kMaxNesting, "graphs nest more than {} deep", kMaxNesting);
  for (const Message message : messages) {
    for (const Name output : graph.nodes.emplace_back(read_node(message, depth)).outputs) {
      expect(output.empty() || graph.producers.emplace(output, graph.nodes.size() - 1).second,
             "two nodes make tensor \"{}\"", std::string(output));
    }
  }
}

GraphDef read_graph(Message message, int depth) {
  namespace at = field::graph;
  GraphDef graph;
  add_nodes(graph, message.messages(at::kNode), depth);
  const auto read_values = [&](uint32_t list) {
    Names names;
    for (const Message value : message.messages(list)) {
      names.push_back(value.text(field::value::kName));
      if (value.has(field::value::kType)) graph.types.emplace(names.back(), value.message(field::value::kType));
    }
    return names;
  };
  graph.inputs = read_values(at::kInput);
  for (const Name input : graph.inputs) {
    expect(!graph.producers.contains(input), "input \"{}\" is also a node's output", std::string(input));
  }
  graph.outputs = read_values(at::kOutput);
  read_values(at::kValueInfo);
  for (const Message tensor : message.messages(at::kInitializer))
    graph.initializers[tensor.text(field::tensor::kName)] = {tensor};
  for (const Message sparse : message.messages(at::kSparseInitializer)) {
    graph.initializers[sparse.message(field::sparse::kValues).text(field::tensor::kName)] = {sparse, true};
  }
  return graph;
}

}  // namespace

std::string NodeDef::full_op() const { return (domain.empty() ? "" : std::string(domain) + ".") + std::string(op); }

ModelDef::ModelDef(Message model)
    : graph(read_graph(model.message(field::model::kGraph), 0)),
      opsets(read_opsets(model.messages(field::model::kOpset))) {
  expect(!graph.outputs.empty() && !opsets.empty(), "the file is cut short or damaged: it has no {}",
         graph.outputs.empty() ? "outputs" : "opset");
  for (const Message message : model.messages(field::model::kFunction)) {
    namespace at = field::function;
    FunctionDef function = {
        {}, read_opsets(message.messages(at::kOpset)), read_attributes(message.messages(at::kDefault), 0)};
    function.opsets.insert(opsets.begin(), opsets.end());
    function.body.inputs = message.texts(at::kInput);
    function.body.outputs = message.texts(at::kOutput);
    add_nodes(function.body, message.messages(at::kNode), 0);
    functions[{domain_of(message.text(at::kDomain)), message.text(at::kName), message.text(at::kOverload)}] =
        std::move(function);
  }
}

const FunctionDef* ModelDef::function(const NodeDef& node) const {
  const auto found = functions.find({node.domain, node.op, node.overload});
  return found != functions.end() ? &found->second : nullptr;
}

}  // namespace thimble::onnx
