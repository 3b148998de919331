// Normalize and Attention, against values worked out on paper.
#include "ops/attention.h"
#include "ops/cases.h"
#include "ops/normalize.h"

namespace thimble::test {

TEST_CASE("normalize") {
  const NormalizeAttrs layer = {.epsilon = 0};
  check_op({Op::kNormalize, layer}, {floats({300, -300, 300, -300})}, {floats({1, -1, 1, -1})}, 1e-6);
  // The variance is a millionth of what float32 can tell of the mean's square.
  check_op({Op::kNormalize, layer}, {f32({2, 2}, {1e6 + 1, 1e6 - 1, 0, 8}), floats({2, 3}), floats({10, 20})},
           {f32({2, 2}, {12, 17, 8, 23})}, 1e-5);
  check_op({Op::kNormalize, NormalizeAttrs{.epsilon = 12.5, .centered = 0}}, {floats({3, 4})}, {floats({0.6, 0.8})},
           1e-6);
  const Data pixels = f32({1, 2, 2}, {1e6 + 1, 7, 1e6 - 1, 11});
  check_op({Op::kNormalize, NormalizeAttrs{0, 2}}, {pixels}, {f32({1, 2, 2}, {1, -1, -1, 1})}, 1e-6);
  check_op({Op::kNormalize, NormalizeAttrs{11, 1}}, {f32({1, 2, 2}, {1, 3, 5, 7})},
           {f32({1, 2, 2}, {-0.75, -0.25, 0.25, 0.75})}, 1e-6);
  check_op_refused({Op::kNormalize, NormalizeAttrs{0, 3}}, {pixels}, "in 3 groups");
  check_op_refused({Op::kNormalize, layer}, {pixels, floats({1, 2, 3})}, "does not fit the last axis");
}

TEST_CASE("attention") {
  // The scores are 0 and ln 3 for the first query, and equal for the second.
  const Inputs operands = {f32({2, 1}, {2, 0}), f32({2, 1}, {0, 1}), f32({2, 1}, {4, 8})};
  const auto masked = [&](const Data& mask) { return Inputs{operands[0], operands[1], operands[2], mask}; };
  const float scale = std::log(3.0F) / 2;
  check_op({Op::kAttention, AttentionAttrs{scale}}, operands, {f32({2, 1}, {7, 6})}, 1e-5);
  check_op({Op::kAttention, AttentionAttrs{.scale = scale, .causal = 1}}, operands, {f32({2, 1}, {4, 6})}, 1e-5);
  check_op({Op::kAttention, AttentionAttrs{scale}}, masked(floats({std::log(3), 0})), {f32({2, 1}, {6, 5})}, 1e-5);
  const Inputs blind = masked(bools({2, 2}, {0, 1, 0, 0}));
  check_op({Op::kAttention, AttentionAttrs{scale}}, blind, {f32({2, 1}, {8, kNan})}, 1e-5);
  check_op({Op::kAttention, AttentionAttrs{.scale = scale, .blind_rows_zero = 1}}, blind, {f32({2, 1}, {8, 0})}, 1e-5);
  // Two heads of values, interleaved.
  check_op({Op::kAttention, AttentionAttrs{.scale = scale, .heads_after_rows = 1 << kValues | 1 << kAttentionOutput}},
           {operands[0], operands[1], f32({2, 2, 1}, {4, 40, 8, 80})}, {f32({2, 2, 1}, {7, 70, 6, 60})}, 1e-4);
  check_op_refused({Op::kAttention, AttentionAttrs{}}, {operands[0], operands[1], f32({1, 1}, {0})}, "do not fit");
  check_op_refused({Op::kAttention, AttentionAttrs{}}, masked(floats({0, 0, 0})), "2 queries and 2 keys");
}

}  // namespace thimble::test
