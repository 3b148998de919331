#include "import/onnx/mappings.h"

#include "import/onnx/operators.h"

namespace thimble {
namespace onnx {
namespace {

const std::map<std::string_view, const Mapping*>& all_mappings() {
  static const auto all = [] {
    std::map<std::string_view, const Mapping*> found;
    for (const Mappings table : {attention_mappings(),
                                 casts_mappings(),
                                 contrib_fused_mappings(),
                                 contrib_quantized_mappings(),
                                 contrib_transformers_mappings(),
                                 control_mappings(),
                                 elementwise_mappings(),
                                 generators_mappings(),
                                 images_mappings(),
                                 indexing_mappings(),
                                 linear_attention_mappings(),
                                 losses_mappings(),
                                 matrices_mappings(),
                                 normalization_mappings(),
                                 packing_mappings(),
                                 quantization_mappings(),
                                 recurrent_mappings(),
                                 reductions_mappings(),
                                 sequences_mappings(),
                                 shapes_mappings(),
                                 signal_mappings(),
                                 strings_mappings(),
                                 windows_mappings()}) {
      for (const Mapping& mapping : table) found[mapping.name] = &mapping;
    }
    return found;
  }();
  return all;
}

}  // namespace

const Mapping* find_mapping(std::string_view op) {
  const auto found = all_mappings().find(op);
  return found != all_mappings().end() ? found->second : nullptr;
}

}  // namespace onnx

std::vector<std::string> onnx_operators() {
  std::vector<std::string> names;
  for (const auto& entry : onnx::all_mappings()) names.emplace_back(entry.first);
  return names;
}

}  // namespace thimble
