// TensorList, and the maps and optional values that are lists here too.
#include "import/common/lists.h"
#include "import/common/checks.h"
#include "import/common/expression.h"
#include "import/common/shapes.h"
#include "import/tensorflow/mappings.h"
#include "import/tensorflow/tensor_proto.h"
#include "ops/movement.h"

namespace thimble::tf {
namespace {

using enum ListPart;
using lower::Expr;

constexpr Value kAbsent = Value::kAbsent;
constexpr ListAttrs kGrowing = {kSlices, 1};

DType item_type(const Lowering& node) { return node.type("element_dtype"); }

// The file takes a list for a scalar, so one that was an item would be given the wrong shape.
Value item_input(const Lowering& node, size_t input) {
  const Value item = node.input(input);
  const bool is_list =
      node.type_code("element_dtype") == kVariantType && node.b.has_rank(item) && node.b.rank(item) != 0;
  if (is_list) node.refuse("items that are lists");
  return item;
}

Value scalar_index(const Lowering& node, size_t input) { return node.b.reshape(node.input(input), Dims{}); }

Values empty(Lowering& node) { return {lower::empty_list(node.b, node.input(0))}; }
Values reserve(Lowering& node) {
  return {lower::resize_list(node.b, lower::empty_list(node.b, node.input(0)), node.input(1))};
}
Values resize(Lowering& node) { return {lower::resize_list(node.b, node.input(0), node.input(1))}; }
Values length(Lowering& node) { return {lower::list_length(node.b, node.input(0))}; }

Values from_tensor(Lowering& node) {
  return {lower::write_list(node.b, kGrowing, lower::empty_list(node.b, node.input(1)), node.input(0))};
}

Values split(Lowering& node) {
  return {
      lower::write_list(node.b, {kRuns, 1}, lower::empty_list(node.b, node.input(1)), node.input(0), node.input(2))};
}

Values scatter(Lowering& node) {
  Value list = lower::empty_list(node.b, node.input(2));
  if (node.input_count() > 3) list = lower::resize_list(node.b, list, Expr(node.b, node.input(3)).max(0));
  return {lower::write_list(node.b, kGrowing, list, node.input(0), node.input(1))};
}

Values scatter_into(Lowering& node) {
  return {lower::write_list(node.b, kGrowing, node.input(0), node.input(1), node.input(2))};
}

Values set_item(Lowering& node) {
  const ListAttrs attrs = {kSlices, node.flag("resize_if_index_out_of_bounds") ? 1 : 0};
  return {lower::write_list(node.b, attrs, node.input(0), item_input(node, 2), scalar_index(node, 1))};
}

Value pushed(Builder& b, Value list, Value item) {
  return lower::write_list(b, kGrowing, list, item, lower::list_length(b, list));
}

Values push_back(Lowering& node) { return {pushed(node.b, node.input(0), item_input(node, 1))}; }

Values pop_back(Lowering& node) {
  Builder& b = node.b;
  const Value list = node.input(0);
  const Value last = Expr(b, lower::list_length(b, list)) - 1;
  return {b.slice(list, 0, 0, -1), lower::read_list(b, kSlices, item_type(node), list, last, node.input(1))[0]};
}

Values get_item(Lowering& node) {
  return {lower::read_list(node.b, kSlices, item_type(node), node.input(0), scalar_index(node, 1), node.input(2))[0]};
}

Values gather(Lowering& node) {
  return {lower::read_list(node.b, kSlices, item_type(node), node.input(0), node.input(1), node.input(2))[0]};
}

Values stack(Lowering& node) {
  return {lower::read_list(node.b, kSlices, item_type(node), node.input(0), kAbsent, node.input(1))[0]};
}

Values concat(Lowering& node) {
  const Value shape = node.input_count() > 1 ? node.input(1) : lower::item_shape(node.b, node.shape("element_shape"));
  return lower::read_list(node.b, kRuns, item_type(node), node.input(0), kAbsent, shape);
}

Values concat_lists(Lowering& node) {
  return {node.b.concat({node.input(0), node.b.slice(node.input(1), 0, 1, Builder::kEnd)}, 0)};
}

Values element_shape(Lowering& node) {
  return {node.b.cast(lower::read_list(node.b, kShape, DType::kInt32, node.input(0), kAbsent, kAbsent)[0],
                      node.type("shape_type"))};
}

// An optional value is the list of its parts, and a map is the list of each key and then its value.
Values list_of_inputs(Lowering& node) {
  Value list = lower::bare_list(node.b);
  for (const Value part : node.inputs()) list = pushed(node.b, list, part);
  return {list};
}

Values has_value(Lowering& node) { return {Expr(node.b, lower::list_length(node.b, node.input(0))) > 0}; }

Values get_value(Lowering& node) {
  const std::vector<std::optional<Dims>> shapes = node.shapes("output_shapes");
  Values parts;
  for (const DType type : node.types("output_types")) {
    const Value index = lower::index_scalar(node.b, std::ssize(parts));
    const bool has_shape = parts.size() < shapes.size() && type != DType::kString;
    const Value shape = has_shape ? lower::item_shape(node.b, shapes[parts.size()]) : kAbsent;
    parts.push_back(lower::read_list(node.b, kSlices, type, node.input(0), index, shape)[0]);
  }
  return parts;
}

// A map's items in pairs, and which of the pairs have the node's key. Equal tensors are equal as items.
struct MapSearch {
  explicit MapSearch(const Lowering& node) : b(node.b) {
    pairs = b.reshape(b.slice(node.input(0), 0, 1, Builder::kEnd), Dims{-1, 2});
    const Value key = b.slice(pushed(b, lower::bare_list(b), node.input(1)), 0, 1, 2);
    matches = b.compare(CompareFn::kEqual, b.gather(pairs, lower::index_scalar(b, 0), 1), key);
  }

