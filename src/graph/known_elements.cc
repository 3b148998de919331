#include "graph/known_elements.h"

#include <numeric>

#include "graph/evaluate.h"
#include "ops/elementwise.h"

namespace thimble {
namespace {

constexpr int64_t kMostElements = 64;
// Keeps the cost of a question constant, however long the chain behind a value.
constexpr int kMostVisits = 32;

// How many elements a value has, if it is a small tensor of exact numbers.
std::optional<size_t> small_size(const ValueInfo& info) {
  const DType type = info.encoding.type;
  if (!info.dims || !(is_integer(type) || type == DType::kBool) || info.encoding.is_quantized()) return std::nullopt;
  const Shape shape(*info.dims);
  if (!shape.is_valid() || shape.elements() > kMostElements) return std::nullopt;
  return static_cast<size_t>(shape.elements());
}

// A constant with the encoding and dims of a small value.
ValueInfo with_numbers(const ValueInfo& like, const Dims& numbers) {
  ValueInfo info = {like.encoding, like.dims, Constant::own(Dims(numbers.size()))};
  info.constant->bytes = info.constant->bytes.first(numbers.size() * element_size(like.encoding.type));
  Tensor tensor;
  info.describe(tensor);
  for (int64_t index = 0; index < std::ssize(numbers); ++index) store_int(tensor, index, numbers[index]);
  return info;
}

Dims numbers_of(const ValueInfo& constant) {
  Tensor tensor;
  constant.describe(tensor);
  Dims numbers;
  for (int64_t index = 0; index < tensor.elements(); ++index) numbers.push_back(load_int(tensor, index));
  return numbers;
}

// Runs a node on constants that stand in for its inputs, which are in order but without the absent ones.
std::optional<Dims> try_out(const GraphNode& node, const std::vector<ValueInfo>& inputs, const Encoding& encoding,
                            size_t output) {
  Graph trial;
  GraphNode copy = node;
  auto next = inputs.begin();
  for (Value& input : copy.inputs) input = input == Value::kAbsent ? input : trial.add(*next++);
  for (Value& result : copy.outputs) result = trial.add({encoding});
  return fold_constants(trial, copy) ? std::optional(numbers_of(trial[copy.outputs[output]])) : std::nullopt;
}

// Whether an operator's output is made only of copies of the elements of an input.
bool moves_input(Op op, size_t input) {
  switch (op) {
    case Op::kConcat:
      return true;
    case Op::kSelect:
      return input > 0;
    case Op::kPad:
      return input != 1;
    case Op::kReshape:
    case Op::kSqueeze:
    case Op::kUnsqueeze:
    case Op::kTranspose:
    case Op::kBroadcast:
    case Op::kSlice:
    case Op::kSplit:
    case Op::kGather:
      return input == 0;
    default:
      return false;
  }
}

class Tracer {
 public:
  explicit Tracer(const Graph& graph) : graph_(graph) {}

  Elements trace(Value value) {
    const GraphNode* node = graph_[value].constant ? nullptr : graph_.producer(value);
    return trace(value, node);
  }

  Elements trace(Value value, const GraphNode* node) {
    const std::optional<size_t> size = small_size(graph_[value]);
    if (!size) return std::nullopt;
    std::vector<Element> elements;
    if (graph_[value].constant) {
      for (const int64_t number : numbers_of(graph_[value])) elements.push_back({number});
    } else if (node != nullptr && ++visits_ <= kMostVisits) {
      elements = through(*node, value);
    }
    return elements.size() == *size ? elements : std::vector<Element>(*size);
  }

 private:
  // This and those below give no elements if nothing is known.
  std::vector<Element> through(const GraphNode& node, Value output) {
    const DType type = graph_[output].encoding.type;
    if (node.op == Op::kShape) return element_size(type) >= 4 ? dimensions(node.inputs[0]) : std::vector<Element>();
    if (node.op == Op::kCast) return converted(node.inputs[0], type);
    if (node.op == Op::kBinary || node.op == Op::kCompare) return combined(node);
    return moves_input(node.op, 0) || node.op == Op::kSelect ? moved(node, output) : std::vector<Element>();
  }

