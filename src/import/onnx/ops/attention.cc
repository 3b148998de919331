// Attention and RotaryEmbedding.
#include "import/common/arranging.h"
#include "import/common/rows.h"
#include "import/onnx/mappings.h"
#include "import/onnx/ops/heads.h"

namespace thimble::onnx {
namespace {

enum AttentionInput : uint8_t { kMask = 3, kPastKeys, kPastValues, kKeyCounts };

// A mask that is shorter than the keys hides the rest.
void add_mask(Attending& attending, Expr mask) {
  Builder& b = attending.b;
  const bool is_bool = mask.type() == DType::kBool;
  if (!is_bool) mask = mask.to(b.type(attending.queries));
  const int64_t length = b.rank(mask) > 0 ? b.static_dim(mask, -1) : 0;
  if (b.rank(mask) > 0 && (length < 0 || length != b.static_dim(attending.keys, 2))) {
    mask = mask.with(lower::pad_axis(b, mask, -1, b.ints({0}), Expr(b, b.dim(attending.keys, 2)) - b.dim(mask, -1),
                                     mask.with(is_bool ? 0 : -INFINITY)));
  }
  (is_bool ? attending.allowed : attending.bias) = mask;
}

Operands attention(Lowering& node) {
  Builder& b = node.b;
  const bool is_packed = b.rank(node.input(0)) == 3;
  const auto heads = [&](size_t input, Name count) {
    return is_packed ? Value(split_heads(b, node.input(input), node.small(count)))
                     : lower::with_rank(b, node.input(input), 4);
  };
  const auto after_past = [&](size_t past, Value own) {
    return node.has_input(past) ? b.concat({node.input(past), own}, 2) : own;
  };
  Attending attending = {b, heads(0, "q_num_heads"), after_past(kPastKeys, heads(1, "kv_num_heads")),
                         after_past(kPastValues, heads(2, "kv_num_heads"))};
  if (node.has("scale")) attending.scale = node.real("scale");
  attending.softcap = node.real("softcap", 0);
  if (node.has_input(kMask)) add_mask(attending, node.input(kMask));

  Value offset = node.has_input(kPastKeys) ? b.dim(node.input(kPastKeys), 2) : b.ints({0});
  if (node.has_input(kKeyCounts)) {
    const Expr counts = node.input(kKeyCounts).reshape({-1, 1, 1, 1});
    attending.allow(lower::places(b, attending.keys, 2) < counts);
    if (!node.has_input(kPastKeys)) offset = counts - b.dim(attending.queries, 2);
  }
  const int before = node.small("left_window_size", -1);
  const int after = node.flag("is_causal") ? 0 : node.small("right_window_size", -1);
  if (before >= 0 || after >= 0) attending.limit_reach(offset, before, after);

  const Value result = attending.result();
  Operands results = {is_packed ? join_heads(b, result) : result, attending.keys, attending.values};
  results[2].element = node.element(2);
  const int stage = node.small("qk_matmul_output_mode", 0);
  expect(stage >= 0 && stage <= 3, "qk_matmul_output_mode {} is out of range", stage);
  if (node.needs_output(3)) results.emplace_back(attending.stages()[static_cast<size_t>(stage)]);
  return results;
}

Operands rotary_embedding(Lowering& node) {
  Builder& b = node.b;
  const bool is_packed = b.rank(node.input(0)) == 3;
  const Expr x = is_packed ? split_heads(b, node.input(0), node.small("num_heads")) : node.input(0);
  const int turned = node.small("rotary_embedding_dim", 0);
  const auto table = [&](size_t input) {
    const Value rows = node.has_input(3) ? b.gather(node.input(input), node.input(3)) : Value(node.input(input));
    return b.emit(Op::kSlice, {},
                  {rows, b.ints({0}), Expr(b, turned > 0 ? b.ints({turned}) : b.dim(x, 3)) / 2, kAbsent, b.ints({-1})});
  };
  const Value result = rotate(b, x, table(1), table(2), node.flag("interleaved"));
  return {is_packed ? join_heads(b, result) : result};
}

constexpr Mapping kMappings[] = {{"Attention", attention}, {"RotaryEmbedding", rotary_embedding}};

}  // namespace

Mappings attention_mappings() { return kMappings; }

}  // namespace thimble::onnx
