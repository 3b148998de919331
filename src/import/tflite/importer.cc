// Chooses a TFLite model's graph and ports.
#include "import/importer.h"

#include "import/tflite/fields.h"
#include "import/tflite/scope.h"

namespace thimble {
namespace tflite {
namespace {

using Aliases = std::vector<SourceSignature::Alias>;

// By default the one for the first graph, which is what LiteRT's interpreter runs.
SourceSignature choose_signature(const SourceModel& model, const std::string& key) {
  std::string known;
  for (const SourceSignature& signature : model.signatures) {
    if (key.empty() ? signature.graph == 0 : signature.key == key) return signature;
    known.append(known.empty() ? "" : ", ").append(signature.key);
  }
  if (key.empty()) return {};
  throw Error(invalid_argument("there is no signature \"{}\". The model has {}", key, known.empty() ? "none" : known));
}

// A graph's inputs or its outputs.
class Ports {
 public:
  Ports(const SourceGraph& graph, Operands own, const Aliases& aliases, const Aliases& other_aliases, const char* role)
      : graph_(graph), own_(own), aliases_(aliases), other_aliases_(other_aliases), role_(role) {}

  void add(int32_t tensor, const std::string& asked_as = "") {
    const SourceTensor& source = graph_.tensors[tensor];
    PortSpec& spec = specs.emplace_back(PortSpec{.names = {}, .dims = declared_dims(source)});
    const auto add_name = [&](std::string_view name) {
      if (!name.empty() && std::ranges::count(spec.names, name) == 0) spec.names.emplace_back(name);
    };
    add_name(source.name);
    for (const auto& alias : aliases_) {
      if (alias.tensor == tensor) add_name(alias.name);
    }
    add_name(asked_as);
    if (spec.names.empty()) add_name(default_name(tensor));
    if (spec.dims && spec.dims->size() == source.shape.size())
      spec.usual_dims = Dims(source.shape.begin(), source.shape.end());
    tensors.push_back(tensor);
  }

  void add_named(const std::vector<std::string>& names) {
    for (const std::string& name : names) add(find(name), name);
  }

  bool is_own(int32_t tensor) const { return std::ranges::count(own_, tensor) != 0; }

  std::vector<int32_t> tensors;
  std::vector<PortSpec> specs;

 private:
  std::string default_name(int32_t tensor) const {
    return role_ + ("_" + std::to_string(std::ranges::find(own_, tensor) - own_.begin()));
  }

  // A tensor's name wins over a signature's. Several tensors may have one name, so the graph's own ports come first.
  int32_t find(const std::string& name) const {
    for (const int32_t tensor : own_) {
      if (graph_.tensors[tensor].name == name) return tensor;
    }
    const auto named = std::ranges::find(graph_.tensors, name, &SourceTensor::name);
    if (named != graph_.tensors.end()) return static_cast<int32_t>(named - graph_.tensors.begin());
    for (const Aliases* aliases : {&aliases_, &other_aliases_}) {
      const auto alias = std::ranges::find(*aliases, name, &SourceSignature::Alias::name);
      if (alias != aliases->end()) return alias->tensor;
    }
    std::string known;
    for (const int32_t tensor : own_) {
      const std::string_view own_name = graph_.tensors[tensor].name;
      if (own_name.empty() && name == default_name(tensor)) return tensor;
      known.append(known.empty() ? "" : ", ").append(own_name.empty() ? default_name(tensor) : own_name);
    }
    throw Error(invalid_argument("there is no tensor named \"{}\". The model's {}s are: {}", name, role_, known));
  }

  const SourceGraph& graph_;
  Operands own_;
  const Aliases& aliases_;
  const Aliases& other_aliases_;
  const char* role_;
};

void lower_graph(Scope& scope, const SourceSignature& signature, const ImportRequest& request) {
  const SourceGraph& graph = scope.source;
  Ports inputs(graph, graph.inputs, signature.inputs, signature.outputs, "input");
  Ports outputs(graph, graph.outputs, signature.outputs, signature.inputs, "output");
  inputs.add_named(request.inputs);
  outputs.add_named(request.outputs);
  for (const int32_t tensor : request.outputs.empty() ? graph.outputs : Operands()) outputs.add(tensor);

  std::vector<bool> is_fed(graph.tensors.size());
  const auto feed = [&](int32_t tensor) {
    const SourceTensor& source = graph.tensors[tensor];
    if (is_fed[tensor]) throw Error(invalid_argument("input \"{}\" is named twice", std::string(source.name)));
    is_fed[tensor] = true;
    scope.feed(tensor, scope.b.input(encoding_of(source), rank_only(source)));
  };
  std::ranges::for_each(inputs.tensors, feed);
  const std::vector<bool> is_read = scope.select(outputs.tensors);
  const bool is_whole =
      request.inputs.empty() && std::ranges::all_of(outputs.tensors, [&](int32_t one) { return outputs.is_own(one); });
  for (const int32_t tensor : graph.inputs) {
    if (is_fed[tensor] || !(is_whole || is_read[tensor])) continue;
    inputs.add(tensor);
    feed(tensor);
  }

  Module& module = scope.b.module();
  module.graphs[0].outputs = scope.lower(outputs.tensors);
  module.inputs = std::move(inputs.specs);
  module.outputs = std::move(outputs.specs);
  for (PortSpec& input : module.inputs) input.is_resizable = true;
}

}  // namespace

Imported lower_model(const SourceModel& model, const ImportRequest& request) {
  Imported imported = {.format = "TFLite"};
  imported.module.custom_operators = request.custom_operators;
  for (const SourceSignature& signature : model.signatures) imported.signatures.emplace_back(signature.key);
  const SourceSignature signature = choose_signature(model, request.signature);
  try {
    Context context(model, imported);
    Scope scope(context, model.graphs[signature.graph], Builder(imported.module));
    lower_graph(scope, signature, request);
  } catch (const Refusal& refusal) {
    throw Error(unsupported("inputs and outputs with {} are not supported", refusal.what));
  }
  return imported;
}

}  // namespace tflite

bool is_tflite(const ImportRequest& request) {
  const std::string_view file(reinterpret_cast<const char*>(request.bytes.data()), request.bytes.size());
  return file.size() >= sizeof(uint32_t) && file.substr(sizeof(uint32_t)).starts_with(tflite::fields::kIdentifier);
}

Imported import_tflite(const ImportRequest& request) {
  return tflite::lower_model(tflite::read_model(request.bytes), request);
}

}  // namespace thimble
