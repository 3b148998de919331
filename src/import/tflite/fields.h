// The fields that Thimble reads of a .tflite file's structure. Operators' options are in options.h.
#pragma once

#include "import/tflite/table.h"

namespace thimble::tflite {

// Bytes lie either in the flatbuffer or after it.
inline Bytes stored_bytes(Bytes file, Bytes inside, uint64_t offset, uint64_t size) {
  if (offset <= 1) return inside;
  expect_intact(offset <= file.size() && size <= file.size() - offset);
  return file.subspan(static_cast<size_t>(offset), static_cast<size_t>(size));
}

}  // namespace thimble::tflite

namespace thimble::tflite::fields {

inline constexpr std::string_view kIdentifier = "TFL3";

struct Model {
  static constexpr Field<uint32_t> kVersion{0};
  static constexpr TablesField kCodes{1};
  static constexpr TablesField kGraphs{2};
  static constexpr TablesField kBuffers{4};
  static constexpr TablesField kSignatures{7};
};

struct Code {
  static constexpr Field<int8_t> kShortBuiltin{0};  // all that older files have
  static constexpr TextField kCustomName{1};
  static constexpr Field<int32_t> kBuiltin{3};
};

struct Buffer {
  static constexpr ListField<std::byte> kData{0};
  static constexpr Field<uint64_t> kOffset{1};  // from the file's start, if it is above 1
  static constexpr Field<uint64_t> kSize{2};
};

struct Graph {
  static constexpr TablesField kTensors{0};
  static constexpr ListField<int32_t> kInputs{1};
  static constexpr ListField<int32_t> kOutputs{2};
  static constexpr TablesField kOperators{3};
};

struct Tensor {
  static constexpr ListField<int32_t> kShape{0};
  static constexpr Field<int8_t> kType{1};
  static constexpr Field<uint32_t> kBuffer{2};
  static constexpr TextField kName{3};
  static constexpr TableField kQuantization{4};
  static constexpr Field<bool> kIsVariable{5};
  static constexpr TableField kSparsity{6};
  static constexpr ListField<int32_t> kShapeSignature{7};
  static constexpr Field<bool> kHasRank{8};
  static constexpr Field<uint32_t> kExternalBuffer{10};
};

struct Quantization {
  static constexpr ListField<float> kScales{2};
  static constexpr ListField<int64_t> kZeroPoints{3};
  static constexpr Field<uint8_t> kScheme{4};
  static constexpr TableField kDetails{5};
  static constexpr Field<int32_t> kAxis{6};
};

// The details of blockwise and multi-axis quantization. The first two are indices of tensors.
struct Blocks {
  static constexpr Field<int32_t> kScales{0};
  static constexpr Field<int32_t> kZeroPoints{1};
  static constexpr Field<int32_t> kSize{2};
};

struct Sparsity {
  static constexpr ListField<int32_t> kOrder{0};
  static constexpr ListField<int32_t> kBlockedAxes{1};
  static constexpr TablesField kLevels{2};
};

struct SparseLevel {
  static constexpr Field<int8_t> kIsCompressed{0};
  static constexpr Field<int32_t> kDenseSize{1};
  static constexpr Field<uint8_t> kSegmentsWidth{2};  // 1 for int32, 2 for uint16 and 3 for uint8
  static constexpr TableField kSegments{3};
  static constexpr Field<uint8_t> kIndicesWidth{4};
  static constexpr TableField kIndices{5};
};

struct Operator {
  static constexpr Field<uint32_t> kCode{0};
  static constexpr ListField<int32_t> kInputs{1};
  static constexpr ListField<int32_t> kOutputs{2};
  static constexpr TableField kOptions{4};
  static constexpr ListField<std::byte> kCustomOptions{5};
  static constexpr ListField<int32_t> kIntermediates{8};
  static constexpr Field<uint64_t> kCustomOptionsOffset{9};
  static constexpr Field<uint64_t> kCustomOptionsSize{10};
  static constexpr TableField kLaterOptions{12};  // for operators added after the first union filled up
};

struct Signature {
  static constexpr TablesField kInputs{0};
  static constexpr TablesField kOutputs{1};
  static constexpr TextField kKey{2};
  static constexpr Field<uint32_t> kGraph{4};
};

struct Alias {
  static constexpr TextField kName{0};
  static constexpr Field<uint32_t> kTensor{1};
};

}  // namespace thimble::tflite::fields
