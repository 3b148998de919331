#include "tflite/tiny_model.h"

#include <flatbuffers/flatbuffers.h>

#include <variant>

#include "import/tflite/fields.h"

namespace thimble::test {
namespace {

namespace fields = tflite::fields;
using Offset = flatbuffers::Offset<void>;

struct Entry {
  template <class Field>
  Entry(Field field, std::variant<uint32_t, Offset> content) : value(content) {
    if constexpr (std::is_enum_v<Field>) {
      slot = static_cast<int>(field);
    } else {
      slot = field.slot;
    }
  }

  int slot = 0;
  std::variant<uint32_t, Offset> value;
};

class Writer {
 public:
  std::vector<std::byte> write(const TinyModel& model) {
    buffers_.push_back(table({}));
    const Offset graphs = each(model.graphs, &Writer::graph);
    std::vector<Offset> signatures;
    if (!model.signature_outputs.empty()) {
      signatures.push_back(table({{fields::Signature::kInputs, each(model.signature_inputs, &Writer::alias)},
                                  {fields::Signature::kOutputs, each(model.signature_outputs, &Writer::alias)},
                                  {fields::Signature::kKey, text("main")}}));
    }
    builder_.Finish(table({{fields::Model::kVersion, 3U},
                           {fields::Model::kCodes, list(codes_)},
                           {fields::Model::kGraphs, graphs},
                           {fields::Model::kBuffers, list(buffers_)},
                           {fields::Model::kSignatures, list(signatures)}}),
                    "TFL3");
    const auto* first = reinterpret_cast<const std::byte*>(builder_.GetBufferPointer());
    return {first, first + builder_.GetSize()};
  }

 private:
  template <class T>
  Offset list(const std::vector<T>& values) {
    return builder_.CreateVector(values).Union();
  }
  Offset text(const std::string& value) { return builder_.CreateString(value).Union(); }

  template <class T>
  Offset each(const std::vector<T>& items, Offset (Writer::*write_one)(const T&)) {
    std::vector<Offset> tables;
    tables.reserve(items.size());
    for (const T& item : items) tables.push_back((this->*write_one)(item));
    return list(tables);
  }

  Offset table(const std::vector<Entry>& entries) {
    const auto start = builder_.StartTable();
    for (const auto& [slot, value] : entries) {
      const auto field = flatbuffers::FieldIndexToOffset(static_cast<flatbuffers::voffset_t>(slot));
      value.index() == 0 ? builder_.AddElement(field, std::get<0>(value))
                         : builder_.AddOffset(field, std::get<1>(value));
    }
    return {builder_.EndTable(start)};
  }

  Offset tensor(const TinyTensor& source) {
    const std::vector<int32_t> integers(source.values.begin(), source.values.end());
    const void* data =
        source.type == tflite::TensorType::kInt32 ? static_cast<const void*>(integers.data()) : source.values.data();
    const auto* bytes = static_cast<const uint8_t*>(data);
    buffers_.push_back(table({{fields::Buffer::kData, list(std::vector(bytes, bytes + 4 * integers.size()))}}));
    return table({{fields::Tensor::kShape, list(source.shape)},
                  {fields::Tensor::kType, static_cast<uint32_t>(source.type)},
                  {fields::Tensor::kBuffer, static_cast<uint32_t>(buffers_.size() - 1) + source.buffer_shift},
                  {fields::Tensor::kName, text(source.name)},
                  {fields::Tensor::kIsVariable, source.is_variable ? 1U : 0U}});
  }

  Offset node(const TinyOperator& source) {
    codes_.push_back(table({{fields::Code::kBuiltin, static_cast<uint32_t>(source.code)},
                            {fields::Code::kCustomName, text(source.custom_name)}}));
    std::vector<Entry> options;
    options.reserve(source.options.size());
    for (const int32_t value : source.options) {
      options.emplace_back(tflite::Field<int32_t>{static_cast<int>(options.size())}, static_cast<uint32_t>(value));
    }
    return table({{fields::Operator::kCode, static_cast<uint32_t>(codes_.size() - 1) + source.code_shift},
                  {fields::Operator::kInputs, list(source.inputs)},
                  {fields::Operator::kOutputs, list(source.outputs)},
                  {fields::Operator::kOptions, table(options)}});
  }

  Offset graph(const TinyGraph& source) {
    return table({{fields::Graph::kTensors, each(source.tensors, &Writer::tensor)},
                  {fields::Graph::kInputs, list(source.inputs)},
                  {fields::Graph::kOutputs, list(source.outputs)},
                  {fields::Graph::kOperators, each(source.operators, &Writer::node)}});
  }

  Offset alias(const std::pair<std::string, uint32_t>& source) {
    return table({{fields::Alias::kName, text(source.first)}, {fields::Alias::kTensor, source.second}});
  }

  flatbuffers::FlatBufferBuilder builder_;
  std::vector<Offset> buffers_;
  std::vector<Offset> codes_;
};

}  // namespace

std::vector<std::byte> TinyModel::file() const { return Writer().write(*this); }

}  // namespace thimble::test
