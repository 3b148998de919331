// Imports a frozen graph or a SavedModel: sets up its resources as TensorFlow's loader would, then lowers what the
// outputs need.
#include "import/common/text.h"
#include "import/tensorflow/checkpoint.h"
#include "import/tensorflow/fields.h"
#include "import/tensorflow/mappings.h"
#include "import/tensorflow/ports.h"
#include "import/tensorflow/tensor_proto.h"
#include "import/tensorflow/walker.h"

namespace thimble::tf {
namespace {

// What a node's attributes suggest that an output's type is.
std::optional<DType> suggested_type(const NodeDef& node, int32_t port) {
  for (const char* name :
       {"dtype", "Tout", "output_types", "component_types", "dtypes", "out_type", "output_type", "DstT", "T"}) {
    const Message* attr = node.attr(name);
    if (attr == nullptr) continue;
    const bool is_list = attr->has(field::attr::kList);
    const Dims codes = (is_list ? attr->message(field::attr::kList) : *attr).integers(field::attr::kType);
    const int32_t place = is_list ? port : 0;
    if (place < std::ssize(codes)) return to_dtype(static_cast<TypeCode>(codes[place]));
  }
  return std::nullopt;
}

// For an operator that has no such attribute, a node that takes the tensor first may tell.
DType guess_type(GraphDef& graph, Edge edge) {
  if (const std::optional<DType> own = suggested_type(graph.main()[edge.node], edge.port)) return *own;
  if (decodes_pictures(graph.main()[edge.node])) return DType::kUInt8;
  for (const NodeDef& reader : graph.main().nodes) {
    const Message* type = reader.attr(reader.op == "Cast" ? "SrcT" : "T");
    if (type == nullptr || reader.inputs.empty() || graph.find(graph.main(), reader.inputs[0]) != edge) continue;
    return to_dtype(static_cast<TypeCode>(type->integer(field::attr::kType)));
  }
  return DType::kFloat32;
}

// Nothing if the decoder may give several frames.
std::optional<Dims> picture_dims(const NodeDef& decoder) {
  if (decoder.op == "DecodeGif" || decoder.op == "DecodeImage" || decoder.op == "DecodeWebP") return std::nullopt;
  const Message* attr = decoder.attr("channels");
  const int64_t channels = attr != nullptr ? attr->integer(field::attr::kInteger) : 0;
  return Dims{kUnknownDim, kUnknownDim, channels > 0 ? channels : kUnknownDim};
}

class Importer {
 public:
  explicit Importer(const ImportRequest& request)
      : source_(request),
        graph_(source_.graph, request.custom_operators),
        endpoints_(choose_endpoints(request, source_, graph_)) {}

  Imported run() {
    initialize();
    probe_computed_inputs();
    Imported imported = lower();
    // A variable was taken for a constant until a write to it was found. Seen as state, it can open more branches.
    if (scope_.is_stale()) imported = lower();
    if (scope_.is_stale()) {
      scope_.assume_state();
      imported = lower();
    }
    if (!source_.is_saved_model && imported.unsupported.empty()) scope_.require_trained();
    imported.format = source_.is_saved_model ? "TensorFlow SavedModel" : "TensorFlow GraphDef";
    for (const auto& entry : source_.signatures) imported.signatures.push_back(entry.first);
    if (source_.file) keep_file(imported.module, source_.file->owner);
    return imported;
  }

 private:
  // Constants point into the file, which the caller knows nothing of.
  static void keep_file(Module& module, const std::shared_ptr<const void>& file) {
    const auto keep = [&](ValueInfo& value) {
      if (!value.constant) return;
      value.constant->owner =
          std::make_shared<std::array<std::shared_ptr<const void>, 2>>(std::array{value.constant->owner, file});
    };
    for (Graph& graph : module.graphs) std::for_each(graph.values.begin(), graph.values.end(), keep);
    std::for_each(module.variables.begin(), module.variables.end(), keep);
  }

