// Which of a graph's nodes some outputs need, and in what order.
#pragma once

#include <unordered_set>

#include "import/onnx/source.h"

namespace thimble::onnx {

struct Schedule {
  // `given` are the tensors that are fed, so that nothing need make them.
  Schedule(const GraphDef& graph, const Names& outputs, const std::unordered_set<Name>& given);

  // In the file's order, where that is a valid one.
  std::vector<const NodeDef*> nodes;
  // For each tensor that is needed; null stands for the outputs.
  std::unordered_map<Name, std::vector<const NodeDef*>> readers;
};

}  // namespace thimble::onnx