  Value places(Value mask) const { return b.reshape(b.emit(Op::kNonZero, {}, {mask}, DType::kInt32), Dims{-1}); }
  Value is_found() const { return Expr(b, lower::element_count(b, places(matches))) > 0; }
  Value others() const {
    return b.concat(
        {lower::bare_list(b), b.reshape(b.gather(pairs, places(b.unary(UnaryFn::kNot, matches))), Dims{-1})}, 0);
  }

  Builder& b;
  Value pairs;
  Value matches;
};

Values map_size(Lowering& node) { return {Expr(node.b, lower::list_length(node.b, node.input(0))) / 2}; }
Values map_has_key(Lowering& node) { return {MapSearch(node).is_found()}; }

Values map_erase(Lowering& node) {
  const MapSearch search(node);
  lower::require(node.b, search.is_found(), "the map does not have the key");
  return {search.others()};
}

Values map_insert(Lowering& node) {
  return {pushed(node.b, pushed(node.b, MapSearch(node).others(), node.input(1)), node.input(2))};
}

Values map_lookup(Lowering& node) {
  const MapSearch search(node);
  lower::require(node.b, search.is_found(), "the map does not have the key");
  const Value index = Expr(node.b, node.b.reshape(search.places(search.matches), Dims{})) * 2 + 1;
  return {lower::read_list(node.b, kSlices, node.type("value_dtype"), node.input(0), index, kAbsent)[0]};
}

Values map_keys(Lowering& node) {
  const Value indices = Expr(node.b, lower::count_up(node.b, map_size(node)[0])) * 2;
  return {lower::read_list(node.b, kSlices, node.type("key_dtype"), node.input(0), indices, kAbsent)[0]};
}

constexpr Mapping kMappings[] = {
    {"EmptyTensorList", empty},
    {"EmptyTensorMap", list_of_inputs},
    {"OptionalFromValue", list_of_inputs},
    {"OptionalGetValue", get_value},
    {"OptionalHasValue", has_value},
    {"OptionalNone", list_of_inputs},
    {"TensorListConcat", concat, "tensor lengths"},
    {"TensorListConcatLists", concat_lists},
    {"TensorListConcatV2", concat, "tensor lengths"},
    {"TensorListElementShape", element_shape},
    {"TensorListFromTensor", from_tensor},
    {"TensorListGather", gather},
    {"TensorListGetItem", get_item},
    {"TensorListLength", length},
    {"TensorListPopBack", pop_back, "output_handle tensor"},
    {"TensorListPushBack", push_back},
    {"TensorListReserve", reserve},
    {"TensorListResize", resize},
    {"TensorListScatter", scatter},
    {"TensorListScatterIntoExistingList", scatter_into},
    {"TensorListScatterV2", scatter},
    {"TensorListSetItem", set_item},
    {"TensorListSplit", split},
    {"TensorListStack", stack},
    {"TensorMapErase", map_erase},
    {"TensorMapHasKey", map_has_key},
    {"TensorMapInsert", map_insert},
    {"TensorMapLookup", map_lookup},
    {"TensorMapSize", map_size},
    {"TensorMapStackKeys", map_keys},
};

}  // namespace

Mappings list_mappings() { return kMappings; }

}  // namespace thimble::tf