  std::vector<Element> dimensions(Value tensor) const {
    std::vector<Element> elements;
    for (const int64_t dim : graph_[tensor].dims.value_or(Dims())) {
      elements.push_back({dim >= 0 ? std::optional(dim) : std::nullopt, tensor, static_cast<int>(elements.size())});
    }
    return elements;
  }

  std::vector<Element> converted(Value input, DType type) {
    if (element_size(type) < 4) return {};
    std::vector<Element> elements = trace(input).value_or(std::vector<Element>());
    for (Element& element : elements) {
      if (element.number && (element.number < min_value(type) || element.number > max_value(type))) element = {};
    }
    return elements;
  }

  // Runs the node once on the numbers, with 1 for any that is unknown, and once to see where those end up.
  std::vector<Element> combined(const GraphNode& node) {
    std::vector<ValueInfo> numbers;
    std::vector<ValueInfo> gaps;
    for (const Value input : node.inputs) {
      const Elements elements = trace(input);
      if (!elements) return {};
      Dims values;
      Dims unknown;
      for (const Element& element : *elements) {
        values.push_back(element.number.value_or(1));
        unknown.push_back(element.number ? 0 : 1);
      }
      numbers.push_back(with_numbers(graph_[input], values));
      gaps.push_back(with_numbers(graph_[input], unknown));
    }
    const GraphNode either = {Op::kBinary, "", encode_attrs(BinaryAttrs{BinaryFn::kOr}), node.inputs, node.outputs};
    const std::optional<Dims> values = try_out(node, numbers, graph_[node.outputs[0]].encoding, 0);
    const std::optional<Dims> unknown = try_out(either, gaps, DType::kBool, 0);
    std::vector<Element> elements;
    for (size_t index = 0; values && unknown && index < values->size(); ++index) {
      elements.push_back((*unknown)[index] != 0 ? Element() : Element{(*values)[index]});
    }
    return elements;
  }

  // Runs the node on places in a list of its inputs' elements.
  std::vector<Element> moved(const GraphNode& node, Value output) {
    std::vector<Element> sources = {{0}};  // what Pad adds by default
    std::vector<ValueInfo> inputs;
    for (size_t place = 0; place < node.inputs.size(); ++place) {
      const Value input = node.inputs[place];
      if (input == Value::kAbsent) continue;
      const Elements elements = trace(input);
      const std::optional<Dims> numbers = all_known(elements);
      if (elements && moves_input(node.op, place)) {
        Dims places(elements->size());
        std::iota(places.begin(), places.end(), std::ssize(sources));
        sources.insert(sources.end(), elements->begin(), elements->end());
        inputs.push_back(with_numbers({DType::kInt64, graph_[input].dims}, places));
      } else if (numbers) {
        inputs.push_back(with_numbers(graph_[input], *numbers));
      } else {
        return {};
      }
    }
    const size_t index = std::find(node.outputs.begin(), node.outputs.end(), output) - node.outputs.begin();
    std::vector<Element> elements;
    for (const int64_t place : try_out(node, inputs, DType::kInt64, index).value_or(Dims())) {
      elements.push_back(sources.at(static_cast<size_t>(place)));
    }
    return elements;
  }

  const Graph& graph_;
  int visits_ = 0;
};

}  // namespace

Elements known_elements(const Graph& graph, Value value) { return Tracer(graph).trace(value); }

std::optional<Dims> all_known(const Elements& elements) {
  if (!elements) return std::nullopt;
  Dims numbers;
  for (const Element& element : *elements) {
    if (!element.number) return std::nullopt;
    numbers.push_back(*element.number);
  }
  return numbers;
}

bool fold_known_elements(Graph& graph, const GraphNode& node) {
  if (node.outputs.size() != 1 || traits(node.op).has(kDataDependent)) return false;
  const std::optional<Dims> numbers = all_known(Tracer(graph).trace(node.outputs[0], &node));
  if (numbers) graph[node.outputs[0]] = with_numbers(graph[node.outputs[0]], *numbers);
  return numbers.has_value();
}

}  // namespace thimble
