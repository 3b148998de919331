#include "delegate/snapshot.h"

#include "delegate/callees.h"
#include "delegate/parameters.h"
#include "import/tflite/fields.h"

namespace thimble::delegate {
namespace {

using namespace tflite;

// The interpreter numbers its first eleven types otherwise than files do, and the rest one higher.
TensorType type_of(int type) {
  using enum TensorType;
  constexpr auto kNoType = static_cast<TensorType>(-1);
  constexpr TensorType kFirst[] = {kNoType, kFloat32, kInt32,     kUInt8, kInt64,  kString,
                                   kBool,   kInt16,   kComplex64, kInt8,  kFloat16};
  return type < std::ssize(kFirst) ? kFirst[type] : static_cast<TensorType>(type - 1);
}

TableDraft indices_draft(const abi::Ints* indices) {
  TableDraft table;
  table.set(ListField<int32_t>{0}, view(indices));
  return table;
}

TableDraft sparsity_draft(const abi::Sparsity& sparsity) {
  constexpr uint8_t kInt32Width = 1;
  std::vector<TableDraft> levels;
  for (const abi::SparseLevel& level : std::span(sparsity.levels, static_cast<size_t>(sparsity.level_count))) {
    TableDraft& table = levels.emplace_back();
    table.set(fields::SparseLevel::kIsCompressed, static_cast<int8_t>(level.is_compressed));
    table.set(fields::SparseLevel::kDenseSize, level.dense_size);
    table.set(fields::SparseLevel::kSegmentsWidth, kInt32Width);
    table.set(fields::SparseLevel::kSegments, indices_draft(level.segments));
    table.set(fields::SparseLevel::kIndicesWidth, kInt32Width);
    table.set(fields::SparseLevel::kIndices, indices_draft(level.indices));
  }
  TableDraft table;
  table.set(fields::Sparsity::kOrder, view(sparsity.order));
  table.set(fields::Sparsity::kBlockedAxes, view(sparsity.blocked_axes));
  table.set(fields::Sparsity::kLevels, std::move(levels));
  return table;
}

void require_answer(abi::Result result) { expect(result == abi::Result::kOk, "TFLite does not show its graph"); }

// The context does not list them, but they are what would leave a partition of all its nodes.
std::vector<int32_t> find_outputs(abi::Context& context, const abi::Ints* plan) {
  abi::Partition* partitions = nullptr;
  int count = 0;
  require_answer(context.preview(&context, plan, &partitions, &count));
  std::vector<int32_t> outputs;
  for (const abi::Partition& partition : std::span(partitions, static_cast<size_t>(count))) {
    std::ranges::copy(view(partition.outputs), std::back_inserter(outputs));
  }
  return outputs;
}

}  // namespace

Snapshot::Snapshot(abi::Context& context) {
  abi::Ints* plan = nullptr;
  require_answer(context.get_plan(&context, &plan));
  nodes_ = keep(view(plan));
  SourceGraph graph;
  graph.outputs = keep(find_outputs(context, plan));
  for (const abi::Tensor& tensor : std::span(context.tensors, context.tensor_count)) {
    graph.tensors.push_back(read_tensor(tensor));
  }
  for (const int32_t node : nodes_) {
    // Until a node is prepared, no dimensions for its output may mean that they are not known.
    for (const int32_t tensor : graph.operators.emplace_back(read_operator(context, node)).outputs) {
      if (tensor >= 0) graph.tensors[tensor].has_rank = false;
    }
  }
  if (std::ranges::any_of(graph.operators, calls_graphs)) model_ = read_callees(context);
  model_.graphs.push_back(std::move(graph));
}

SourceTensor Snapshot::read_tensor(const abi::Tensor& tensor) {
  SourceTensor source = {.name = tensor.name != nullptr ? tensor.name : "",
                         .type = type_of(tensor.type),
                         .shape = keep(view(tensor.dims)),
                         .shape_signature = keep(view(tensor.dims_signature)),
                         .has_rank = true,
                         .is_variable = tensor.is_variable,
                         .quantization = read_quantization(tensor)};
  if (tensor.sparsity != nullptr) source.sparsity = keep(sparsity_draft(*tensor.sparsity));
  if (tensor.storage == abi::Storage::kFile) source.data.bytes = {static_cast<std::byte*>(tensor.data), tensor.bytes};
  return source;
}

SourceQuantization Snapshot::read_quantization(const abi::Tensor& tensor) {
  const auto [scheme, details] = tensor.quantization;
  if (scheme == abi::Scheme::kNone || details == nullptr) return {};
  if (scheme == abi::Scheme::kAffine) {
    const auto& affine = *static_cast<const abi::AffineQuantization*>(details);
    const std::span<const int32_t> zero_points = view(affine.zero_points);
    return {view(affine.scales), {zero_points.begin(), zero_points.end()}, affine.axis};
  }
  if (scheme != abi::Scheme::kBlockwise) return {.scheme = SourceQuantization::Scheme::kMultiAxis};
  const auto& blocks = *static_cast<const abi::BlockQuantization*>(details);
  TableDraft table;
  table.set(fields::Blocks::kScales, blocks.scales);
  table.set(fields::Blocks::kZeroPoints, blocks.zero_points);
  table.set(fields::Blocks::kSize, blocks.block_size);
  return {.scheme = SourceQuantization::Scheme::kBlockwise, .details = keep(table)};
}

SourceOperator Snapshot::read_operator(abi::Context& context, int index) {
  abi::Node* node = nullptr;
  abi::Registration* registration = nullptr;
  require_answer(context.get_node(&context, index, &node, &registration));
  SourceOperator op = {.code = registration->code,
                       .custom_name = registration->custom_name != nullptr ? registration->custom_name : "",
                       .inputs = keep(view(node->inputs)),
                       .outputs = keep(view(node->outputs)),
                       .intermediates = keep(view(node->intermediates))};
  if (op.code == kCustomCode) {
    op.custom_options = {static_cast<const std::byte*>(node->custom_options),
                         static_cast<size_t>(node->custom_options_size)};
  } else {
    op.options = keep(options_of(operator_name(op), node->parameters));
  }
  return op;
}

std::span<const int32_t> Snapshot::keep(std::span<const int32_t> numbers) {
  return lists_.emplace_back(numbers.begin(), numbers.end());
}

Table Snapshot::keep(const TableDraft& draft) { return Table::root(tables_.emplace_back(draft.write())); }

}  // namespace thimble::delegate
