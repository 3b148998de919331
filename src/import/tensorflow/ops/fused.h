// The steps that Grappler fuses into a convolution, a product or a batch norm.
#pragma once

#include "import/tensorflow/lowering.h"

namespace thimble::tf {

class DataFormat;

// By its operator's name, such as "Relu6".
Value apply_fused_activation(const Lowering& node, const std::string& name, Value x);

// Applies the node's fused_ops, if it has any, to a channels-last result. Their arguments start at input 2.
Value apply_fused_steps(const Lowering& node, const DataFormat& format, Value x);

}  // namespace thimble::tf
