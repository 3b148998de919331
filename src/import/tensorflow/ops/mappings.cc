// Gathers the tables of this folder.
#include "import/tensorflow/ops/mappings.h"

namespace thimble::tf {

std::vector<Mappings> numeric_mappings() {
  return {arranging_mappings(),     box_mappings(),         color_mappings(),     convolution_mappings(),
          ctc_mappings(),           elementwise_mappings(), indexing_mappings(),  matrix_mappings(),
          normalization_mappings(), pooling_mappings(),     quantize_mappings(),  quantized_mappings(),
          random_mappings(),        recurrent_mappings(),   reduction_mappings(), resampling_mappings(),
          search_mappings(),        shape_mappings(),       signal_mappings()};
}

}  // namespace thimble::tf
