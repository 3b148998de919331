#include "import/tflite/metadata.h"

#include <algorithm>

#include "import/tflite/fields.h"

namespace thimble::tflite {
namespace {

constexpr TablesField kModelEntries{6};
constexpr TextField kEntryName{0};
constexpr Field<uint32_t> kEntryBuffer{1};

// The metadata is a flatbuffer of its own, with these fields.
constexpr std::string_view kMetadataIdentifier = "M001";
constexpr TablesField kMetadataGraphs{3};
constexpr TablesField kGraphInputs{2};
constexpr TablesField kInputSteps{4};
constexpr Field<uint8_t> kStepKind{0};
constexpr TableField kStepOptions{1};
constexpr uint8_t kNormalizationKind = 1;
constexpr ListField<float> kMean{0};
constexpr ListField<float> kDeviation{1};

bool is_identified(Bytes buffer, std::string_view identifier) {
  return buffer.size() >= 8 && std::string_view(reinterpret_cast<const char*>(&buffer[4]), 4) == identifier;
}

Table entry(const std::vector<Table>& tables, size_t index) { return index < tables.size() ? tables[index] : Table(); }

Bytes find_metadata(Bytes file, const Table& model) {
  for (const Table& named : model[kModelEntries]) {
    if (named[kEntryName] != "TFLITE_METADATA") continue;
    const Table buffer = entry(model[fields::Model::kBuffers], named[kEntryBuffer]);
    return stored_bytes(file, buffer[fields::Buffer::kData], buffer[fields::Buffer::kOffset],
                        buffer[fields::Buffer::kSize]);
  }
  return {};
}

// The number of inputs, if none has the name.
size_t input_position(const Table& graph, std::string_view name) {
  const std::vector<Table> tensors = graph[fields::Graph::kTensors];
  const std::span<const int32_t> inputs = graph[fields::Graph::kInputs];
  const auto has_name = [&](int32_t index) { return entry(tensors, index)[fields::Tensor::kName] == name; };
  return std::ranges::find_if(inputs, has_name) - inputs.begin();
}

}  // namespace

std::optional<Normalization> recorded_normalization(Bytes file, std::string_view input) {
  if (!is_identified(file, fields::kIdentifier)) return {};
  const Table model = Table::root(file);
  const Bytes stored = find_metadata(file, model);
  if (!is_identified(stored, kMetadataIdentifier)) return {};
  const std::vector<std::byte> aligned(stored.begin(), stored.end());
  const Table graph = entry(Table::root(aligned)[kMetadataGraphs], 0);
  const size_t position = input_position(entry(model[fields::Model::kGraphs], 0), input);
  for (const Table& step : entry(graph[kGraphInputs], position)[kInputSteps]) {
    if (step[kStepKind] != kNormalizationKind) continue;
    const std::span<const float> mean = step[kStepOptions][kMean];
    const std::span<const float> deviation = step[kStepOptions][kDeviation];
    return Normalization{{mean.begin(), mean.end()}, {deviation.begin(), deviation.end()}};
  }
  return {};
}

}  // namespace thimble::tflite
