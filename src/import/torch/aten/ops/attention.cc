// Attention, and the fused layers of nn.MultiheadAttention and nn.TransformerEncoderLayer.
#include "ops/attention.h"
#include "import/common/arranging.h"
#include "import/common/matrices.h"
#include "import/torch/aten/operands.h"
#include "import/torch/aten/ops/mappings.h"
#include "ops/normalize.h"

namespace thimble::torch {
namespace {

// `scale` may be None, for the reciprocal of the root of the depth.
Value attend(const Call& c, Values operands, Datum scale, AttentionAttrs attrs) {
  if (scale.is_none()) scale = c.aten("rsqrt", {c.size(operands[kQueries], -1)});
  if (scale.is_known()) {
    attrs.scale = static_cast<float>(scale.as_real());
  } else {
    operands[kQueries] = c.expr(operands[kQueries]) * scale.value(c.scope);
  }
  return c.b.emit(Op::kAttention, attrs, std::move(operands));
}

// Repeats each head for the queries' heads that share it.
Value for_each_query_head(const Call& c, std::string_view name) {
  if (!c.flag("enable_gqa")) return c.value(name);
  const Datum sharing = c.aten("floordiv", {c.size(c.value("query"), -3), c.size(c.value(name), -3)});
  return c.aten("repeat_interleave", {c[name], sharing, Datum::integer(-3)}).value(c.scope);
}

Value scaled_dot_product(Call& c) {
  if (!is_exactly(c["dropout_p"], 0))
    throw Error(unsupported("attention with dropout is not supported. Call eval() first"));
  const Expr query = c.value("query");
  require_same_type(c, query, c.value("key"));
  Value mask = c.optional("attn_mask");
  if (mask != Value::kAbsent && c.b.type(mask) != DType::kBool) mask = c.b.cast(mask, query.type());
  return attend(c, {query, for_each_query_head(c, "key"), for_each_query_head(c, "value"), mask}, c["scale"],
                {.causal = c.flag("is_causal") ? 1 : 0, .blind_rows_zero = 1});
}

// The heads of queries, keys and values [B, L, E], each as [B, heads, L, depth], and which keys each query sees.
Values project_heads(const Call& c, Values operands, int64_t heads) {
  Builder& b = c.b;
  const Values weights = lower::split(b, c.value("qkv_weight"), 3, 0);
  const Values biases = lower::split(b, c.value("qkv_bias"), 3, 0);
  for (size_t index = 0; index < operands.size(); ++index) {
    require_rank(c, operands[index], 3, 3);
    const Value wide = linear(c, operands[index], weights[index], biases[index]);
    const Value depth = c.vector("embed_dim") / static_cast<double>(heads);
    const Value split = b.reshape(wide, shape_with(c, wide, 2, 3, b.concat({b.ints({heads}, kIndex), depth}, 0)));
    operands[index] = b.transpose(split, {0, 2, 1, 3});
  }
  if (!c.has("mask")) return operands;
  // Here whatever is not zero hides a key. A mask of type 1 is [B, S].
  const Expr is_seen = !c.value("mask", DType::kBool);
  operands.push_back(is_exactly(c["mask_type"], 1) && b.rank(is_seen) == 2 ? is_seen.unsqueeze({1, 2}) : is_seen);
  return operands;
}

Expr mix_heads(const Call& c, const Values& heads) {
  const Value attended = c.b.transpose(attend(c, heads, {}, {}), {0, 2, 1, 3});
  const Value joined = c.b.reshape(attended, shape_with(c, attended, 2, 4, c.vector("embed_dim")));
  return linear(c, joined, c.value("proj_weight"), c.value("proj_bias"));
}

Value attention_weights(const Call& c, const Values& heads) {
  Expr scores = c.expr(lower::matmul(c.b, heads[kQueries], heads[kKeys], false, true));
  scores = scores / c.expr(heads[kQueries]).size(-1).to(scores.type()).apply(UnaryFn::kSqrt);
  if (heads.size() > kAttentionMask) scores = scores.where(heads[kAttentionMask], -HUGE_VAL);
  const Expr weights = c.expr(c.b.emit(Op::kSoftmax, SoftmaxAttrs{}, {scores}));
  return c.flag("average_attn_weights") ? weights.reduce(ReduceFn::kMean, {1}) : weights;
}

Datum multi_head(Call& c) {
  const Values heads = project_heads(c, {c.value("query"), c.value("key"), c.value("value")}, c.integer("num_head"));
  return c.tuple({mix_heads(c, heads), c.flag("need_weights") ? attention_weights(c, heads) : Value::kAbsent});
}

Value encoder_layer(Call& c) {
  const auto attention = [&](Value x) { return mix_heads(c, project_heads(c, {x, x, x}, c.integer("num_heads"))); };
  const auto feed_forward = [&](Value x) {
    const Expr wide = linear(c, x, c.value("ffn_weight_1"), c.value("ffn_bias_1"));
    return linear(c, c.flag("use_gelu") ? wide.apply(UnaryFn::kGelu) : wide.clamp(0, INFINITY), c.value("ffn_weight_2"),
                  c.value("ffn_bias_2"));
  };
  const auto residual = [&](Value x, const auto& layer, const std::string& number) -> Value {
    const auto normalize = [&](Value rows) {
      return c.b.emit(Op::kNormalize, NormalizeAttrs{c.single("eps")},
                      {rows, c.value("norm_weight_" + number), c.value("norm_bias_" + number)});
    };
    return c.flag("norm_first") ? Value(layer(normalize(x)) + x) : normalize(layer(x) + x);
  };
  return residual(residual(c.value("src"), attention, "1"), feed_forward, "2");
}

constexpr Mapping kMappings[] = {
    {"_native_multi_head_attention",
     "query key value embed_dim num_head qkv_weight qkv_bias proj_weight proj_bias mask? need_weights=1 "
     "average_attn_weights=1 mask_type?",
     multi_head},
    {"scaled_dot_product_attention", "query key value attn_mask? dropout_p=0 is_causal? scale? enable_gqa?",
     scaled_dot_product},
    {"_transformer_encoder_layer_fwd",
     "src embed_dim num_heads qkv_weight qkv_bias proj_weight proj_bias use_gelu norm_first eps norm_weight_1 "
     "norm_bias_1 norm_weight_2 norm_bias_2 ffn_weight_1 ffn_bias_1 ffn_weight_2 ffn_bias_2 mask? mask_type?",
     encoder_layer},
};

}  // namespace

Mappings attention_mappings() { return kMappings; }

}  // namespace thimble::torch
