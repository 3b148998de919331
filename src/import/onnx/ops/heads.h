// The parts of attention, on tensors [B, heads, rows, columns].
#pragma once

#include <array>

#include "import/onnx/lowering.h"

namespace thimble::onnx {

// From [B, rows, heads * columns], and back.
Expr split_heads(Builder& b, Value x, int heads);
Value join_heads(Builder& b, Value x);
// Repeats each head, so that there are as many as `like` has.
Value share_heads(Builder& b, Value x, Value like);

// Turns pairs of x's first columns by angles whose cosines and sines are [B or 1, rows, pairs]. A pair is adjacent if
// `interleaved`, and otherwise has one column in each half.
Value rotate(Builder& b, Value x, Value cosines, Value sines, bool interleaved);

// Attention with its options.
struct Attending {
  // Hides the keys where a bool tensor, which broadcasts to the scores, is false.
  void allow(Expr visible);
  // Hides those more than `before` places before a query or `after` after it, where -1 is no limit. The first query is
  // at key `offset`, which broadcasts to [B, 1, 1, 1].
  void limit_reach(Value offset, int before, int after);

  // The scaled scores, then capped, then masked, and then as probabilities.
  std::array<Value, 4> stages() const;
  // A query that sees no key gives zeros.
  Value result() const;

  Builder& b;
  Value queries;
  Value keys;  // these two may have fewer heads
  Value values;
  std::optional<float> scale = {};  // by default the inverse square root of the columns
  float softcap = 0;
  Value bias = kAbsent;  // added to the scores
  Value allowed = kAbsent;
  bool is_causal = false;  // query i sees keys 0 to i

 private:
  Value mask() const;
};

}  // namespace thimble::onnx
