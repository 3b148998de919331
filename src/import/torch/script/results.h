// A method's result as the model's outputs.
#pragma once

#include "import/torch/script/flow.h"

namespace thimble::torch::script {

struct Results {
  Data tensors;                   // or Unknown
  std::vector<std::string> keys;  // for each, the keys of the dicts that it is in, with "/" between; or empty
};

// Goes through tuples, lists, dicts and instances in order, and leaves None out.
Results flatten(Flow& flow, const Datum& result);

// The tensors as a tuple that joins with any other of the same types, whatever their ranks.
Datum without_ranks(Flow& flow, const Data& tensors);
// The tensors of such a join.
Data joined_tensors(const Datum& join);

}  // namespace thimble::torch::script
