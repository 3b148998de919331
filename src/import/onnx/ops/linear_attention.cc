// LinearAttention, as a loop over the tokens.
#include "import/common/arranging.h"
#include "import/onnx/iteration.h"
#include "import/onnx/mappings.h"
#include "import/onnx/ops/heads.h"
#include "ops/matmul.h"

namespace thimble::onnx {
namespace {

// Each is [B, heads, T, columns], with a head for each of the state's, but the queries may have more.
struct Tokens {
  Value queries;
  Value keys;
  Value values;
  Value decays = kAbsent;
  Value rates = kAbsent;
};

Tokens tokens_of(const Lowering& node) {
  Builder& b = node.b;
  const int key_heads = node.small("kv_num_heads");
  const int value_heads = node.small("v_num_heads", 0) > 0 ? node.small("v_num_heads") : key_heads;
  const auto heads = [&](size_t input, int count) {
    return split_heads(b, node.input(input).to(DType::kFloat32), count);
  };
  const Value values = heads(2, value_heads);
  const Expr queries = heads(0, node.small("q_num_heads"));
  const float scale = node.real("scale", 0);
  const Expr scaled =
      scale != 0 ? queries * scale : queries * queries.size(3).to(DType::kFloat32).apply(UnaryFn::kRsqrt);
  Tokens tokens = {value_heads > key_heads ? share_heads(b, scaled, values) : Value(scaled),
                   share_heads(b, heads(1, key_heads), values), values};
  const auto [decays, corrects] = node.choice<std::pair<bool, bool>>(
      "update_rule",
      {{"gated_delta", {true, true}}, {"linear", {false, false}}, {"gated", {true, false}}, {"delta", {false, true}}});
  if (decays) tokens.decays = heads(4, value_heads).apply(UnaryFn::kExp);
  if (corrects) tokens.rates = b.unsqueeze(b.transpose(node.input(5).to(DType::kFloat32), {0, 2, 1}), {3});
  return tokens;
}

Operands linear_attention(Lowering& node) {
  Builder& b = node.b;
  const Tokens tokens = tokens_of(node);
  const Value shape =
      b.concat({lower::dims_of(b, tokens.keys, 0, 2), b.dim(tokens.keys, 3), b.dim(tokens.values, 3)}, 0);
  const Value first =
      node.has_input(3) ? b.reshape(node.input(3).to(DType::kFloat32), shape) : b.broadcast(b.scalar(0), shape);
  const Value steps = b.dim(tokens.keys, 2);
  Operands results = iterate(b, steps, {.carried = {first}}, [&](Subgraph& body, Value index, const Operands& carried) {
    Builder& in = body.b;
    const auto row = [&](Value all) { return Expr(in, in.gather(body.capture(all), in.unsqueeze(index, {0}), 2)); };
    const auto column = [&](Value all) { return Expr(in, in.transpose(row(all), {0, 1, 3, 2})); };
    const auto product = [&](Value left, Value right) { return in.emit(Op::kMatMul, MatMulAttrs{}, {left, right}); };
    Expr state(in, carried[0].value);
    if (tokens.decays != kAbsent) state = state * column(tokens.decays);
    const Expr update = tokens.rates != kAbsent
                            ? (row(tokens.values) - product(row(tokens.keys), state)) * row(tokens.rates)
                            : row(tokens.values);
    state = state + column(tokens.keys) * update;
    const Value query = row(tokens.queries);
    LoopState next = {.carried = {state}, .collected = {join_heads(in, product(query, share_heads(in, state, query)))}};
    if (node.needs_output(2)) next.collected.emplace_back(state);
    return next;
  });

  const auto by_batch = [&](const Operand& sequence, Value rest) {
    return lower::move_axis(b, b.reshape(stacked(b, sequence).value, b.concat({steps, b.dim(first, 0), rest}, 0)), 0,
                            1);
  };
  const DType state_type = node.element(node.has_input(3) ? 3 : 0);
  Operands outputs = {by_batch(results[1], b.multiply(b.dim(tokens.queries, 1), b.dim(tokens.values, 3))),
                      typed(b, results[0].value, state_type)};
  if (node.needs_output(2)) outputs.push_back(typed(b, by_batch(results[2], lower::dims_of(b, first, 1)), state_type));
  return outputs;
}

constexpr Mapping kMappings[] = {{"LinearAttention", linear_attention}};

}  // namespace

Mappings linear_attention_mappings() { return kMappings; }

}  // namespace thimble::onnx
