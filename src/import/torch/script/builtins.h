// The operators that TorchScript has beyond ATen's, as far as the prelude cannot define them.
#pragma once

#include "import/torch/aten/lowering.h"
#include "import/torch/script/flow.h"

namespace thimble::torch::script {

struct Builtin {
  // "prim.dtype" for prim::dtype. "list.append" is whichever append has a list as its first argument.
  std::string_view name;
  size_t required;
  Datum (*lower)(Flow& flow, const Data& arguments);
  // How many arguments it looks into. The rest may be a Choice or an Unknown.
  size_t inspected = SIZE_MAX;
};

std::span<const Builtin> container_builtins();
std::span<const Builtin> text_builtins();
std::span<const Builtin> property_builtins();
std::span<const Builtin> quantization_builtins();

// The name under which a quantized operator is defined, and whether a ReLU follows it.
struct QuantizedName {
  std::string name;
  bool has_relu = false;
};
QuantizedName plain_quantized_name(std::string name);

// lower_operator, which also takes quantized tensors where PyTorch does. `name` is as in "aten::relu".
Datum lower_aten(Flow& flow, const std::string& name, const Arguments& arguments);

// The vectors are constants.
Encoding per_channel_encoding(const Builder& b, DType type, Value scales, Value zero_points, int64_t axis);

}  // namespace thimble::torch::script
