// Values that cannot be had: the results of unsupported operators, and inputs that are not fed. The import goes on past
// them, and they matter only if an output turns out to need one.
#pragma once

#include "graph/builder.h"

namespace thimble::torch::exported {

struct Gap {
  std::string use;  // the operator, or its use, that is not supported; empty for an input
  std::string name;
};

class Gaps {
 public:
  // Stand-ins for what a node would have made of these inputs. One in a subgraph, or with no results, always matters.
  Values add(Builder& b, Gap gap, Values inputs, const std::vector<ValueInfo>& results);
  // Drops all that depends on a gap from the main graph, and gives those that its outputs need; or with `all`, its
  // state and its checks too.
  std::vector<Gap> settle(Graph& graph, bool all) const;

 private:
  std::vector<Gap> gaps_;
  std::vector<size_t> certain_;
};

}  // namespace thimble::torch::exported
