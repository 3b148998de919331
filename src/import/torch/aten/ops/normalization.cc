// Batch, instance, group, layer and weight norms.
#include <cfloat>

#include "import/common/arithmetic.h"
#include "import/common/arranging.h"
#include "import/common/channels_first.h"
#include "import/common/shapes.h"
#include "import/torch/aten/operands.h"
#include "import/torch/aten/ops/mappings.h"
#include "ops/normalize.h"

namespace thimble::torch {
namespace {

// The mean and the reciprocal of the deviation, which the native forms give for a backward pass. They are seldom read.
Values statistics(const Call& c, Expr x, const Dims& axes, bool keeps_dims) {
  const Expr squares = (x - x.reduce(ReduceFn::kMean, axes, true)).apply(UnaryFn::kSquare);
  return {x.reduce(ReduceFn::kMean, axes, keeps_dims),
          (squares.reduce(ReduceFn::kMean, axes, keeps_dims) + c.real("eps")).apply(UnaryFn::kRsqrt)};
}

Datum with_statistics(const Call& c, Value result, const Values& both) { return c.tuple({result, both[0], both[1]}); }

Value by_running_statistics(const Call& c) {
  Builder& b = c.b;
  require_rank(c, c.self(), 2, kMaxRank);
  expect(c.has("running_mean") && c.has("running_var"), "the running mean and variance are needed");
  const Value normal =
      lower::batch_normalize(b, lower::to_channels_last(b, c.self()), c.optional("weight"), c.optional("bias"),
                             c.value("running_mean"), c.value("running_var"), c.single("eps"));
  return lower::to_channels_first(b, normal);
}

// In training mode it goes by the batch's own statistics, and the running ones stay as they are.
Value batch_norm(Call& c) {
  if (!c.flag("training")) return by_running_statistics(c);
  Builder& b = c.b;
  require_rank(c, c.self(), 2, kMaxRank - 1);
  const Value one_sample = b.unsqueeze(lower::move_axis(b, c.self(), 1, 0), {0});
  const Value normal =
      lower::instance_normalize(b, one_sample, c.optional("weight"), c.optional("bias"), c.single("eps"));
  return lower::move_axis(b, b.squeeze(normal, {0}), 0, 1);
}

Datum native_batch_norm(Call& c) {
  const Value result = batch_norm(c);
  const Value nothing = c.b.constant(c.self().type(), {0}, {});
  Dims axes = iota(0, c.b.rank(c.self()));
  std::erase(axes, 1);
  return with_statistics(c, result,
                         c.flag("training") ? statistics(c, c.self(), axes, false) : Values{nothing, nothing});
}

Value instance_norm(Call& c) {
  if (!c.flag("use_input_stats")) return by_running_statistics(c);
  require_rank(c, c.self(), 3, kMaxRank);
  return lower::instance_normalize(c.b, c.self(), c.optional("weight"), c.optional("bias"), c.single("eps"));
}

Value group_norm(Call& c) {
  require_rank(c, c.self(), 2, kMaxRank);
  const int64_t groups = c.integer(c.has("group") ? "group" : "num_groups");
  return lower::group_normalize(c.b, c.self(), groups, c.optional("weight"), c.optional("bias"), c.single("eps"));
}

Datum native_group_norm(Call& c) {
  const Value grouped = c.b.reshape(c.self(), c.vector_of({c["N"], c["group"], Datum::integer(-1)}));
  return with_statistics(c, group_norm(c), statistics(c, c.expr(grouped), {2}, false));
}

// Over the last axes, taken as one.
Value normalize_rows(const Call& c, const NormalizeAttrs& attrs) {
  Builder& b = c.b;
  const auto axes = static_cast<int>(c.listed("normalized_shape").size());
  expect(axes > 0, "a dimension to normalize is needed");
  const Expr x = c.self();
  if (axes == 1) return b.emit(Op::kNormalize, attrs, {x, c.optional("weight"), c.optional("bias")});
  const auto flat = [&](std::string_view name) { return c.has(name) ? Value(c.value(name).flat()) : Value::kAbsent; };
  const Value rows =
      b.reshape(x, shape_with(c, x, -axes, kMaxRank, lower::product_of(b, c.vector("normalized_shape"))));
  return b.reshape(b.emit(Op::kNormalize, attrs, {rows, flat("weight"), flat("bias")}), b.shape(x));
}

Value layer_norm(Call& c) { return normalize_rows(c, {.epsilon = c.single("eps")}); }

Datum native_layer_norm(Call& c) {
  const Dims axes = iota(-std::ssize(c.listed("normalized_shape")), 0);
  return with_statistics(c, layer_norm(c), statistics(c, c.self(), axes, true));
}

Value rms_norm(Call& c) {
  const float usual = c.self().type() == DType::kFloat64 ? static_cast<float>(DBL_EPSILON) : FLT_EPSILON;
  return normalize_rows(c, {.epsilon = c.has("eps") ? c.single("eps") : usual, .centered = 0});
}

// A dimension of -1 stands for the whole tensor.
Value weight_norm(Call& c) {
  const Expr v = c.value("v");
  Dims axes = iota(0, c.b.rank(v));
  if (c.integer("dim") != -1) std::erase(axes, c.axis("dim", v));
  return v * (c.value("g") / v.apply(UnaryFn::kSquare).reduce(ReduceFn::kSum, axes, true).apply(UnaryFn::kSqrt));
}

constexpr Mapping kMappings[] = {
    {"batch_norm", "self weight bias running_mean running_var training momentum eps cudnn_enabled?", batch_norm},
    {"group_norm", "self num_groups weight? bias? eps=1e-5 cudnn_enabled?", group_norm},
    {"instance_norm", "self weight bias running_mean running_var use_input_stats momentum eps cudnn_enabled?",
     instance_norm},
    {"layer_norm", "self normalized_shape weight? bias? eps=1e-5 cudnn_enable?", layer_norm},
    {"native_batch_norm _native_batch_norm_legit", "self weight bias running_mean running_var training momentum eps",
     native_batch_norm},
    {"_native_batch_norm_legit", "self weight bias training momentum eps", native_batch_norm},
    {"_native_batch_norm_legit_no_training", "self weight bias running_mean running_var momentum eps",
     native_batch_norm},
    {"native_group_norm", "self weight bias N C HxW group eps", native_group_norm},
    {"native_layer_norm", "self normalized_shape weight bias eps", native_layer_norm},
    {"rms_norm", "self normalized_shape weight? eps?", rms_norm},
    {"_weight_norm", "v g dim=0", weight_norm},
};

}  // namespace

Mappings normalization_mappings() { return kMappings; }

}  // namespace thimble::torch
