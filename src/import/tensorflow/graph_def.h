// A GraphDef and its functions, as views of the file.
#pragma once

#include <unordered_map>

#include "graph/builder.h"
#include "import/common/message.h"
#include "import/common/words.h"

namespace thimble::tf {

struct NodeDef {
  NodeDef() = default;
  explicit NodeDef(Message message);

  // Null if it is missing.
  const Message* attr(std::string_view key) const;
  // The names in an attribute that holds a function or a list of them.
  std::vector<std::string_view> functions(std::string_view key) const;
  // What "_output_shapes", which some files have, says of an output.
  std::optional<Dims> noted_dims(size_t port) const;

  std::string_view name;
  std::string_view op;
  std::vector<std::string_view> inputs;
  std::vector<std::pair<std::string_view, Message>> attrs;
};

// No node has more outputs.
inline constexpr int32_t kMaxPort = 1 << 20;

// An output of a node of a Body.
struct Edge {
  static constexpr int32_t kControl = -1;
  auto operator<=>(const Edge& other) const = default;

  int32_t node = 0;
  int32_t port = 0;
};

// The nodes of a graph or a function. A function's arguments are its first nodes, whose operator is "_Arg".
struct Body {
  const NodeDef& operator[](int32_t node) const { return nodes[static_cast<size_t>(node)]; }

  std::string_view name;
  std::vector<NodeDef> nodes;
  std::unordered_map<std::string_view, int32_t> by_name;
  std::unordered_map<std::string_view, int32_t> arguments;  // apart, since a node may have an argument's name
  size_t argument_count = 0;
  std::vector<std::string_view> results;  // spelled as inputs are
  std::vector<std::string_view> result_names;
  std::vector<std::string_view> control_results;
};

class GraphDef {
 public:
  explicit GraphDef(Message message, CustomOperators custom_operators = {});

  const Body& main() const { return main_; }
  CustomOperators custom_operators() const { return custom_operators_; }
  bool has_function(std::string_view name) const { return sources_.contains(name); }
  // Read when it is first asked for.
  const Body& function(std::string_view name);
  // The edge that "node", "node:1" or "^node" names or, in a function, "node:argument:1".
  std::optional<Edge> find(const Body& body, std::string_view spelling);
  Edge resolve(const Body& body, std::string_view spelling);
  // What a Placeholder or the like says of its shape.
  std::optional<Dims> declared_dims(const NodeDef& node) const;

 private:
  int64_t first_port(const NodeDef& node, std::string_view argument);

  Body main_;
  CustomOperators custom_operators_;
  int64_t producer_ = 0;
  std::unordered_map<std::string_view, Message> sources_;
  std::unordered_map<std::string_view, Body> functions_;
};

}  // namespace thimble::tf
