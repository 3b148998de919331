// The tables of mappings, one from each file of this folder. Of an operator's overloads, the first that fits is taken.
#pragma once

#include "import/torch/aten/call.h"

namespace thimble::torch {

using Mappings = std::span<const Mapping>;

Mappings activation_mappings();
Mappings arranging_mappings();
Mappings attention_mappings();
Mappings binary_mappings();
Mappings convolution_mappings();
Mappings factory_mappings();
Mappings indexing_mappings();
Mappings normalization_mappings();
Mappings ordering_mappings();
Mappings padding_mappings();
Mappings pooling_mappings();
Mappings product_mappings();
Mappings quantization_mappings();
Mappings query_mappings();
Mappings random_mappings();
Mappings recurrent_mappings();
Mappings reduction_mappings();
Mappings resampling_mappings();
Mappings scatter_mappings();
Mappings spectral_mappings();
Mappings splitting_mappings();
Mappings unary_mappings();
Mappings view_mappings();
Mappings vision_mappings();

}  // namespace thimble::torch
