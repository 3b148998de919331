// A TFLite model as the lowering sees it, whether it comes from a file or from a running interpreter.
#pragma once

#include "import/importer.h"
#include "import/tflite/table.h"

namespace thimble::tflite {

// As files number them.
enum class TensorType : int8_t {
  kFloat32,
  kFloat16,
  kInt32,
  kUInt8,
  kInt64,
  kString,
  kBool,
  kInt16,
  kComplex64,
  kInt8,
  kFloat64,
  kComplex128,
  kUInt64,
  kResource,
  kVariant,
  kUInt32,
  kUInt16,
  kInt4,
  kBFloat16,
  kInt2,
  kUInt4,
  kFloat8E4M3,
  kFloat8E5M2,
};

// The builtin codes that more than the table of mappings needs to know.
inline constexpr int32_t kCustomCode = 32;
inline constexpr int32_t kIfCode = 118;
inline constexpr int32_t kWhileCode = 119;
inline constexpr int32_t kCallOnceCode = 129;
inline constexpr int32_t kCompositeCode = 206;

// Indices of a graph's tensors; -1 stands for an absent operand.
using Operands = std::span<const int32_t>;

struct SourceQuantization {
  enum class Scheme : uint8_t { kAffine, kCustom, kBlockwise, kMultiAxis };

  std::span<const float> scales = {};
  std::vector<int32_t> zero_points = {};  // one may serve every scale
  int32_t axis = 0;
  Scheme scheme = Scheme::kAffine;
  Table details = {};  // of the schemes other than kAffine
};

struct SourceTensor {
  std::string_view name = {};
  TensorType type = TensorType::kFloat32;
  std::span<const int32_t> shape = {};
  std::span<const int32_t> shape_signature = {};  // -1 where a size is open; empty if none is
  bool has_rank = false;                          // tells a scalar from an unknown shape, in newer files
  bool is_variable = false;
  bool is_external = false;  // a constant whose data is in another file
  SourceQuantization quantization = {};
  Table sparsity = {};
  Constant data = {};  // a constant's bytes, as stored
};

struct SourceOperator {
  int32_t code = 0;
  std::string_view custom_name = {};
  Operands inputs = {};
  Operands outputs = {};
  Operands intermediates = {};
  Table options = {};  // with the fields of options.h
  Bytes custom_options = {};
};

inline bool calls_graphs(const SourceOperator& op) {
  return op.code == kIfCode || op.code == kWhileCode || op.code == kCompositeCode;
}

// The operators are in running order, and every index is in range.
struct SourceGraph {
  std::vector<SourceTensor> tensors = {};
  std::vector<SourceOperator> operators = {};
  Operands inputs = {};
  Operands outputs = {};
};

struct SourceSignature {
  struct Alias {
    std::string_view name;
    int32_t tensor;
  };

  std::string_view key = {};
  uint32_t graph = 0;
  std::vector<Alias> inputs = {};
  std::vector<Alias> outputs = {};
};

struct SourceModel {
  std::vector<SourceGraph> graphs = {};  // at least one
  std::vector<SourceSignature> signatures = {};
  std::shared_ptr<const void> owner = {};  // of what the rest point into, if the caller is not
};

SourceModel read_model(Bytes file);

// Such as "CONV_2D".
std::string operator_name(const SourceOperator& op);

// Uses the request's signature, inputs and outputs.
Imported lower_model(const SourceModel& model, const ImportRequest& request);

}  // namespace thimble::tflite
