// How PyTorch pickles a tensor: a call that names the storage that its elements are in.
#pragma once

#include "graph/graph.h"
#include "import/torch/script/pickle.h"

namespace thimble::torch::script {

struct PickledTensor {
  DType type = DType::kFloat32;
  std::string storage;  // an entry of the archive, in a folder that is named after the pickle
  int64_t offset = 0;
  Dims sizes;
  Dims strides;
  const Pickled* quantizer = nullptr;  // a tuple: the scheme, scales, zero points and any axis
};

// Nothing if the value is not a tensor or a parameter.
std::optional<PickledTensor> as_tensor(const Pickle& pickle, const Pickled& value);

// The list or dict within a call that only states its type; any other value as it is.
const Pickled& untagged(const Pickle& pickle, const Pickled& value);

}  // namespace thimble::torch::script
