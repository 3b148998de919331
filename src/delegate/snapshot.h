// One of an interpreter's graphs, as the importer reads it. The interpreter shows its nodes only while a delegate is
// applied, and frees dimensions when it resizes, so those are copied. Weights, scales and names stay where they are.
#pragma once

#include "delegate/tflite_abi.h"
#include "import/tflite/source.h"
#include "import/tflite/table_draft.h"

namespace thimble::delegate {

class Snapshot {
 public:
  explicit Snapshot(abi::Context& context);
  Snapshot(const Snapshot&) = delete;
  Snapshot& operator=(const Snapshot&) = delete;

  const tflite::SourceModel& model() const { return model_; }
  // Has the context's tensors, and the nodes of its plan. Its inputs are not known, and its outputs are in no order.
  const tflite::SourceGraph& graph() const { return model_.graphs.back(); }
  // Whether the model has the graphs that its nodes call.
  bool has_callees() const { return model_.graphs.size() > 1; }
  // The context's index of each operator.
  std::span<const int32_t> nodes() const { return nodes_; }

 private:
  tflite::SourceTensor read_tensor(const abi::Tensor& tensor);
  tflite::SourceQuantization read_quantization(const abi::Tensor& tensor);
  tflite::SourceOperator read_operator(abi::Context& context, int index);
  std::span<const int32_t> keep(std::span<const int32_t> numbers);
  tflite::Table keep(const tflite::TableDraft& draft);

  std::deque<std::vector<int32_t>> lists_;
  std::deque<std::vector<std::byte>> tables_;
  std::span<const int32_t> nodes_;
  tflite::SourceModel model_;
};

}  // namespace thimble::delegate
