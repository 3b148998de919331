// Lowers the nodes of an exported graph, and the graphs that they call.
#pragma once

#include "import/torch/exported/environment.h"
#include "import/torch/exported/gaps.h"

namespace thimble::torch::exported {

class Walker {
 public:
  // Counts each operator that is met.
  Walker(Gaps& gaps, std::map<std::string, int>& counts) : gaps_(gaps), counts_(counts) {}

  // Binds the node's results, and gives their names.
  std::vector<std::string> lower(Environment& within, const Json& node);

 private:
  // The node's arguments, in order.
  using Operands = std::vector<const Json*>;
  using HigherOrder = Data (Walker::*)(Environment&, const Operands&);

  // One for each name among the node's outputs.
  Data results_of(Environment& within, const Json& node, const std::string& name);
  Data stand_ins(Environment& within, const Json& node, Gap gap, const std::vector<std::string>& names);
  Data call(Scope& scope, const Json& graph_argument, const Data& arguments);
  Data call_last(Environment& within, const Operands& operands);
  Data autocast(Environment& within, const Operands& operands);
  Data branch(Environment& within, const Operands& operands);
  Data loop(Environment& within, const Operands& operands);

  Gaps& gaps_;
  std::map<std::string, int>& counts_;
  int depth_ = 0;
};

}  // namespace thimble::torch::exported
