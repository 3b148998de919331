// The operators that an exported program's Python names stand for.
#pragma once

#include <string>
#include <string_view>

namespace thimble::torch::exported {

// "torch.ops.aten.add.Tensor" is "aten::add". So is "_operator.add", which is Python's own on sizes.
std::string operator_name(std::string_view target);

}  // namespace thimble::torch::exported
