// The ATen operators, lowered to Thimble's. Both PyTorch readers call this.
#pragma once

#include <string_view>

#include "import/torch/aten/datum.h"

namespace thimble::torch {

struct Arguments {
  Data positional;
  std::vector<std::pair<std::string, Datum>> keywords = {};
};

// A name has its namespace and no overload: "aten::add", "aten::add_", "torchvision::nms".
bool has_lowering(std::string_view name);

// Picks the overload from the arguments, and adds the nodes under the Builder's present name. Several results are a
// tuple. An in-place operator, or one given `out`, writes to that tensor and returns it.
//
// Queries such as size, dim, numel, len, item, Int, Float, Bool and is_floating_point are here, and give known numbers
// wherever they can. So are arithmetic and comparison where no operand is a tensor, with Python's results.
Datum lower_operator(Scope& scope, std::string_view name, const Arguments& arguments);

}  // namespace thimble::torch
