// The softmax between attention's two products.
#include "backends/cpu/kernels/exponential.h"
#include "backends/cpu/product_kernels.h"

namespace thimble::cpu::THIMBLE_ISA {
namespace {

template <class Lanes>
THIMBLE_INLINE Floats hiding(const std::byte* visible, Lanes lanes) {
  const auto is_hidden = hn::Eq(hn::PromoteTo(kInts, load(kLaneBytes, visible, lanes)), hn::Zero(kInts));
  return hn::IfThenElseZero(hn::RebindMask(kFloats, is_hidden), splat(-INFINITY));
}

// Scales and masks the first `count` scores, fills their last vector with -infinity, and gives the highest.
template <class Offsets>
THIMBLE_INLINE float make_logits(float* scores, size_t count, float scale, const Offsets& offsets) {
  Floats highest = splat(-INFINITY);
  for_vectors(count, [&](size_t at, auto lanes) THIMBLE_LAMBDA {
    Floats logits = hn::MulAdd(load(kFloats, scores + at, lanes), splat(scale), offsets(at, lanes));
    if constexpr (std::is_same_v<decltype(lanes), size_t>) {
      logits = hn::IfThenElse(hn::FirstN(kFloats, lanes), logits, splat(-INFINITY));
    }
    store(kFloats, logits, scores + at);
    highest = hn::Max(highest, logits);
  });
  return hn::ReduceMax(kFloats, highest);
}

float make_logits(const AttentionRows& rows, int query, float* scores, size_t count) {
  const std::byte* mask = rows.mask + query * rows.mask_step;
  if (rows.mask == nullptr || rows.mask_repeats) {
    float offset = 0;
    if (rows.mask != nullptr) {
      offset = rows.mask_is_bool ? hn::GetLane(hiding(mask, size_t{1})) : *reinterpret_cast<const float*>(mask);
    }
    return make_logits(scores, count, rows.scale, [=](size_t, auto) THIMBLE_LAMBDA { return splat(offset); });
  }
  return make_logits(scores, count, rows.scale, [&](size_t at, auto lanes) THIMBLE_LAMBDA {
    return rows.mask_is_bool ? hiding(mask + at, lanes) : load(kFloats, mask + at * sizeof(float), lanes);
  });
}

}  // namespace

void weigh_scores(const AttentionRows& rows) {
  const auto visible = [&](int query) { return rows.is_causal ? std::min<size_t>(query + 1, rows.keys) : rows.keys; };
  // Each row's maximum is found well before it is needed, so that the processor does not wait for it.
  for (int row = 0; row < rows.queries.size(); ++row) {
    const int query = rows.queries.first + row;
    const float highest = make_logits(rows, query, rows.scores + row * rows.score_step, visible(query));
    rows.inverse_sums[row] = highest == -INFINITY && rows.blind_rows_zero ? 0 : highest;
  }
  for (int row = 0; row < rows.queries.size(); ++row) {
    float* scores = rows.scores + row * rows.score_step;
    const Floats highest = splat(rows.inverse_sums[row]);
    const size_t count = visible(rows.queries.first + row);
    Floats sums = splat(0);
    size_t at = 0;
    THIMBLE_KEEP_LOOP
    for (; at < count; at += kLanes) {
      const Floats weights = small_exp(hn::Sub(load(kFloats, scores + at), highest));
      sums = hn::Add(sums, weights);
      store(kFloats, weights, scores + at);
    }
    THIMBLE_KEEP_LOOP
    for (; at < rows.keys; at += kLanes) store(kFloats, splat(0), scores + at);
    const float sum = hn::ReduceSum(kFloats, sums);
    rows.inverse_sums[row] = sum == 0 ? 1 : 1 / sum;
  }
}

void scale_rows(const PanelProduct& product, const float* factors) {
  float* row = product.output;
  for (int index = 0; index < product.left.rows; ++index, row += product.output_step) {
    const Floats factor = splat(factors[index]);
    for_vectors(product.columns, [&](size_t at, auto lanes) THIMBLE_LAMBDA {
      store(kFloats, hn::Mul(load(kFloats, row + at, lanes), factor), row + at, lanes);
    });
  }
}

}  // namespace thimble::cpu::THIMBLE_ISA
