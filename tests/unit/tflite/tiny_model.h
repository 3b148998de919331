// Writes small .tflite files for tests.
#pragma once

#include <string>
#include <vector>

#include "import/tflite/source.h"

namespace thimble::test {

// The builtin codes that these tests use.
enum Builtin : uint8_t {
  kAdd = 0,
  kConv2d = 3,
  kResizeBilinear = 23,
  kRnn = 24,
  kCustom = 32,
  kIf = 118,
  kWhile = 119,
  kCallOnce = 129,
  kVarHandle = 142,
  kReadVariable = 143,
  kAssignVariable = 144,
  kStablehloSort = 199,
};

struct TinyTensor {
  std::string name;
  std::vector<int32_t> shape = {};
  tflite::TensorType type = tflite::TensorType::kFloat32;
  std::vector<float> values = {};  // a constant's, converted if the type is int32
  bool is_variable = false;
  uint32_t buffer_shift = 0;  // to make the index of its buffer wrong
};

struct TinyOperator {
  int32_t code = 0;
  std::vector<int32_t> inputs = {};
  std::vector<int32_t> outputs = {};
  std::vector<int32_t> options = {};  // by slot; a narrower field reads the low bytes
  std::string custom_name = {};
  uint32_t code_shift = 0;  // likewise
};

struct TinyGraph {
  std::vector<TinyTensor> tensors = {};
  std::vector<TinyOperator> operators = {};
  std::vector<int32_t> inputs = {};
  std::vector<int32_t> outputs = {};
};

struct TinyModel {
  using Aliases = std::vector<std::pair<std::string, uint32_t>>;

  std::vector<std::byte> file() const;

  std::vector<TinyGraph> graphs;
  // If there are outputs here, the first graph has a signature, "main".
  Aliases signature_inputs = {};
  Aliases signature_outputs = {};
};

}  // namespace thimble::test
