// Operators that pick, place and find elements by their indices.
#include "import/common/arranging.h"
#include "import/common/lookup.h"
#include "import/common/rows.h"
#include "import/common/slicing.h"
#include "import/onnx/mappings.h"
#include "ops/movement.h"
#include "ops/search.h"

namespace thimble::onnx {
namespace {

Operands gather(Lowering& node) {
  Builder& b = node.b;
  // An embedding table stays in its integers.
  const Value table = b.encoding(node.weights(0)).scales.size() == 1 ? node.weights(0) : Value(node.input(0));
  return {b.cast(b.gather(table, node.input(1), node.small("axis", 0)), node.input(0).type())};
}

Operands gather_elements(Lowering& node) {
  return {node.b.emit(Op::kGatherElements, AxisAttrs{node.small("axis", 0)}, {node.input(0), node.input(1)})};
}

Operands gather_nd(Lowering& node) {
  return {node.b.emit(Op::kGatherNd, GatherNdAttrs{node.small("batch_dims", 0)}, {node.input(0), node.input(1)})};
}

// `scatter` takes a function, a tensor and the updates to it.
Operands reduce_updates(const Lowering& node, FunctionRef<Value(ScatterFn, Value, Value)> scatter) {
  Builder& b = node.b;
  const Expr x = node.input(0);
  if (node.text("reduction", "") != "mean") {
    using enum ScatterFn;
    return {scatter(
        node.choice<ScatterFn>(
            "reduction", {{"none", kReplace}, {"add", kAdd}, {"mul", kMultiply}, {"max", kMaximum}, {"min", kMinimum}}),
        x, node.input(2))};
  }
  const Expr wide = is_float(x.type()) ? x : x.to(x.type() == DType::kUInt64 ? x.type() : DType::kInt64);
  const Expr sums(b, scatter(ScatterFn::kAdd, wide, node.input(2).to(wide.type())));
  const Value counts = scatter(ScatterFn::kAdd, b.broadcast(wide.with(1), b.shape(x)), wide.with(1));
  return {sums.apply(is_float(x.type()) ? BinaryFn::kDivide : BinaryFn::kFloorDivide, counts).to(x.type())};
}

Operands scatter_elements(Lowering& node) {
  Builder& b = node.b;
  return reduce_updates(node, [&](ScatterFn function, Value x, Value updates) {
    const Value ranked = lower::with_rank(b, x, b.rank(b.has_rank(x) ? x : node.input(1)));
    return lower::scatter_elements(b, function, ranked, node.input(1), updates, node.small("axis", 0));
  });
}

Operands scatter_nd(Lowering& node) {
  return reduce_updates(node, [&](ScatterFn function, Value x, Value updates) {
    return node.b.emit(Op::kScatterNd, ScatterAttrs{function}, {x, node.input(1), updates});
  });
}

Operands tensor_scatter(Lowering& node) {
  Builder& b = node.b;
  const Expr cache = node.input(0);
  const Value update = node.input(1);
  const int axis = lower::positive_axis(b, cache, node.small("axis", -2));
  expect(axis != 0, "the axis cannot be the batch");
  Expr places = lower::places(b, update, axis).to(DType::kInt64);
  if (node.has_input(2)) places = places + node.input(2).unsqueeze(iota(1, axis + 1));
  if (node.choice<bool>("mode", {{"linear", false}, {"circular", true}})) places = places % cache.size(axis);
  // The axes after this one are written whole, so only those up to it need coordinates.
  const Value shape = lower::dims_of(b, update, 0, axis + 1);
  Values coordinates;
  for (int outer = 0; outer < axis; ++outer) {
    coordinates.push_back(
        b.broadcast(lower::places(b, update, outer).to(DType::kInt64).unsqueeze(iota(1, axis + 1 - outer)), shape));
  }
  coordinates.push_back(b.broadcast(places, shape));
  return {b.emit(Op::kScatterNd, ScatterAttrs{}, {cache, lower::pack(b, coordinates, -1), update})};
}

Operands compress(Lowering& node) {
  const Expr x = node.has("axis") ? node.input(0) : node.input(0).flat();
  return {
      node.b.gather(x, lower::true_places(node.b, lower::with_rank(node.b, node.input(1), 1)), node.small("axis", 0))};
}

Operands non_zero(Lowering& node) {
  Builder& b = node.b;
  const Expr x = node.input(0);
  const Value tested = x.type() == DType::kString ? !x.equals(lower::zero(b, DType::kString)) : x;
  return {b.transpose(b.emit(Op::kNonZero, {}, {tested}, DType::kInt64), {1, 0})};
}

Operands one_hot(Lowering& node) {
  const Expr depth = node.input(1).reshape({}).to(DType::kInt64);
  const Expr indices = node.input(0).to(DType::kInt64);
  const Expr values = node.input(2);
  Operand result = lower::one_hot(node.b, indices.where(indices >= 0, indices + depth), depth, values.at(1),
                                  values.at(0), node.small("axis", -1));
  result.element = node.element(2);
  return {result};
}

Operands top_k(Lowering& node) {
  Builder& b = node.b;
  const TopKAttrs attrs = {node.small("axis", -1), node.flag("largest", true) ? 0 : 1};
  const Value count = node.has("k") ? b.ints({node.integer("k")}) : Value(node.input(1));
  return tensors(
      b.emit_many(Op::kTopK, encode_attrs(attrs), {node.input(0), count}, {node.input(0).type(), DType::kInt64}));
}

// The order of the slices along axis 0: a stable sort by each of their elements, from the last to the first.
Value lexical_order(Builder& b, Value slices) {
  if (b.rank(slices) == 1) return lower::sorting_order(b, slices);
  const Value width = lower::product_of(b, lower::dims_of(b, slices, 1));
  const Value rows = b.reshape(slices, b.concat({b.dim(slices, 0), width}, 0));
  return lower::repeat(b, width, {lower::places(b, slices, 0)}, [&](Subgraph& body, Value index, const Values& order) {
    const Value column = body.b.gather(body.capture(rows), -Expr(body.b, index) - 1, 1);
    return Values{body.b.gather(order[0], lower::sorting_order(body.b, body.b.gather(column, order[0])))};
  })[0];
}

Operands unique(Lowering& node) {
  Builder& b = node.b;
  const int axis = node.small("axis", 0);
  const Value x = node.has("axis") ? lower::move_axis(b, node.input(0), axis, 0) : Value(node.input(0).flat());
  const Values found = b.emit_many(Op::kUnique, {}, {x}, {b.type(x), DType::kInt64, DType::kInt64});
  const Value firsts = b.emit(Op::kSegmentReduce, SegmentReduceAttrs{ReduceFn::kMin},
                              {lower::places(b, x, 0).to(DType::kInt64), found[1], b.dim(found[0], 0)});
  const Value order = node.flag("sorted", true) ? lexical_order(b, found[0]) : Value(lower::places(b, found[0], 0));
  const Value ranks = b.cast(lower::sorting_order(b, order), DType::kInt64);
  return {lower::move_axis(b, b.gather(found[0], order), 0, axis), b.gather(firsts, order), b.gather(ranks, found[1]),
          b.gather(found[2], order)};
}

constexpr Mapping kMappings[] = {
    {"Compress", compress},
    {"Gather", gather},
    {"GatherElements", gather_elements},
    {"GatherND", gather_nd},
    {"NonZero", non_zero},
    {"OneHot", one_hot},
    {"Scatter", scatter_elements},
    {"ScatterElements", scatter_elements},
    {"ScatterND", scatter_nd},
    {"TensorScatter", tensor_scatter},
    {"TopK", top_k},
    {"Unique", unique},
};

}  // namespace

Mappings indexing_mappings() { return kMappings; }

}  // namespace thimble::onnx