  // With no init op, those of a graph's nodes that fill tables, and that give variables their first values.
  std::vector<Edge> loose_initializers() const {
    std::vector<Edge> found;
    for (int32_t index = 0; index < std::ssize(graph_.main().nodes); ++index) {
      const NodeDef& node = graph_.main()[index];
      const bool fills_table = node.op.starts_with("InitializeTable") || node.op.starts_with("LookupTableImport");
      const bool starts_variable = !source_.is_saved_model && node.op.starts_with("Assign") && !node.inputs.empty() &&
                                   node.name == std::string(node.inputs[0]) + "/Assign";
      if (fills_table || starts_variable) found.push_back({index, Edge::kControl});
    }
    return found;
  }

  void initialize() {
    scope_.start(true);
    scope_.asset_folder =
        source_.folder.empty() || !source_.is_saved_model ? source_.folder : source_.folder + "assets/";
    scope_.advice = !source_.is_saved_model ? ". Freeze the graph, or export it as a SavedModel"
                                            : ". A SavedModel needs its whole folder, with variables/ and assets/";
    const auto node_named = [&](std::string_view name) {
      return Edge{graph_.resolve(graph_.main(), name).node, Edge::kControl};
    };
    if (!source_.restore_node.empty()) {
      Checkpoint checkpoint(source_.folder);
      scope_.checkpoint = &checkpoint;
      run_setup({node_named(source_.restore_node)}, false);
      scope_.checkpoint = nullptr;
    }
    if (!source_.variables.empty()) restore_listed_variables();
    std::vector<Edge> roots = source_.init_nodes.empty() ? loose_initializers() : std::vector<Edge>();
    for (const std::string_view name : source_.init_nodes) roots.push_back(node_named(name));
    if (!roots.empty()) run_setup(roots, true);
  }

  void restore_listed_variables() {
    Checkpoint checkpoint(source_.folder);
    Module scratch;
    Builder b(scratch);
    for (const StoredVariable& stored : source_.variables) {
      const Value value = checkpoint.read(b, stored.key, stored.extents);
      if (value == Value::kAbsent) continue;
      const NodeDef& node = graph_.main()[graph_.resolve(graph_.main(), stored.tensor).node];
      Resource* variable = scope_.find(b, lower_node(b, scope_, node, {}).at(0));
      expect(variable != nullptr, "\"{}\" is not a variable", std::string(node.name));
      scope_.write(b, *variable, value);
    }
  }

  // What cannot be set up matters only if the outputs turn out to need it.
  void run_setup(const std::vector<Edge>& roots, bool tolerates_errors) {
    Imported scratch;
    scratch.module.custom_operators = graph_.custom_operators();
    Import import(graph_, scope_, scratch);
    import.lists_errors = tolerates_errors;
    start_walk(import, roots, {}).walk();
    if (scratch.unsupported.empty()) return;
    scope_.advice += ". Setting the model up stopped at \"" + scratch.unsupported.begin()->second[0] +
                     "\": " + scratch.unsupported.begin()->first;
  }

  Walker start_walk(Import& import, std::vector<Edge> wanted, const std::vector<Endpoint>& inputs) {
    std::map<Edge, std::string> file_names;
    for (const auto& [tensor, name] : source_.file_names) {
      if (const std::optional<Edge> edge = graph_.find(graph_.main(), tensor)) file_names[*edge] = name;
    }
    std::vector<Edge> fed;
    for (const auto& entry : file_names) fed.push_back(entry.first);
    for (const Endpoint& input : inputs) fed.push_back(input.edge);
    Context* root = import.regions.root();
    Walker walker(import, graph_.main(), root, std::move(wanted), fed);
    for (const auto& [edge, name] : file_names) {
      walker.feed(edge, {Operand::State::kLive, root, {root->region, lower::text_constant(root->region->b, name)}});
    }
    return walker;
  }

  bool is_file_name(Edge edge) {
    return std::any_of(source_.file_names.begin(), source_.file_names.end(),
                       [&](const auto& entry) { return graph_.find(graph_.main(), entry.first) == edge; });
  }

