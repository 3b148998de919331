// The tables of this folder, one for each file.
#pragma once

#include "import/tensorflow/lowering.h"

namespace thimble::tf {

Mappings arranging_mappings();
Mappings box_mappings();
Mappings color_mappings();
Mappings convolution_mappings();
Mappings ctc_mappings();
Mappings elementwise_mappings();
Mappings indexing_mappings();
Mappings matrix_mappings();
Mappings normalization_mappings();
Mappings pooling_mappings();
Mappings quantize_mappings();
Mappings quantized_mappings();
Mappings random_mappings();
Mappings recurrent_mappings();
Mappings reduction_mappings();
Mappings resampling_mappings();
Mappings search_mappings();
Mappings shape_mappings();
Mappings signal_mappings();

}  // namespace thimble::tf
