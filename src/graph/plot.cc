#include "graph/plot.h"

#include <map>

namespace thimble {
namespace {

// Light enough for black text, and told apart with any colour vision.
constexpr const char* kBackendColours[] = {"#9ecbf0", "#ffc966", "#8fd9b6", "#e6b3d1", "#f5ee8f", "#c4b5f0"};
constexpr const char* kNoWorkColour = "#e4e4e4";
constexpr const char* kUntakenColour = "#ff8a7a";
constexpr const char* kPortColour = "#ffffff";

class Drafter {
 public:
  Drafter(const Session& session, std::span<const Placement> placements)
      : session_(session), placement_(placements.data()) {}

  Diagram draw() {
    for (; subgraph_ < session_.frames().size(); ++subgraph_) {
      for (size_t index = 0; index < frame().subgraph().inputs.size(); ++index) {
        makers_[&frame().input(index)] = diagram_.boxes.size();
        add_port("input", session_.model().inputs(), frame().subgraph().inputs[index], index, {});
      }
      for (const Node& node : frame().nodes()) add_node(node, *placement_++);
      for (size_t index = 0; index < frame().subgraph().outputs.size(); ++index) {
        Tensor* output = &frame().output(index);
        add_port("output", session_.model().outputs(), frame().subgraph().outputs[index], index,
                 sources_of({&output, 1}));
      }
    }
    return std::move(diagram_);
  }

 private:
  const Frame& frame() const { return session_.frames()[subgraph_]; }

  std::string describe(const Tensor& tensor) const {
    const auto index = static_cast<uint32_t>(&tensor - &frame().tensor(0));
    const bool has_shape = !frame().planned_stages().empty() && frame().has_shape(index);
    Text text;
    text.format(has_shape ? "{} {}" : "{}", {tensor.type, tensor.shape});
    return text.c_str();
  }

  std::vector<size_t> sources_of(std::span<Tensor*> inputs) const {
    std::vector<size_t> sources;
    for (const Tensor* input : inputs) {
      if (const auto maker = makers_.find(input); maker != makers_.end()) sources.push_back(maker->second);
    }
    std::ranges::sort(sources);
    sources.erase(std::unique(sources.begin(), sources.end()), sources.end());
    return sources;
  }

  const char* colour_of(const Placement& placement) const {
    if (placement.role != Frame::Role::kStep) return kNoWorkColour;
    if (placement.backend.empty()) return kUntakenColour;
    // Each backend before its own has refused it.
    return kBackendColours[placement.refusals.size() % std::size(kBackendColours)];
  }

  void add_port(const std::string& kind, std::span<const Port> ports, uint32_t tensor, size_t index,
                std::vector<size_t> sources) {
    const auto port = std::ranges::find(ports, tensor, &Port::tensor);
    const std::string name = subgraph_ != 0        ? std::to_string(index) + " of subgraph " + std::to_string(subgraph_)
                             : port != ports.end() ? port->name()
                                                   : "that was not asked for";
    diagram_.boxes.push_back(
        {subgraph_, {kind, name, describe(frame().tensor(tensor))}, kPortColour, std::move(sources)});
  }

  void add_node(const Node& node, const Placement& placement) {
    const std::string title = placement.op + (placement.backend.empty() ? " " : " on ") + placement.place();
    const std::string result = node.outputs.empty() ? "" : describe(node.output());
    diagram_.boxes.push_back(
        {subgraph_, {title, placement.name, result}, colour_of(placement), sources_of(node.inputs)});
    for (const Tensor* output : node.outputs) makers_[output] = diagram_.boxes.size() - 1;
  }

  const Session& session_;
  const Placement* placement_;  // the next node's
  size_t subgraph_ = 0;
  std::map<const Tensor*, size_t> makers_;
  Diagram diagram_;
};

// Inside a label, Graphviz gives meanings to backslashes and to HTML's entities.
std::string escaped(std::string_view text) {
  std::string label;
  for (const char letter : text) {
    if (letter == '"' || letter == '\\') label += '\\';
    label += static_cast<unsigned char>(letter) < ' ' ? '?' : letter;
    if (letter == '&') label += "amp;";
  }
  return label;
}

}  // namespace

Diagram diagram_of(const Session& session, std::span<const Placement> placements) {
  return Drafter(session, placements).draw();
}

std::string to_dot(const Diagram& diagram) {
  std::string dot = "digraph model {\n  node [shape=box, style=\"rounded,filled\", fontname=sans, fontsize=11];\n";
  for (size_t index = 0; index < diagram.boxes.size(); ++index) {
    const Diagram::Box& box = diagram.boxes[index];
    const std::string id = 'n' + std::to_string(index);
    dot += "  " + id + " [fillcolor=\"" + box.colour + "\", label=\"";
    for (const std::string& line : box.lines) dot += (&line == box.lines.data() ? "" : "\\n") + escaped(line);
    dot += "\"];\n";
    for (const size_t source : box.sources) dot += "  n" + std::to_string(source) + " -> " + id + ";\n";
  }
  return dot + "}\n";
}

}  // namespace thimble
