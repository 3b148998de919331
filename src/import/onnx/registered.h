// Custom operators that the user has registered.
#pragma once

#include "import/onnx/scope.h"

namespace thimble::onnx {

Operands lower_registered(Scope& scope, const NodeDef& node, const Operands& inputs);

}  // namespace thimble::onnx
