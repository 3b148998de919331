#include "graph/graph.h"

#include "graph/quota.h"

namespace thimble {

Constant Constant::own(std::vector<std::string> strings) {
  auto owner = std::make_shared<std::pair<std::vector<std::string>, std::vector<String>>>();
  owner->first = std::move(strings);
  for (const std::string& text : owner->first) owner->second.push_back({text.data(), text.size()});
  return {std::as_bytes(std::span(owner->second)), owner};
}

bool ValueInfo::has_static_shape() const { return dims && Shape(*dims).is_valid(); }

void ValueInfo::describe(Tensor& tensor) const {
  tensor.type = encoding.type;
  tensor.quantization = {encoding.scales.data(), encoding.zero_points.data(),
                         static_cast<int32_t>(encoding.scales.size()), encoding.axis};
  tensor.is_constant = constant.has_value();
  tensor.data = constant ? const_cast<std::byte*>(constant->bytes.data()) : nullptr;
  tensor.shape = dims && has_static_shape() ? Shape(*dims) : Shape();
}

Value Graph::add(ValueInfo info) {
  Quota::spend(Quota::kNodeSteps + info.encoding.scales.size() / 16);
  values.push_back(std::move(info));
  return static_cast<Value>(values.size() - 1);
}

const GraphNode* Graph::producer(Value value) const {
  const int32_t index = (*this)[value].producer;
  return index < 0 ? nullptr : &nodes[index];
}

void Graph::relink() {
  for (ValueInfo& value : values) value.producer = -1;
  for (size_t index = 0; index < nodes.size(); ++index) {
    for (const Value output : nodes[index].outputs) (*this)[output].producer = static_cast<int32_t>(index);
  }
}

}  // namespace thimble
