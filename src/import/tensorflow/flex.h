// Lowers TensorFlow nodes that another format embeds, such as TFLite's Select TF ("Flex") operators.
#pragma once

#include <string_view>

#include "graph/builder.h"

namespace thimble::tf {

class Scope;

// One for each Module, since the nodes share resources such as tables.
//
// A tensor of TensorFlow's variant type (a list) or resource type is a string tensor here: declare such values as
// DType::kString, and give them to nothing but other Flex nodes, control flow and the ports of subgraphs.
class FlexLowerer {
 public:
  explicit FlexLowerer(Module& module);
  ~FlexLowerer();

  struct Result {
    Values outputs = {};  // may be fewer than the node has, or absent, where nothing can compute them
    // If not empty, nothing was lowered, and this is the key for Imported::unsupported.
    std::string unsupported = {};
  };

  // `node_def` is a serialized NodeDef, which outlasts the Module.
  Result lower(Builder& b, std::string_view node_def, const Values& inputs);

 private:
  std::unique_ptr<Scope> scope_;
};

}  // namespace thimble::tf