  // The type and shape that the file gives for a tensor.
  ValueInfo declared(const Endpoint& input) {
    const NodeDef& node = graph_.main()[input.edge.node];
    const auto probed = probed_.find(input.edge);
    ValueInfo info = {probed != probed_.end() ? probed->second.encoding : guess_type(graph_, input.edge)};
    info.dims = node.op.starts_with("Placeholder") ? graph_.declared_dims(node) : node.noted_dims(input.edge.port);
    if (const Message* value = node.op == "Const" ? node.attr("value") : nullptr) {
      info.dims = read_shape(value->message(field::attr::kTensor).message(field::tensor::kShape));
    }
    if (!info.dims && decodes_pictures(node)) info.dims = picture_dims(node);
    if (!info.dims && probed != probed_.end()) info.dims = probed->second.dims;
    if (!info.dims) info.dims = input.dims;
    return info;
  }

  // A file does not say what type a computed tensor has, so those that are fed are first lowered as outputs.
  void probe_computed_inputs() {
    Endpoints probe;
    for (int32_t node = 0; node < std::ssize(graph_.main().nodes); ++node) {
      if (is_placeholder(graph_.main()[node])) probe.inputs.push_back({{node, 0}, {}, {}, true});
    }
    for (const Endpoint& input : endpoints_.inputs) {
      const std::string_view op = graph_.main()[input.edge.node].op;
      if (!op.starts_with("Placeholder") && op != "Const") probe.outputs.push_back(input);
    }
    if (probe.outputs.empty()) return;
    try {
      lower(probe,
            [&](const Endpoint& output, const ValueInfo& info) { probed_[output.edge] = {info.encoding, info.dims}; });
    } catch (const Error&) {
      // The part of the graph that a feed replaces need not be sound.
      probed_.clear();
    }
  }

  void feed_inputs(Import& import, Walker& walker, const std::vector<Endpoint>& inputs) {
    Context* root = import.regions.root();
    for (const Endpoint& input : inputs) {
      if (input.is_optional && is_file_name(input.edge)) continue;
      if (input.is_optional && !walker.needs(input.edge)) {
        // Control edges may still come from it.
        walker.feed(input.edge, {Operand::State::kLive, root});
        continue;
      }
      const ValueInfo info = declared(input);
      walker.feed(input.edge,
                  {Operand::State::kLive, root, {root->region, root->region->b.input(info.encoding, info.dims)}});
      import.result.module.inputs.push_back({input.names, info.dims});
      const NodeDef& node = graph_.main()[input.edge.node];
      if (is_placeholder(node)) ++import.result.operators[std::string(node.op)];
    }
  }

  // `on_output` is told of each output that could be lowered.
  Imported lower(const Endpoints& endpoints, FunctionRef<void(const Endpoint&, const ValueInfo&)> on_output) {
    scope_.start(false);
    Imported imported;
    imported.module.custom_operators = graph_.custom_operators();
    Import import(graph_, scope_, imported);
    std::vector<Edge> wanted;
    for (const Endpoint& output : endpoints.outputs) wanted.push_back(output.edge);
    Walker walker = start_walk(import, wanted, endpoints.inputs);
    feed_inputs(import, walker, endpoints.inputs);

    Region& root = *import.regions.root()->region;
    const Operands results = walker.walk();
    std::vector<Place> places;
    for (const Endpoint& output : endpoints.outputs) {
      const Operand result = walker.read(results[places.size()]);
      if (!result.is_live() && imported.unsupported.empty()) {
        throw Error(invalid_argument("\"{}\" is in a branch that is never taken", output.names[0]));
      }
      if (result.is_live()) import.regions.require_taken(result.context, output.names[0]);
      if (result.is_live()) on_output(output, result.place.info());
      places.push_back(result.is_live() ? result.place : Place{&root, root.b.scalar(0)});
      const std::optional<Dims>& dims = result.is_live() ? result.place.info().dims : output.dims;
      imported.module.outputs.push_back({output.names, dims ? dims : output.dims});
    }
    import.regions.finish(root, places);
    return imported;
  }

  Imported lower() {
    return lower(endpoints_, [](const Endpoint& /*output*/, const ValueInfo& /*info*/) {});
  }

  Source source_;
  GraphDef graph_;
  Endpoints endpoints_;
  Scope scope_;
  std::map<Edge, ValueInfo> probed_;
};

}  // namespace
}  // namespace thimble::tf

namespace thimble {

Imported import_tensorflow(const ImportRequest& request) { return tf::Importer(request).run(); }

}  // namespace thimble
