// Reads a .tflite file into a SourceModel, and checks its indices.
#include "import/tflite/fields.h"
#include "import/tflite/source.h"

namespace thimble::tflite {
namespace {

constexpr uint32_t kSchemaVersion = 3;

Operands checked(Operands operands, const SourceGraph& graph, int32_t lowest) {
  for (const int32_t index : operands) {
    expect(index >= lowest && index < std::ssize(graph.tensors), "there is no tensor {} in a graph of {}", index,
           graph.tensors.size());
  }
  return operands;
}

SourceQuantization read_quantization(const Table& table) {
  SourceQuantization quantization = {
      .scales = table[fields::Quantization::kScales],
      .axis = table[fields::Quantization::kAxis],
      .scheme = static_cast<SourceQuantization::Scheme>(table[fields::Quantization::kScheme]),
      .details = table[fields::Quantization::kDetails]};
  std::vector<int64_t> zero_points = table[fields::Quantization::kZeroPoints];
  if (!zero_points.empty() && std::ranges::count(zero_points, zero_points[0]) == std::ssize(zero_points)) {
    zero_points.resize(1);
  }
  quantization.zero_points.assign(zero_points.begin(), zero_points.end());
  return quantization;
}

class Reader {
 public:
  Reader(Bytes file, std::shared_ptr<const void> owner)
      : file_(file), root_(Table::root(file)), codes_(root_[fields::Model::kCodes]), tables_left_(file.size() / 4) {
    model_.owner = std::move(owner);
  }

  SourceModel read() {
    for (const Table& buffer : root_[fields::Model::kBuffers]) {
      buffers_.push_back(stored_bytes(file_, buffer[fields::Buffer::kData], buffer[fields::Buffer::kOffset],
                                      buffer[fields::Buffer::kSize]));
    }
    if (const uint32_t version = root_[fields::Model::kVersion]; version != kSchemaVersion) {
      throw Error(unsupported("this TFLite file has schema version {}, not {}", version, kSchemaVersion));
    }
    for (const Table& graph : root_[fields::Model::kGraphs]) model_.graphs.push_back(read_graph(graph));
    expect(!model_.graphs.empty(), "this TFLite file has no graph");
    for (const Table& table : root_[fields::Model::kSignatures]) model_.signatures.push_back(read_signature(table));
    return std::move(model_);
  }

 private:
  // Graphs that share one list could otherwise make a small file take any amount of memory.
  std::vector<Table> counted(std::vector<Table> tables) {
    expect_intact(tables.size() <= tables_left_);
    tables_left_ -= tables.size();
    return tables;
  }

  SourceTensor read_tensor(const Table& table) const {
    SourceTensor tensor = {.name = table[fields::Tensor::kName],
                           .type = static_cast<TensorType>(table[fields::Tensor::kType]),
                           .shape = table[fields::Tensor::kShape],
                           .shape_signature = table[fields::Tensor::kShapeSignature],
                           .has_rank = table[fields::Tensor::kHasRank],
                           .is_variable = table[fields::Tensor::kIsVariable],
                           .is_external = table[fields::Tensor::kExternalBuffer] != 0,
                           .quantization = read_quantization(table[fields::Tensor::kQuantization]),
                           .sparsity = table[fields::Tensor::kSparsity]};
    if (const uint32_t buffer = table[fields::Tensor::kBuffer]; buffer != 0) {
      expect(buffer < buffers_.size(), "tensor \"{}\" is in buffer {}, but there are {}", std::string(tensor.name),
             buffer, buffers_.size());
      tensor.data = {buffers_[buffer], model_.owner};
    }
    return tensor;
  }

  SourceOperator read_operator(const Table& table, const SourceGraph& graph) const {
    const uint32_t code_index = table[fields::Operator::kCode];
    expect(code_index < codes_.size(), "there is no operator code {} in a list of {}", code_index, codes_.size());
    const Table& code = codes_[code_index];
    const Table options = table[fields::Operator::kOptions];
    return {.code = std::max<int32_t>(code[fields::Code::kBuiltin], code[fields::Code::kShortBuiltin]),
            .custom_name = code[fields::Code::kCustomName],
            .inputs = checked(table[fields::Operator::kInputs], graph, -1),
            .outputs = checked(table[fields::Operator::kOutputs], graph, -1),
            .intermediates = checked(table[fields::Operator::kIntermediates], graph, -1),
            .options = options ? options : table[fields::Operator::kLaterOptions],
            .custom_options = stored_bytes(file_, table[fields::Operator::kCustomOptions],
                                           table[fields::Operator::kCustomOptionsOffset],
                                           table[fields::Operator::kCustomOptionsSize])};
  }

  SourceGraph read_graph(const Table& table) {
    SourceGraph graph;
    for (const Table& tensor : counted(table[fields::Graph::kTensors])) graph.tensors.push_back(read_tensor(tensor));
    for (const Table& op : counted(table[fields::Graph::kOperators])) {
      graph.operators.push_back(read_operator(op, graph));
    }
    graph.inputs = checked(table[fields::Graph::kInputs], graph, 0);
    graph.outputs = checked(table[fields::Graph::kOutputs], graph, 0);
    return graph;
  }

  std::vector<SourceSignature::Alias> read_aliases(std::vector<Table> tables, const SourceGraph& graph) {
    std::vector<SourceSignature::Alias> aliases;
    for (const Table& table : counted(std::move(tables))) {
      aliases.push_back({table[fields::Alias::kName], static_cast<int32_t>(table[fields::Alias::kTensor])});
      checked({&aliases.back().tensor, 1}, graph, 0);
    }
    return aliases;
  }

  SourceSignature read_signature(const Table& table) {
    const uint32_t graph = table[fields::Signature::kGraph];
    expect(graph < model_.graphs.size(), "a signature names graph {}, but there are {}", graph, model_.graphs.size());
    return {table[fields::Signature::kKey], graph,
            read_aliases(table[fields::Signature::kInputs], model_.graphs[graph]),
            read_aliases(table[fields::Signature::kOutputs], model_.graphs[graph])};
  }

  Bytes file_;
  Table root_;
  std::vector<Table> codes_;
  std::vector<Bytes> buffers_;
  size_t tables_left_;
  SourceModel model_;
};

}  // namespace

SourceModel read_model(Bytes file) {
  if (reinterpret_cast<uintptr_t>(file.data()) % alignof(uint32_t) == 0) return Reader(file, nullptr).read();
  const Constant aligned = Constant::own(std::vector<std::byte>(file.begin(), file.end()));
  return Reader(aligned.bytes, aligned.owner).read();
}

}  // namespace thimble::tflite
