// An ONNX file's graphs and functions. Names and tensors stay where they lie in the file.
#pragma once

#include <map>
#include <memory>
#include <tuple>
#include <unordered_map>

#include "import/common/message.h"

namespace thimble::onnx {

using Name = std::string_view;
using Names = std::vector<Name>;
// Each domain's version. The default domain is "".
using Opsets = std::map<Name, int64_t>;

struct GraphDef;

struct Attribute {
  Message message;
  std::shared_ptr<const GraphDef> graph = {};
};
using Attributes = std::map<Name, Attribute>;

struct NodeDef {
  // With its domain before it, unless that is the default one.
  std::string full_op() const;

  std::string name;
  Name op;
  Name domain;
  Name overload;
  Names inputs;  // an empty name is one that is left out
  Names outputs;
  Attributes attributes;
  Names reads;  // the inputs, and what its subgraphs use from outside
};

struct Initializer {
  Message tensor;
  bool is_sparse = false;
};

struct GraphDef {
  std::vector<NodeDef> nodes;
  Names inputs;
  Names outputs;
  std::unordered_map<Name, size_t> producers;  // places in `nodes`
  std::unordered_map<Name, Initializer> initializers;
  std::unordered_map<Name, Message> types;  // those that the file declares
};

struct FunctionDef {
  GraphDef body;
  Opsets opsets;
  Attributes defaults;
};

struct ModelDef {
  explicit ModelDef(Message model);
  // Null if the node does not call one.
  const FunctionDef* function(const NodeDef& node) const;

  GraphDef graph;
  Opsets opsets;
  std::map<std::tuple<Name, Name, Name>, FunctionDef> functions;  // by domain, name and overload
};

}  // namespace thimble::onnx
