#include "delegate/callees.h"

namespace thimble::delegate {
namespace {

using namespace tflite;

Bytes find_file(const abi::Context& context) {
  for (const abi::Tensor& tensor : std::span(context.tensors, context.tensor_count)) {
    if (tensor.storage != abi::Storage::kFile || tensor.file == nullptr) continue;
    return {static_cast<const std::byte*>(tensor.file->start()), tensor.file->size()};
  }
  return {};
}

// The first graph is never called, so its variable tensors do not count.
bool may_hold_state(const SourceModel& model) {
  return std::ranges::any_of(model.graphs, [&](const SourceGraph& graph) {
    return std::ranges::any_of(graph.tensors, [&](const SourceTensor& tensor) {
      return tensor.type == TensorType::kResource || (tensor.is_variable && &graph != model.graphs.data());
    });
  });
}

}  // namespace

SourceModel read_callees(const abi::Context& context) try {
  const Bytes file = find_file(context);
  if (!is_tflite({.path = "", .bytes = file})) return {};
  SourceModel model = read_model(file);
  return may_hold_state(model) ? SourceModel() : std::move(model);
} catch (const Error&) {
  // What the reader refuses, TFLite may still run.
  return {};
}

}  // namespace thimble::delegate
