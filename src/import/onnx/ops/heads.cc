#include "import/onnx/ops/heads.h"

#include "import/common/arranging.h"
#include "import/common/rows.h"
#include "ops/attention.h"
#include "ops/matmul.h"

namespace thimble::onnx {

Expr split_heads(Builder& b, Value x, int heads) {
  expect(heads > 0, "there must be a head, not {}", heads);
  const Value shape = b.concat({lower::dims_of(b, x, 0, 2), b.ints({heads}), Expr(b, b.dim(x, 2)) / heads}, 0);
  return {b, b.transpose(b.reshape(x, shape), {0, 2, 1, 3})};
}

Value join_heads(Builder& b, Value x) {
  const Value moved = b.transpose(x, {0, 2, 1, 3});
  return b.reshape(moved,
                   b.concat({lower::dims_of(b, moved, 0, 2), lower::product_of(b, lower::dims_of(b, moved, 2))}, 0));
}

Value share_heads(Builder& b, Value x, Value like) {
  const int64_t heads = b.static_dim(x, 1);
  if (heads >= 0 && heads == b.static_dim(like, 1)) return x;
  return b.gather(x, lower::places(b, like, 1) / (Expr(b, like).size(1) / Expr(b, x).size(1)), 1);
}

Value rotate(Builder& b, Value x, Value cosines, Value sines, bool interleaved) {
  const Expr pairs(b, b.dim(cosines, -1));
  const auto columns = [&](Value first, Value end, int64_t step) {
    return Expr(b, b.emit(Op::kSlice, {}, {x, first, end, b.ints({step}), b.ints({3})}));
  };
  const Expr first = columns(b.ints({0}), interleaved ? pairs * 2 : pairs, interleaved ? 2 : 1);
  const Expr second = columns(interleaved ? b.ints({1}) : Value(pairs), pairs * 2, interleaved ? 2 : 1);
  const Value cosine = b.unsqueeze(cosines, {1});
  const Value sine = b.unsqueeze(sines, {1});
  const Values turned = {first * cosine - second * sine, first * sine + second * cosine};
  const Value whole = interleaved
                          ? b.reshape(lower::pack(b, turned, -1), b.concat({lower::dims_of(b, x, 0, 3), pairs * 2}, 0))
                          : b.concat(turned, -1);
  const Value rest = columns(pairs * 2, b.ints({Builder::kEnd}), 1);
  return b.static_dim(rest, 3) == 0 ? whole : b.concat({whole, rest}, -1);
}

void Attending::allow(Expr visible) { allowed = allowed == kAbsent ? visible : visible & allowed; }

void Attending::limit_reach(Value offset, int before, int after) {
  if (before < 0 && after == 0 && b.known_ints(offset) == Dims{0}) {
    is_causal = true;
    return;
  }
  const Expr ahead =
      lower::places(b, keys, 2) - (lower::places(b, queries, 2).column() + b.cast(offset, DType::kInt32));
  if (before >= 0) allow(ahead >= -before);
  if (after >= 0) allow(ahead <= after);
}

Value Attending::mask() const {
  return bias == kAbsent ? allowed : allowed == kAbsent ? bias : Value(Expr(b, bias).where(allowed, -INFINITY));
}

std::array<Value, 4> Attending::stages() const {
  const Expr products(b, b.emit(Op::kMatMul, MatMulAttrs{.transpose_b = 1}, {queries, share_heads(b, keys, queries)}));
  const Expr scaled =
      scale ? products * *scale : products * Expr(b, queries).size(3).to(products.type()).apply(UnaryFn::kRsqrt);
  const Expr capped = softcap > 0 ? (scaled / softcap).apply(UnaryFn::kTanh) * softcap : scaled;
  Expr masked = bias != kAbsent ? capped + bias : capped;
  if (allowed != kAbsent) masked = masked.where(allowed, -INFINITY);
  if (is_causal) masked = masked.where(lower::places(b, keys, 2) <= lower::places(b, queries, 2).column(), -INFINITY);
  const Expr chances(b, b.emit(Op::kSoftmax, SoftmaxAttrs{}, {masked}));
  return {scaled, capped, masked, chances.unless(masked.reduce(ReduceFn::kMax, {-1}, true).equals(-INFINITY), 0)};
}

Value Attending::result() const {
  const Value shared_values = share_heads(b, values, queries);
  const int64_t depth = b.static_dim(queries, 3);
  if (softcap > 0 || (!scale && depth < 0)) return b.emit(Op::kMatMul, MatMulAttrs{}, {stages()[3], shared_values});
  const AttentionAttrs attrs = {
      .scale = scale.value_or(1 / std::sqrt(static_cast<float>(depth))), .causal = is_causal, .blind_rows_zero = 1};
  return b.emit(Op::kAttention, attrs, {queries, share_heads(b, keys, queries), shared_values, mask()});
}

}  // namespace thimble::onnx
