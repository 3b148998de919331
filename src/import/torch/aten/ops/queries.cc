// Numbers that tell of a tensor, conversions to numbers, and assertions.
#include "import/common/checks.h"
#include "import/common/shapes.h"
#include "import/torch/aten/operands.h"
#include "import/torch/aten/ops/mappings.h"

namespace thimble::torch {
namespace {

Datum size(Call& c) {
  const Expr x = c.self();
  if (c.has("dim") && !c["dim"].is_known())
    return Datum::number(c.scope, c.b.gather(c.b.shape(x, kIndex), c.value("dim")));
  if (c.has("dim")) return c.size(x, c.axis("dim", x));
  Data sizes;
  for (int axis = 0; axis < c.b.rank(x); ++axis) sizes.push_back(c.size(x, axis));
  return Datum::list(std::move(sizes));
}

// Only a tensor that is in order has strides that are sure to be PyTorch's.
Datum stride(Call& c) {
  const Expr x = c.self();
  const Strides& strides = c["self"].as_tensor().strides();
  if (strides && (strides->empty() || !c.b.info(x).has_static_shape()))
    throw Error(unsupported("the strides of this view are not known"));
  const auto along = [&](int axis) {
    if (strides) return Datum::integer(strides->at(axis));
    return Datum::number(c.scope, c.expr(lower::dims_of(c.b, x, axis + 1)).max(1).reduce_all(ReduceFn::kProduct));
  };
  if (c.has("dim")) return along(lower::positive_axis(c.b, x, c.axis("dim", x)));
  Data all;
  for (int axis = 0; axis < c.b.rank(x); ++axis) all.push_back(along(axis));
  return Datum::list(std::move(all));
}

Datum storage_offset(Call& c) {
  if (c["self"].as_tensor().is_view()) throw Error(unsupported("the storage offset of a view is not known"));
  return Datum::integer(0);
}

Datum is_contiguous(Call& c) {
  if (c.integer("memory_format") != 0) throw Error(unsupported("which memory format a tensor has is not known"));
  return Datum::boolean(!c["self"].as_tensor().strides());
}

template <DType kType>
Datum to_number(Call& c) {
  return Datum::number(c.scope, c.value("self", kType));
}

Datum require(Call& c) {
  lower::require(c.b, c.value("self", DType::kBool),
                 c.has("assert_msg") ? c.text("assert_msg") : "an assertion failed");
  return {};
}

Datum require_in_range(Call& c) {
  const Expr size = c.value("size");
  if (c.has("min")) lower::require(c.b, size >= c.value("min"), "a size is below the range that was exported");
  if (c.has("max")) lower::require(c.b, size <= c.value("max"), "a size is above the range that was exported");
  return {};
}

constexpr Mapping kMappings[] = {
    {"_assert_async _assert_scalar", "self assert_msg?", require},
    {"_assert_tensor_metadata", "...", [](Call& /*c*/) { return Datum(); }},
    {"Bool is_nonzero", "self", to_number<DType::kBool>},
    {"dim", "self", [](Call& c) { return Datum::number(c.scope, lower::rank_of(c.b, c.self(), kIndex)); }},
    {"Float", "self", to_number<DType::kFloat64>},
    {"Int", "self", to_number<DType::kInt64>},
    {"is_complex", "self", [](Call& c) { return Datum::boolean(c.self().type() == DType::kComplex64); }},
    {"is_contiguous sym_is_contiguous", "self memory_format=0", is_contiguous},
    {"is_floating_point", "self", [](Call& c) { return Datum::boolean(is_float(c.self().type())); }},
    {"item _local_scalar_dense", "self", [](Call& c) { return Datum::number(c.scope, c.self()); }},
    {"len", "self:t dim=0", size},
    {"numel sym_numel", "self",
     [](Call& c) { return Datum::number(c.scope, lower::element_count(c.b, c.self(), kIndex)); }},
    {"size sym_size", "self dim?", size},
    {"storage_offset sym_storage_offset", "self", storage_offset},
    {"stride sym_stride", "self dim?", stride},
    {"sym_constrain_range sym_constrain_range_for_size", "size min? max?", require_in_range},
};

}  // namespace

Mappings query_mappings() { return kMappings; }

}  // namespace thimble::torch
