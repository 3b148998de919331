#include "import/onnx/ports.h"

#include "import/common/arranging.h"
#include "import/common/checks.h"
#include "import/common/rows.h"
#include "import/common/shapes.h"
#include "import/onnx/iteration.h"

namespace thimble::onnx {
namespace {

constexpr Name kShapes = "/shapes";
constexpr Name kPresent = "/present";

Operand unpack_sequence(Builder& b, Name name, Operand elements, Expr shapes) {
  const Expr bounds = lower::Rows::from_lengths(b, shapes.where(shapes >= 0, 1).reduce(ReduceFn::kProduct, {1})).splits;
  lower::require(b, bounds.at(-1).equals(b.dim(elements.value, 0)),
                 "the elements of \"" + std::string(name) + "\" do not fit its shapes");
  const bool has_rank = b.static_dim(shapes, 1) >= 0;
  lower::require(b, shapes >= (has_rank ? 0 : -1), "a shape of \"" + std::string(name) + "\" is negative");
  return collect(b, shapes.size(0), [&](Subgraph& body, Value index) {
    const Expr row(body.b, body.b.gather(body.capture(shapes), index));
    Operand item = body.b.reshape(piece_of(body, elements.value, 0, bounds, index),
                                  has_rank ? row : lower::keep(body.b, row, row >= 0));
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
      const Expr shape(body.b, body.b.shape(item, DType::kInt64));
      const Expr rank = shape.size(0);
      return Operands{item.flat(), operand.item_dims ? Value(shape)
                                                     : lower::pad_axis(body.b, shape, 0, rank.with(0), -rank + kMaxRank,
                                                                       shape.with(-1))};
    });
    add("", b.cast(joined_items(b, parts[0]), *operand.element));
    const Expr shapes(b, stacked(b, parts[1]).value);
    add(kShapes, operand.item_dims
                     ? Value(shapes)
                     : b.gather(shapes, lower::true_places(b, shapes.reduce(ReduceFn::kMax, {0}) >= 0), 1));
  } else {
    add("", b.cast(operand.value, *operand.element));
  }
  if (presence != kAbsent) add(kPresent, presence);
}

}  // namespace thimble::onnx
