// All the tables of mappings.
#pragma once

#include "import/onnx/lowering.h"

namespace thimble::onnx {

// Of the default domain. A later one may change what an operator means.
inline constexpr int64_t kNewestOpset = 29;

// One for each file of ops/.
Mappings attention_mappings();
Mappings casts_mappings();
Mappings contrib_fused_mappings();
Mappings contrib_quantized_mappings();
Mappings contrib_transformers_mappings();
Mappings control_mappings();
Mappings elementwise_mappings();
Mappings generators_mappings();
Mappings images_mappings();
Mappings indexing_mappings();
Mappings linear_attention_mappings();
Mappings losses_mappings();
Mappings matrices_mappings();
Mappings normalization_mappings();
Mappings packing_mappings();
Mappings quantization_mappings();
Mappings recurrent_mappings();
Mappings reductions_mappings();
Mappings sequences_mappings();
Mappings shapes_mappings();
Mappings signal_mappings();
Mappings strings_mappings();
Mappings windows_mappings();

// Null if the operator is unknown.
const Mapping* find_mapping(std::string_view op);

}  // namespace thimble::onnx
