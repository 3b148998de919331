#include "import/onnx/schedule.h"

#include <optional>

#include "graph/error.h"

namespace thimble::onnx {

// Neither walk recurses, since a graph may be one very long chain.
Schedule::Schedule(const GraphDef& graph, const Names& outputs, const std::unordered_set<Name>& given) {
  enum class State : uint8_t { kUnused, kNeeded, kOpen, kDone };
  std::vector<State> states(graph.nodes.size());
  const auto producer = [&](Name name) -> std::optional<size_t> {
    const auto found = graph.producers.find(name);
    return found == graph.producers.end() || given.contains(name) ? std::nullopt : std::optional(found->second);
  };

  std::vector<const NodeDef*> waiting;
  const auto need = [&](const Names& names, const NodeDef* reader) {
    for (const Name name : names) {
      readers[name].push_back(reader);
      const std::optional<size_t> place = producer(name);
      if (place && std::exchange(states[*place], State::kNeeded) == State::kUnused)
        waiting.push_back(&graph.nodes[*place]);
    }
  };
  need(outputs, nullptr);
  while (!waiting.empty()) {
    const NodeDef* node = waiting.back();
    waiting.pop_back();
    need(node->reads, node);
  }

  struct Visit {
    size_t place;
    size_t next_read = 0;
  };
  std::vector<Visit> path;
  const auto open = [&](size_t place) {
    expect(states[place] != State::kOpen, "node \"{}\" depends on itself", graph.nodes[place].name);
    if (states[place] != State::kNeeded) return;
    states[place] = State::kOpen;
    path.push_back({place});
  };
  for (size_t root = 0; root < states.size(); ++root) {
    for (open(root); !path.empty();) {
      const NodeDef& node = graph.nodes[path.back().place];
      if (path.back().next_read == node.reads.size()) {
        states[path.back().place] = State::kDone;
        nodes.push_back(&node);
        path.pop_back();
      } else if (const std::optional<size_t> place = producer(node.reads[path.back().next_read++])) {
        open(*place);
      }
    }
  }
}

}  // namespace thimble::onnx
