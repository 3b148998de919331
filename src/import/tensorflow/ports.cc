#include "import/tensorflow/ports.h"

#include <set>

namespace thimble::tf {
namespace {

// Whether nobody would want this node's output, though nothing reads it.
bool is_housekeeping(const NodeDef& node) {
  constexpr std::string_view kPrefixes[] = {"NoOp",          "Assert",      "Assign", "Save",       "Restore",
                                            "MergeV2",       "Switch",      "Apply",  "Initialize", "Print",
                                            "Variable",      "VarHandleOp", "VarIs",  "IsVar",      "LookupTableImport",
                                            "ResourceApply", "Placeholder"};
  return node.op.ends_with("Summary") ||
         std::any_of(std::begin(kPrefixes), std::end(kPrefixes),
                     [&](std::string_view prefix) { return node.op.starts_with(prefix); });
}

// Which nodes depend on a Placeholder.
std::vector<bool> fed_nodes(const Body& body, const std::vector<std::vector<int32_t>>& readers) {
  std::vector<bool> is_fed(readers.size());
  std::vector<int32_t> pending;
  for (int32_t node = 0; node < std::ssize(readers); ++node) {
    if (is_placeholder(body[node])) pending.push_back(node);
  }
  while (!pending.empty()) {
    const int32_t node = pending.back();
    pending.pop_back();
    if (!is_fed[node]) pending.insert(pending.end(), readers[node].begin(), readers[node].end());
    is_fed[node] = true;
  }
  return is_fed;
}

// The nodes that nothing reads. Constants, what conditionals and loops leave over, and whatever no input affects count
// only if there is nothing better.
std::vector<int32_t> graph_ends(GraphDef& graph) {
  const Body& body = graph.main();
  std::vector<std::vector<int32_t>> readers(body.nodes.size());
  std::vector<bool> is_read(body.nodes.size());
  std::vector<bool> is_left_over(body.nodes.size());
  for (int32_t node = 0; node < std::ssize(readers); ++node) {
    for (const std::string_view input : body[node].inputs) {
      const std::optional<Edge> edge = graph.find(body, input);
      if (!edge) continue;
      readers[edge->node].push_back(node);
      is_read[edge->node] = true;
      if (body[node].op == "Identity" && body[edge->node].op == "Switch") is_left_over[node] = true;
    }
  }
  const std::vector<bool> is_fed = fed_nodes(body, readers);
  std::map<int, std::vector<int32_t>> by_rank;
  for (int32_t node = 0; node < std::ssize(readers); ++node) {
    if (is_read[node] || is_left_over[node] || is_housekeeping(body[node])) continue;
    by_rank[(is_fed[node] ? 0 : 2) + (body[node].op == "Exit" || body[node].op == "Const" ? 1 : 0)].push_back(node);
  }
  expect(!by_rank.empty(), "the graph has no output of its own. Name one with --output");
  return by_rank.begin()->second;
}

class Namer {
 public:
  Namer(GraphDef& graph, std::span<const Alias> aliases) : graph_(graph), aliases_(aliases) {}

  Endpoint named(const std::string& name) const {
    const std::optional<Edge> own = name.starts_with('^') ? std::nullopt : graph_.find(graph_.main(), name);
    if (own) return at(*own, name);
    for (const Alias& alias : aliases_) {
      if (alias.name == name) return of(alias);
    }
    throw Error(invalid_argument("the model has no tensor \"{}\"", name));
  }

  Endpoint of(const Alias& alias) const { return at(graph_.resolve(graph_.main(), alias.tensor), alias.name); }

