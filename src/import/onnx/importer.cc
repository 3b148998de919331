// Chooses an ONNX model's inputs and outputs, and lowers what lies between them.
#include "import/importer.h"

#include "import/common/refusal.h"
#include "import/onnx/ports.h"
#include "import/onnx/scope.h"

namespace thimble {
namespace onnx {
namespace {

bool holds(const Names& names, Name name) { return std::ranges::find(names, name) != names.end(); }

// Those that have an initializer are constants unless they are asked for.
Names own_inputs(const GraphDef& graph) {
  Names inputs = graph.inputs;
  std::erase_if(inputs, [&](Name name) { return graph.initializers.contains(name); });
  return inputs;
}

// The values that these ports belong to, once each.
Names find_values(const GraphDef& graph, const std::vector<std::string>& asked, const Names& own, const char* role) {
  const auto exists = [&](Name name) {
    return graph.producers.contains(name) || graph.initializers.contains(name) || holds(graph.inputs, name);
  };
  Names names;
  for (const std::string& port : asked) {
    const Name name = exists(port) ? Name(port) : without_suffix(port);
    if (!exists(name)) {
      std::string known;
      for (const Name one : own) known.append(known.empty() ? "" : ", ").append(one);
      throw Error(invalid_argument("there is no tensor named \"{}\". The model's {}s are: {}", port, role, known));
    }
    if (!holds(names, name)) names.push_back(name);
  }
  return names;
}

// Those that are asked for come first, in that order. Gives their values.
Values arrange(const Ports& ports, const std::vector<std::string>& asked, bool keeps_rest,
               std::vector<PortSpec>& specs) {
  Values values;
  const auto add = [&](const Port& port) {
    specs.push_back({.names = {port.name}, .dims = port.dims});
    values.push_back(port.value);
  };
  for (const std::string& name : asked) {
    const auto port = std::ranges::find(ports, name, &Port::name);
    if (port == ports.end()) throw Error(invalid_argument("there is no tensor named \"{}\"", name));
    add(*port);
  }
  for (const Port& port : ports) {
    if (keeps_rest && std::ranges::count(asked, port.name) == 0) add(port);
  }
  return values;
}

class Importer {
 public:
  Importer(const ModelDef& model, const ImportRequest& request) : model_(model), request_(request) {}

  Imported run() {
    const GraphDef& graph = model_.graph;
    const Names own = own_inputs(graph);
    Names fed = find_values(graph, request_.inputs, own, "input");
    const Names fetched =
        request_.outputs.empty() ? graph.outputs : find_values(graph, request_.outputs, graph.outputs, "output");
    const Schedule schedule(graph, fetched, {fed.begin(), fed.end()});
    const bool is_whole =
        fed.empty() && std::ranges::all_of(fetched, [&](Name name) { return holds(graph.outputs, name); });
    for (const Name name : own) {
      if (!holds(fed, name) && (is_whole || schedule.readers.contains(name))) fed.push_back(name);
    }

    Imported imported = {.format = "ONNX"};
    imported.module.custom_operators = request_.custom_operators;
    Builder b(imported.module);
    Context context(model_, request_, imported);
    Scope scope(context, b);
    Ports inputs;
    for (const Name name : fed) scope.bind(name, read_ports(b, name, input_type(name), inputs));
    b.graph().inputs = arrange(inputs, request_.inputs, true, imported.module.inputs);

    results_ = scope.run(schedule, fetched);
    Ports outputs;
    for (size_t place = 0; place < fetched.size(); ++place) {
      const Operand& result = results_[place];
      b.set_name(std::string(fetched[place]));
      if (result.is_refused) outputs.push_back({b.name(), b.graph().add({}), {}});
      if (!result.is_refused) write_ports(b, fetched[place], result, outputs);
    }
    b.graph().outputs = arrange(outputs, request_.outputs, request_.outputs.empty(), imported.module.outputs);
    return imported;
  }

 private:
  // As it is declared, or else as it comes out of the nodes before it.
  Type input_type(Name name) const try {
    const GraphDef& graph = model_.graph;
    const auto declared = graph.types.find(name);
    const bool is_own = !graph.producers.contains(name) && !graph.initializers.contains(name);
    expect(declared != graph.types.end() || !is_own, "input \"{}\" has no type", std::string(name));
    if (is_own) return read_type(declared->second);

    const ImportRequest upstream = {.path = request_.path,
                                    .bytes = request_.bytes,
                                    .outputs = {std::string(name)},
                                    .custom_operators = request_.custom_operators};
    Importer trial(model_, upstream);
    Imported imported = trial.run();
    if (trial.results_[0].is_refused && declared != graph.types.end()) return read_type(declared->second);
    check(unsupported_operators(imported).within("the type of \"{}\" is not declared", std::string(name)));
    return type_of(Builder(imported.module), trial.results_[0]);
  } catch (const Refusal& refusal) {
    throw Error(unsupported("input \"{}\" has {}, which is not supported", std::string(name), refusal.use));
  }

  const ModelDef& model_;
  const ImportRequest& request_;
  Operands results_;
};

std::string_view text_of(const ImportRequest& request) {
  return {reinterpret_cast<const char*>(request.bytes.data()), request.bytes.size()};
}

}  // namespace
}  // namespace onnx

// A model starts with its IR version, and then its producer's name or another early field. A SavedModel starts alike,
// with version 1.
bool is_onnx(const ImportRequest& request) {
  const std::string_view file = onnx::text_of(request);
  return file.size() >= 3 && file[0] == '\x08' && file[1] > 1 && file[1] < 64 &&
         std::string_view("\x12\x1A\x22\x28\x32\x3A\x42").find(file[2]) != std::string_view::npos;
}

Imported import_onnx(const ImportRequest& request) {
  if (!request.signature.empty())
    throw Error(invalid_argument("there is no signature \"{}\". The model has none", request.signature));
  for (const std::string& name : request.inputs) {
    if (std::ranges::count(request.inputs, name) > 1)
      throw Error(invalid_argument("input \"{}\" is named twice", name));
  }
  return onnx::Importer(onnx::ModelDef(Message(onnx::text_of(request))), request).run();
}

}  // namespace thimble
