// ONNX Runtime's attention operators.
#include "import/common/arranging.h"
#include "import/common/rows.h"
#include "import/onnx/mappings.h"
#include "import/onnx/ops/heads.h"
#include "import/onnx/ops/layers.h"
#include "import/onnx/ops/quantizer.h"
#include "ops/movement.h"

namespace thimble::onnx {
namespace {

void refuse_inputs(const Lowering& node, size_t first) {
  for (size_t input = first; input < node.operands().size(); ++input) {
    if (node.has_input(input)) node.refuse("input " + std::to_string(input));
  }
}

Attending attending_of(const Lowering& node, Value queries, Value keys, Value values) {
  const float scale = node.real("scale", 0);
  return {node.b, queries, keys, values, scale != 0 ? std::optional(scale) : std::nullopt};
}

// The mask is each sample's count of keys [B], or is 0 for a padded one: [B, keys] or [B, queries, keys].
void add_masks(const Lowering& node, Attending& attending, Value mask, Value bias) {
  Builder& b = node.b;
  attending.bias = bias;
  if (mask != kAbsent) {
    const int rank = b.rank(mask);
    if (rank < 1 || rank > 3) node.refuse("a mask of rank " + std::to_string(rank));
    const Expr counts(
        b, rank == 1 ? b.reshape(mask, b.concat({b.dim(attending.queries, 0), b.ints({1, 1, 1})}, 0)) : mask);
    const Expr is_real =
        rank == 1 ? lower::places(b, attending.keys, 2) < counts : (counts > 0).unsqueeze(iota(1, 5 - rank));
    const Expr penalty = Expr(b, attending.queries).with(0).where(is_real, node.real("mask_filter_value", -10000));
    attending.bias = bias != kAbsent ? penalty + bias : penalty;
  }
  if (node.flag("unidirectional"))
    attending.limit_reach(b.subtract(b.dim(attending.keys, 2), b.dim(attending.queries, 2)), -1, 0);
}

// `projected` has the queries, keys and values side by side. The past is [2, B, heads, rows, columns].
Operands self_attention(const Lowering& node, Value projected, Value mask, Value past, Value bias) {
  Builder& b = node.b;
  if (node.flag("do_rotary") || node.flag("past_present_share_buffer"))
    node.refuse(node.flag("do_rotary") ? "do_rotary" : "past_present_share_buffer");
  Values parts = lower::split(b, projected, 3, 2,
                              node.has("qkv_hidden_sizes") ? b.ints(node.integers("qkv_hidden_sizes")) : kAbsent);
  for (Value& part : parts) part = split_heads(b, part, node.small("num_heads"));
  for (int side = 0; side < 2 && past != kAbsent; ++side)
    parts[side + 1] = b.concat({Expr(b, past).at(side), parts[side + 1]}, 2);
  Attending attending = attending_of(node, parts[0], parts[1], parts[2]);
  add_masks(node, attending, mask, bias);
  return {join_heads(b, attending.result()), node.needs_output(1) ? lower::pack(b, {parts[1], parts[2]}, 0) : kAbsent};
}

Operands attention(Lowering& node) {
  refuse_inputs(node, 6);
  const Expr projected(node.b, matrix_product(node.b, node.input(0), node.weights(1)));
  return self_attention(node, node.has_input(2) ? projected + node.input(2) : projected, node.optional_input(3),
                        node.optional_input(4), node.optional_input(5));
}

Operands quantized_attention(Lowering& node) {
  Builder& b = node.b;
  const Quantizer input = {b, node.input(3), node.optional_input(6)};
  const Quantizer weights = {b, node.input(4), node.optional_input(7), -1};
  const Value projected =
      b.add(matrix_product(b, input.dequantize(node.input(0)), weights.weights(node.input(1))), node.input(2));
  return self_attention(node, projected, node.optional_input(5), node.optional_input(8), kAbsent);
}

Operands multi_head_attention(Lowering& node) {
  enum Input : uint8_t { kBias = 3, kMask, kScoreBias, kPastKeys, kPastValues, kEnd };
  Builder& b = node.b;
  refuse_inputs(node, kEnd);
  if (!node.has_input(2) || b.rank(node.input(0)) != 3) node.refuse("packed inputs");
  Values parts;
  Expr start(b, b.ints({0}));
  for (size_t input = 0; input < 3; ++input) {
    Expr part = node.input(input);
    // Keys and values that come in heads have their bias already.
    if (b.rank(part) == 3) {
      const Expr end = start + b.dim(part, 2);
      if (node.has_input(kBias)) part = part + b.emit(Op::kSlice, {}, {node.input(kBias), start, end});
      part = split_heads(b, part, node.small("num_heads"));
      start = end;
    }
    const size_t past = kPastKeys + input - 1;
    parts.push_back(input > 0 && node.has_input(past) ? b.concat({node.input(past), part}, 2) : Value(part));
  }
  Attending attending = attending_of(node, parts[0], parts[1], parts[2]);
  add_masks(node, attending, node.optional_input(kMask), node.optional_input(kScoreBias));
  return {join_heads(b, attending.result()), parts[1], parts[2]};
}

Value rotated(Builder& b, Value x, Value positions, Value cosines, Value sines, bool interleaved) {
  return rotate(b, x, b.gather(cosines, positions), b.gather(sines, positions), interleaved);
}

// A cache [B, heads, total, columns] with each sample's new rows at its own positions [B, rows], and zeros after them.
Value updated_cache(Builder& b, Value past, Value rows, Expr positions, Expr total) {
  const Expr kept(b, past != kAbsent ? b.dim(past, 2) : b.ints({0}));
  const Expr place(b, lower::count_up(b, total.max(kept)));
  const Expr first(b, b.slice(positions, 1, 0, 1));
  const Expr count = positions.size(1);
  const Value zeros = b.broadcast(lower::scalar_like(b, rows, 0),
                                  b.concat({lower::dims_of(b, rows, 0, 2), b.ints({1}), b.dim(rows, 3)}, 0));
  const Value all = b.concat(past != kAbsent ? Values{past, rows, zeros} : Values{rows, zeros}, 2);
  const Value sources = place.where(place < first, (place - first).min(count) + kept);
  return b.emit(Op::kGather, GatherAttrs{.axis = 2, .batch_dims = 1}, {all, sources});
}

Operands group_query_attention(Lowering& node) {
  enum Input : uint8_t {
    kPastKeys = 3,
    kPastValues,
    kLastPlaces,
    kTotal,
    kCosines,
    kSines,
    kPositions,
    kScoreBias,
    kEnd
  };
  Builder& b = node.b;
  refuse_inputs(node, kEnd);
  if (node.integer("smooth_softmax", 0) > 0) node.refuse("smooth_softmax");
  const int heads = node.small("num_heads");
  const int shared = node.small("kv_num_heads");
  Values parts = node.has_input(1) ? Values{split_heads(b, node.input(0), heads), split_heads(b, node.input(1), shared),
                                            split_heads(b, node.input(2), shared)}
                                   : lower::split(b, split_heads(b, node.input(0), heads + 2 * shared), 3, 1,
                                                  b.ints({heads, shared, shared}));
  const Expr counts = node.input(kLastPlaces).reshape({-1, 1}) + 1;
  // A first prompt may be padded at its end, and so be longer than its count.
  const Expr offsets = (counts - b.dim(parts[0], 2)).max(0);
  const Expr places = offsets + lower::places(b, parts[0], 2);
  for (size_t part = 0; part < 2 && node.flag("do_rotary"); ++part) {
    parts[part] = rotated(b, parts[part], node.has_input(kPositions) ? node.input(kPositions) : places,
                          node.input(kCosines), node.input(kSines), node.flag("rotary_interleaved"));
  }
  const Expr total(b, lower::index_vector(b, node.input(kTotal)));
  Attending attending =
      attending_of(node, parts[0], updated_cache(b, node.optional_input(kPastKeys), parts[1], places, total),
                   updated_cache(b, node.optional_input(kPastValues), parts[2], places, total));
  attending.softcap = node.real("softcap", 0);
  attending.bias = node.optional_input(kScoreBias);
  const int window = node.small("local_window_size", -1);
  attending.limit_reach(offsets.unsqueeze({2, 3}), window > 0 ? window - 1 : -1, 0);
  return {join_heads(b, attending.result()), attending.keys, attending.values};
}

Operands rotary_embedding(Lowering& node) {
  Builder& b = node.b;
  if (node.flag("is_packed_batching")) node.refuse("is_packed_batching");
  Value x = node.input(0);
  const bool is_packed = b.rank(x) == 3;
  if (is_packed) {
    const int given = node.small("num_heads", 0);
    const Expr width = Expr(b, b.dim(node.input(2), 1)) * 2;
    const Expr heads = given > 0 ? width.with(b.ints({given})) : Expr(b, b.dim(x, 2)) / width;
    x = b.transpose(b.reshape(x, b.concat({lower::dims_of(b, x, 0, 2), heads, Expr(b, b.dim(x, 2)) / heads}, 0)),
                    {0, 2, 1, 3});
  }
  // One number is the first row's position.
  const Expr given = node.input(1);
  const Value positions = b.rank(given) == 2 ? given : given.reshape({1, 1}) + lower::places(b, x, 2);
  const Value result = rotated(b, x, positions, node.input(2), node.input(3), node.flag("interleaved"));
  return {is_packed ? join_heads(b, result) : result};
}

constexpr Mapping kMappings[] = {
    {"com.microsoft.Attention", attention},
    {"com.microsoft.GroupQueryAttention", group_query_attention},
    {"com.microsoft.MultiHeadAttention", multi_head_attention},
    {"com.microsoft.QAttention", quantized_attention},
    {"com.microsoft.RotaryEmbedding", rotary_embedding},
};

}  // namespace

Mappings contrib_transformers_mappings() { return kMappings; }

}  // namespace thimble::onnx
