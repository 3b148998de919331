#include "import/tensorflow/graph_def.h"

#include "import/common/custom.h"
#include "import/tensorflow/fields.h"
#include "import/tensorflow/mappings.h"
#include "import/tensorflow/tensor_proto.h"

namespace thimble::tf {
namespace {

// Until this version of the format, a Placeholder whose shape was unknown had the shape of a scalar.
constexpr int64_t kFirstScalarPlaceholder = 22;

void add_node(Body& body, NodeDef node) {
  expect(body.by_name.emplace(node.name, static_cast<int32_t>(body.nodes.size())).second, "two nodes are named \"{}\"",
         std::string(node.name));
  body.nodes.push_back(std::move(node));
}

Body read_function(Message message) {
  const Message signature = message.message(field::function::kSignature);
  Body body;
  body.name = signature.text(field::op::kName);
  for (const Message argument : signature.messages(field::op::kInput)) {
    NodeDef& node = body.nodes.emplace_back();
    node.name = argument.text(field::argument::kName);
    node.op = "_Arg";
  }
  body.argument_count = body.nodes.size();
  for (const Message node : message.messages(field::function::kNode)) add_node(body, NodeDef(node));
  std::unordered_map<std::string_view, std::string_view> results;
  for (const auto& [name, spelling] : message.entries(field::function::kResult)) results[name] = spelling.bytes();
  for (const Message result : signature.messages(field::op::kOutput)) {
    body.result_names.push_back(result.text(field::argument::kName));
    body.results.push_back(results[body.result_names.back()]);
  }
  for (const auto& entry : message.entries(field::function::kControlResult)) {
    body.control_results.push_back(entry.second.bytes());
  }
  for (size_t index = 0; index < body.argument_count; ++index) {
    body.arguments.emplace(body.nodes[index].name, static_cast<int32_t>(index));
  }
  return body;
}

// How many tensors an output argument has, given the attribute with their number or their types.
int64_t list_length(const NodeDef& node, std::string_view key) {
  const Message* attr = node.attr(key);
  if (attr == nullptr) return 0;
  if (!attr->has(field::attr::kList)) return std::clamp<int64_t>(attr->integer(field::attr::kInteger), 0, INT32_MAX);
  return std::ssize(attr->message(field::attr::kList).integers(field::attr::kType));
}

}  // namespace

NodeDef::NodeDef(Message message)
    : name(message.text(field::node::kName)),
      op(message.text(field::node::kOp)),
      inputs(message.texts(field::node::kInput)),
      attrs(message.entries(field::node::kAttr)) {
  expect(!op.empty(), "the file is damaged: a node has no operator");
}

const Message* NodeDef::attr(std::string_view key) const {
  const auto found = std::find_if(attrs.begin(), attrs.end(), [&](const auto& entry) { return entry.first == key; });
  return found != attrs.end() ? &found->second : nullptr;
}

std::vector<std::string_view> NodeDef::functions(std::string_view key) const {
  const Message* value = attr(key);
  expect(value != nullptr, "attribute \"{}\" is missing", std::string(key));
  if (value->has(field::attr::kFunction))
    return {value->message(field::attr::kFunction).text(field::attr::kFunctionName)};
  std::vector<std::string_view> names;
  for (const Message function : value->message(field::attr::kList).messages(field::attr::kFunctions)) {
    names.push_back(function.text(field::attr::kFunctionName));
  }
  expect(!names.empty(), "attribute \"{}\" names no function", std::string(key));
  return names;
}

std::optional<Dims> NodeDef::noted_dims(size_t port) const {
  const Message* noted = attr("_output_shapes");
  if (noted == nullptr) return std::nullopt;
  const std::vector<Message> shapes = noted->message(field::attr::kList).messages(field::attr::kShape);
  return port < shapes.size() ? read_shape(shapes[port]) : std::nullopt;
}

GraphDef::GraphDef(Message message, CustomOperators custom_operators)
    : custom_operators_(custom_operators),
      producer_(message.message(field::graph::kVersions).integer(field::versions::kProducer)) {
  for (const Message node : message.messages(field::graph::kNode)) add_node(main_, NodeDef(node));
  for (const Message library : message.messages(field::graph::kLibrary)) {
    for (const Message function : library.messages(field::library::kFunction)) {
      sources_[function.message(field::function::kSignature).text(field::op::kName)] = function;
    }
  }
}

const Body& GraphDef::function(std::string_view name) {
  if (const auto known = functions_.find(name); known != functions_.end()) return known->second;
  expect(has_function(name), "the file has no function \"{}\"", std::string(name));
  return functions_[name] = read_function(sources_[name]);
}

int64_t GraphDef::first_port(const NodeDef& node, std::string_view argument) {
  if (has_function(node.op)) {
    const std::vector<std::string_view>& names = function(node.op).result_names;
    return std::find(names.begin(), names.end(), argument) - names.begin();
  }
  if (lower::is_registered(custom_operators_, node.op)) {
    const std::vector<std::string_view> names = lower::output_names(custom_operators_, node.op);
    return names[0].empty() ? 0 : std::ranges::find(names, argument) - names.begin();
  }
  int64_t port = 0;
  for (const std::string_view output : split_text(output_arguments(node.op), ' ')) {
    const size_t star = output.find('*');
    if (output.substr(0, star) == argument) break;
    port += star == std::string_view::npos ? 1 : list_length(node, output.substr(star + 1));
  }
  return port;
}

std::optional<Edge> GraphDef::find(const Body& body, std::string_view spelling) {
  const bool is_control = spelling.starts_with('^');
  const std::vector<std::string_view> parts = split_text(spelling.substr(is_control ? 1 : 0), ':');
  if (parts.empty() || parts.size() > (&body == &main_ ? 2 : 3)) return std::nullopt;
  const bool is_argument =
      body.arguments.contains(parts[0]) && (is_control ? !body.by_name.contains(parts[0]) : parts.size() == 1);
  const auto& names = is_argument ? body.arguments : body.by_name;
  const auto found = names.find(parts[0]);
  if (found == names.end()) return std::nullopt;
  if (parts.size() == 1) return Edge{found->second, is_control ? Edge::kControl : 0};
  const int64_t index = parse_integer(parts.back()).value_or(-1);
  const int64_t first = parts.size() == 3 ? first_port(body[found->second], parts[1]) : 0;
  if (index < 0 || index > kMaxPort - first) return std::nullopt;
  return Edge{found->second, static_cast<int32_t>(first + index)};
}

Edge GraphDef::resolve(const Body& body, std::string_view spelling) {
  const std::optional<Edge> edge = find(body, spelling);
  if (!edge) throw Error(invalid_model("the graph reads \"{}\", which it does not have", std::string(spelling)));
  return *edge;
}

std::optional<Dims> GraphDef::declared_dims(const NodeDef& node) const {
  const Message* shape = node.attr("shape");
  std::optional<Dims> dims = shape != nullptr ? read_shape(shape->message(field::attr::kShape)) : std::nullopt;
  if (dims && dims->empty() && node.op == "Placeholder" && producer_ < kFirstScalarPlaceholder) dims.reset();
  return dims ? dims : node.noted_dims(0);
}

}  // namespace thimble::tf
