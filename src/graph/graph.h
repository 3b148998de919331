// A model that can be edited: what importers make and the optimizer rewrites.
#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "graph/error.h"
#include "ops/op.h"

namespace thimble {

// A tensor of a Graph.
enum class Value : int32_t { kAbsent = -1 };
using Values = std::vector<Value>;

using Dims = std::vector<int64_t>;
inline constexpr int64_t kUnknownDim = -1;

// A type and its quantization; see Quantization.
struct Encoding {
  Encoding(DType element_type = DType::kFloat32) : type(element_type) {}
  Encoding(DType element_type, float scale, int32_t zero_point)
      : type(element_type), scales{scale}, zero_points{zero_point} {}

  bool is_quantized() const { return !scales.empty(); }
  bool operator==(const Encoding& other) const = default;

  DType type;
  std::vector<float> scales;
  std::vector<int32_t> zero_points;
  int32_t axis = 0;  // 0 unless there are several scales
};

// A constant's elements, aligned for their type. With no owner, they are in the source file, which outlasts the Module.
struct Constant {
  template <class T>
  static Constant own(std::vector<T> elements) {
    auto owner = std::make_shared<const std::vector<T>>(std::move(elements));
    return {std::as_bytes(std::span(*owner)), owner};
  }
  // As String handles.
  static Constant own(std::vector<std::string> strings);

  template <class T>
  std::span<const T> as() const {
    return {reinterpret_cast<const T*>(bytes.data()), bytes.size() / sizeof(T)};
  }

  std::span<const std::byte> bytes;
  std::shared_ptr<const void> owner;
};

struct ValueInfo {
  bool has_static_shape() const;
  // A view for shape rules and kernels, valid while this is unchanged. The shape is set only if it is static.
  void describe(Tensor& tensor) const;

  Encoding encoding;
  // What holds at every run: nothing if even the rank can vary, and kUnknownDim for a dimension that can.
  std::optional<Dims> dims = {};
  std::optional<Constant> constant = {};
  Layout layout = Layout::kPlain;  // in the Program; `constant` is always plain
  int32_t producer = -1;           // the node that makes it, while the Builder adds to the Graph or after Graph::relink
};

using AttrWords = std::vector<uint32_t>;

template <class Attrs>
AttrWords encode_attrs(const Attrs& attrs) {
  static_assert(std::is_trivially_copyable_v<Attrs> && alignof(Attrs) == 4);
  AttrWords words(sizeof(Attrs) / 4);
  copy_bytes(words.data(), &attrs, sizeof(Attrs));
  return words;
}

struct GraphNode {
  template <class Attrs>
  Attrs attrs() const {
    return decode_attrs<Attrs>(attr_words);
  }
  Value optional_input(size_t index) const { return index < inputs.size() ? inputs[index] : Value::kAbsent; }

  Op op = Op::kCount;
  std::string name;
  AttrWords attr_words;
  Values inputs;
  Values outputs;
};

// The nodes are in running order. References to values stay valid as more are added.
struct Graph {
  ValueInfo& operator[](Value value) { return values.at(static_cast<size_t>(value)); }
  const ValueInfo& operator[](Value value) const { return values.at(static_cast<size_t>(value)); }
  Value add(ValueInfo info);
  // Null for inputs and constants.
  const GraphNode* producer(Value value) const;
  // Sets each value's producer after nodes have been moved or removed.
  void relink();

  std::deque<ValueInfo> values;
  std::vector<GraphNode> nodes;
  Values inputs;
  Values outputs;
};

// How users see an input or output.
struct PortSpec {
  std::vector<std::string> names;       // its own, then aliases such as a signature's name for it or "x:0"
  std::optional<Dims> dims = {};        // as the source declares them; an input is held to them unless it is resizable
  std::optional<Dims> usual_dims = {};  // for benchmarks and pictures; by default `dims`, with 1 where those are open
  bool is_resizable = false;
};

struct Module {
  // The first is the model, and the rest are called by index from Case and While. None may call itself, however
  // indirectly. References stay valid as more are added.
  std::deque<Graph> graphs = std::deque<Graph>(1);
  std::vector<ValueInfo> variables;  // constants: their first values
  std::vector<PortSpec> inputs;      // one for each of the first graph's
  std::vector<PortSpec> outputs;
  CustomOperators custom_operators = {};  // that importers may use
};

}  // namespace thimble
