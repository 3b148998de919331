// ONNX's stored tensors as constants. Their messages outlast the Module.
#pragma once

#include "graph/builder.h"
#include "import/onnx/external_data.h"

namespace thimble::onnx {

// A TensorProto, and a SparseTensorProto made dense. Both throw Refusal for a type that Thimble lacks.
Value read_tensor(Builder& b, Message tensor, ExternalData& external);
Value read_sparse_tensor(Builder& b, Message sparse, ExternalData& external);

}  // namespace thimble::onnx
