// thimble inspect.
#include <set>

#include "cli/convert.h"
#include "cli/drawing.h"
#include "cli/errors.h"
#include "cli/inputs.h"
#include "cli/loading.h"
#include "cli/platform.h"
#include "cli/profile.h"
#include "ops/custom.h"

namespace thimble::cli {
namespace {

std::vector<PortReport> describe_ports(const std::vector<PortSpec>& specs, const Graph& graph, const Values& values) {
  std::vector<PortReport> ports;
  for (const PortSpec& spec : specs) {
    const Encoding& encoding = graph[values.at(ports.size())].encoding;
    ports.push_back({spec.names, encoding.type, spec.dims ? std::optional(Shape(*spec.dims)) : std::nullopt,
                     encoding.scales, encoding.zero_points});
  }
  return ports;
}

std::vector<PortReport> describe_ports(const Model& model, std::span<const Port> own) {
  std::vector<PortReport> ports;
  for (const Port& port : own) {
    const auto& [scales, zero_points, count, axis] = model.tensor(port).quantization;
    ports.push_back({{port.names.begin(), port.names.end()},
                     model.tensor(port).type,
                     port.has_rank ? std::optional(port.dims) : std::nullopt,
                     {scales, scales + count},
                     {zero_points, zero_points + count}});
  }
  return ports;
}

uint64_t weight_bytes(const Program& program) {
  std::set<const void*> seen;
  uint64_t bytes = 0;
  const auto add = [&](const TensorDecl& decl) {
    Tensor tensor;
    decl.describe(tensor);
    if (decl.data == nullptr || tensor.elements() == 0 || !seen.insert(decl.data).second) return;
    if (tensor.type != DType::kString)
      bytes += stored_elements(tensor.layout, tensor.shape) * element_size(tensor.type);
    for (int64_t index = 0; tensor.type == DType::kString && index < tensor.elements(); ++index) {
      bytes += tensor.as<String>()[index].size;
    }
  };
  std::ranges::for_each(program.variables, add);
  for (const Subgraph& subgraph : program.subgraphs) std::ranges::for_each(subgraph.tensors, add);
  return bytes;
}

// Planning reads only the inputs that hold shapes. Pictures and the like stay unwritten, and so take no memory.
Tensor stand_in(DType type, const Shape& shape) {
  if (shape.rank() < 3 || !(is_float(type) || is_8bit(type))) return make_tensor(type, shape);
  Tensor tensor;
  tensor.type = type;
  check(tensor.allocate(shape));
  return tensor;
}

// Leaves the inputs that the Session reads in `inputs`.
Cost plan_cost(Session& session, const std::vector<std::optional<std::string>>& dims, std::vector<Tensor>& inputs) {
  const Model& model = session.model();
  Cost cost;
  for (const Port& port : model.inputs()) {
    cost.input_shapes.push_back(shape_for({port, model.tensor(port)}, dims[inputs.size()]));
    inputs.push_back(stand_in(model.tensor(port).type, cost.input_shapes.back()));
  }
  set_inputs(session, inputs);
  check(session.plan());
  for (const StepReport& step : planned_steps(session, 1)) cost.multiplies += step.multiplies;
  const Frame& frame = session.frames()[0];
  size_t planned_nodes = 0;
  for (const Frame::Stage& stage : frame.planned_stages()) {
    cost.arena_bytes += stage.arena_bytes;
    planned_nodes = stage.end;
  }
  cost.is_complete = planned_nodes == frame.nodes().size();
  return cost;
}

void describe_session(const Model& model, const InspectOptions& options, ModelReport& report) {
  // With the reference last, a node that none of those listed takes is shown rather than refused.
  SessionChoice choice = options.session;
  report.lists_nodes = !choice.backends.empty();
  choice.backends = (report.lists_nodes ? choice.backends : builtin_backends()[0]->name) + ",reference";
  const Owned<Session> session = create_session(model, choice);
  const size_t listed = session->backends().opened().size() - 1;
  require(listed != 0, "none of the backends that are listed has a device");
  report.placements = placements_of(*session, listed);

  std::vector<Tensor> inputs;
  try {
    Cost cost = plan_cost(*session, by_input(model, parse_shapes(options.shapes)), inputs);
    const auto is_untaken = [](const Placement& node) {
      return node.role == Frame::Role::kStep && node.backend.empty();
    };
    if (std::ranges::none_of(report.placements, is_untaken)) report.cost = std::move(cost);
    if (!report.cost) report.why_no_cost = "none of the backends that are listed takes the nodes marked (none)";
  } catch (const Error& error) {
    // Only a guess at the shapes may fail without failing the command.
    if (!options.shapes.empty()) throw;
    report.why_no_cost = error.what();
  }
  if (!options.plot.empty()) write_drawing(diagram_of(*session, report.placements), options.plot);
}

bool has_custom_operators(const ModelReport& report) {
  return std::ranges::any_of(report.compiled_operators,
                             [](const auto& entry) { return is_custom(find_op(entry.first)); });
}

void describe_program(const Model& model, const InspectOptions& options, ModelReport& report) {
  report.inputs = describe_ports(model, model.inputs());
  report.outputs = describe_ports(model, model.outputs());
  for (const Subgraph& subgraph : model.program().subgraphs) {
    for (const NodeDecl& node : subgraph.nodes) ++report.compiled_operators[traits(node.op).name];
  }
  report.weight_bytes = weight_bytes(model.program());
  if (has_custom_operators(report) && options.model.custom_ops.empty() && options.plot.empty()) {
    report.why_no_cost = "it has custom operators; give their library with --custom-ops";
  } else {
    describe_session(model, options, report);
  }
}

void describe_source(Imported imported, const InspectOptions& options, ModelReport& report) {
  report.format = imported.format;
  report.signatures = imported.signatures;
  report.operators = imported.operators;
  report.unsupported = imported.unsupported;
  if (!imported.unsupported.empty() && options.plot.empty()) {
    const Graph& graph = imported.module.graphs[0];
    report.inputs = describe_ports(imported.module.inputs, graph, graph.inputs);
    report.outputs = describe_ports(imported.module.outputs, graph, graph.outputs);
    return;
  }
  const CustomOperators custom = imported.module.custom_operators;
  const Buffer program = compile(std::move(imported));
  describe_program(*open_program(program, custom), options, report);
}

}  // namespace

void inspect_command(const InspectOptions& options) {
  parse_shapes(options.shapes);
  if (!options.plot.empty()) require_drawing_path(options.plot);
  require(!is_same_file(options.model.path, options.plot), "{}: this is the model itself; give --plot another path",
          options.plot);
  const Source source(options.model);
  ModelReport report;
  if (source.is_program()) {
    report.format = "Thimble";
    describe_program(*open_model(options.model), options, report);
  } else {
    within(options.model.path, [&] { describe_source(source.import(), options, report); });
  }
  options.json ? print_json(report) : print_text(report);
}

}  // namespace thimble::cli
