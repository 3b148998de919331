#include "import/onnx/ports.h"

#include "import/common/checks.h"
#include "import/common/rows.h"
#include "import/common/shapes.h"
#include "import/onnx/iteration.h"

namespace thimble::onnx {
namespace {

constexpr Name kShapes = "/shapes";
constexpr Name kPresent = "/present";

Operand unpack_sequence(Builder& b, Name name, Operand elements, Expr shapes) {
  const Expr bounds = lower::Rows::from_lengths(b, shapes.reduce(ReduceFn::kProduct, {1})).splits;
  lower::require(b, bounds.at(-1).equals(b.dim(elements.value, 0)),
                 "the elements of \"" + std::string(name) + "\" do not fit its shapes");
  lower::require(b, shapes >= 0, "a shape of \"" + std::string(name) + "\" is negative");
  return collect(b, shapes.size(0), [&](Subgraph& body, Value index) {
    Operand item =
        body.b.reshape(piece_of(body, elements.value, 0, bounds, index), body.b.gather(body.capture(shapes), index));
    item.element = elements.element;
    return Operands{item};
  })[0];
}

}  // namespace

Name without_suffix(Name port) {
  for (const Name suffix : {kShapes, kPresent}) {
    if (port.ends_with(suffix)) return port.substr(0, port.size() - suffix.size());
  }
  return port;
}

Operand read_ports(Builder& b, Name name, const Type& type, Ports& ports) {
  const auto add = [&](Name suffix, DType element, const std::optional<Dims>& dims) {
    return ports.emplace_back(Port{std::string(name).append(suffix), b.graph().add({element, dims}), dims}).value;
  };
  Operand operand = typed(b, add("", type.element, type.is_sequence ? Dims{kUnknownDim} : type.dims));
  if (type.is_sequence) {
    const Value shapes =
        add(kShapes, DType::kInt64, Dims{kUnknownDim, type.dims ? std::ssize(*type.dims) : kUnknownDim});
    operand = unpack_sequence(b, name, operand, {b, shapes});
  }
  if (type.is_optional) operand.presence = add(kPresent, DType::kBool, Dims{});
  return operand;
}

void write_ports(Builder& b, Name name, Operand operand, Ports& ports) {
  const auto add = [&](Name suffix, Value value) {
    ports.push_back({std::string(name).append(suffix), value, b.info(value).dims});
  };
  const Value presence = std::exchange(operand.presence, kAbsent);
  if (operand.is_sequence) {
    const Operands parts = collect(b, length_of(b, operand), [&](Subgraph& body, Value index) {
      const Expr item(body.b, item_of(body.b, capture(body, operand), index).value);
      return Operands{item.flat(), body.b.shape(item, DType::kInt64)};
    });
    add("", b.cast(joined_items(b, parts[0]), *operand.element));
    add(kShapes, stacked(b, parts[1]).value);
  } else {
    add("", b.cast(operand.value, *operand.element));
  }
  if (presence != kAbsent) add(kPresent, presence);
}

}  // namespace thimble::onnx