  Endpoint at(Edge edge, const std::string& first_name = {}) const {
    expect(edge.port != Edge::kControl, "a signature names a node rather than a tensor");
    Endpoint endpoint = {edge, {}};
    const auto add = [&](const std::string& name) {
      if (!name.empty() && std::count(endpoint.names.begin(), endpoint.names.end(), name) == 0)
        endpoint.names.push_back(name);
    };
    add(first_name);
    const std::string node(graph_.main()[edge.node].name);
    if (edge.port == 0) add(node);
    add(node + ":" + std::to_string(edge.port));
    for (const Alias& alias : aliases_) {
      if (graph_.find(graph_.main(), alias.tensor) != edge) continue;
      add(alias.name);
      endpoint.dims = alias.dims;
    }
    return endpoint;
  }

 private:
  GraphDef& graph_;
  std::span<const Alias> aliases_;
};

// A tensor's name wins over a signature's.
void drop_shadowed_aliases(GraphDef& graph, std::vector<Endpoint>& endpoints) {
  std::set<Edge> edges;
  for (const Endpoint& endpoint : endpoints) edges.insert(endpoint.edge);
  for (Endpoint& endpoint : endpoints) {
    std::erase_if(endpoint.names, [&](const std::string& name) {
      const std::optional<Edge> own = graph.find(graph.main(), name);
      return own && *own != endpoint.edge && edges.contains(*own);
    });
  }
}

std::vector<Endpoint> choose_inputs(const ImportRequest& request, GraphDef& graph, std::span<const Alias> aliases) {
  const Namer namer(graph, aliases);
  std::vector<Endpoint> inputs;
  std::set<Edge> taken;
  const auto add = [&](Endpoint endpoint, bool is_optional) {
    endpoint.is_optional = is_optional;
    const bool is_new = taken.insert(endpoint.edge).second;
    if (is_new) inputs.push_back(std::move(endpoint));
    return is_new;
  };
  for (const std::string& name : request.inputs) {
    if (!add(namer.named(name), false)) throw Error(invalid_argument("\"{}\" is named twice as an input", name));
  }
  for (const Alias& alias : request.inputs.empty() ? aliases : std::span<const Alias>()) {
    add(namer.of(alias), !request.outputs.empty());
  }
  for (int32_t node = 0; node < std::ssize(graph.main().nodes); ++node) {
    if (is_placeholder(graph.main()[node])) add(namer.at({node, 0}), true);
  }
  return inputs;
}

std::vector<Endpoint> choose_outputs(const ImportRequest& request, GraphDef& graph, std::span<const Alias> aliases) {
  const Namer namer(graph, aliases);
  std::vector<Endpoint> outputs;
  for (const std::string& name : request.outputs) outputs.push_back(namer.named(name));
  if (!outputs.empty()) return outputs;
  for (const Alias& alias : aliases) outputs.push_back(namer.of(alias));
  if (!outputs.empty()) return outputs;
  for (const int32_t node : graph_ends(graph)) outputs.push_back(namer.at({node, 0}));
  return outputs;
}

}  // namespace

bool is_placeholder(const NodeDef& node) { return node.op == "Placeholder" || node.op == "PlaceholderV2"; }

bool decodes_pictures(const NodeDef& node) {
  constexpr std::string_view kDecoders[] = {"DecodeAndCropJpeg", "DecodeBmp", "DecodeGif", "DecodeImage",
                                            "DecodeJpeg",        "DecodePng", "DecodeWebP"};
  return std::find(std::begin(kDecoders), std::end(kDecoders), node.op) != std::end(kDecoders);
}

Endpoints choose_endpoints(const ImportRequest& request, const Source& source, GraphDef& graph) {
  const Signature* found = source.find_signature(request.signature);
  if (found == nullptr && request.outputs.empty() && !source.signatures.empty()) {
    throw Error(invalid_argument("the model has no default signature. Choose one of {} with --signature",
                                 source.signature_list()));
  }
  const Signature signature = found != nullptr ? *found : Signature();
  Endpoints endpoints = {choose_inputs(request, graph, signature.inputs),
                         choose_outputs(request, graph, signature.outputs)};
  drop_shadowed_aliases(graph, endpoints.inputs);
  drop_shadowed_aliases(graph, endpoints.outputs);
  return endpoints;
}

}  // namespace thimble::tf
