// Random numbers and dropout. The distributions are PyTorch's, but the draws are not.
#include "import/common/random.h"
#include "import/common/shapes.h"
#include "import/torch/aten/operands.h"
#include "import/torch/aten/ops/mappings.h"

namespace thimble::torch {
namespace {

Expr draw(const Call& c, Distribution distribution, Value shape, DType type) {
  return c.expr(lower::random(c.b, lower::stateful_stream(c.b, 0, 0, shape), distribution, shape, type));
}

Value wanted_shape(const Call& c) { return c.has("size") ? Value(c.vector("size")) : c.b.shape(c.self()); }

DType wanted_type(const Call& c, DType usual) { return c.dtype(c.has("self") ? c.self().type() : usual); }

template <Distribution kDistribution>
Value standard(Call& c) {
  return draw(c, kDistribution, wanted_shape(c), wanted_type(c, DType::kFloat32));
}

Value uniform(Call& c) {
  return c.expr(standard<Distribution::kUniform>(c)) * (c.value("to", DType::kFloat64) - c.value("from")) +
         c.value("from");
}

Value normal(Call& c) { return c.expr(standard<Distribution::kNormal>(c)) * c.value("std") + c.value("mean"); }

Value normal_around(Call& c) {
  const Value shape = broadcast_shape(c, {c.value("mean"), c.value("std")});
  return draw(c, Distribution::kNormal, shape, floating_type(c, {"mean", "std"})) * c.value("std") + c.value("mean");
}

Value integers(Call& c) {
  const Value shape = wanted_shape(c);
  const Value low = c.has("low") ? Value(c.value("low")) : c.b.scalar(0, kIndex);
  const Value drawn =
      lower::random_integers(c.b, lower::stateful_stream(c.b, 0, 0, shape), shape, low, c.value("high"));
  return c.b.cast(drawn, wanted_type(c, kIndex));
}

Expr chances(const Call& c, Value shape) { return draw(c, Distribution::kUniform, shape, DType::kFloat32); }

Value permutation(Call& c) {
  return c.b.cast(c.aten("argsort", {c.tensor(chances(c, c.vector("n")))}).value(c.scope), c.dtype(kIndex));
}

Value bernoulli(Call& c) {
  return (chances(c, c.b.shape(c.self())) < c.value(c.has("p") ? "p" : "self")).to(c.self().type());
}

// Without replacement, the classes that win a race of exponential clocks.
Value multinomial(Call& c) {
  Builder& b = c.b;
  const Expr weights = c.self();
  if (!c.flag("replacement")) {
    const Expr pace = weights / -(-chances(c, b.shape(weights))).apply(UnaryFn::kLog1p);
    return c.aten("topk", {c.tensor(pace), c["num_samples"]}).items()[1].value(c.scope);
  }
  const Batched rows(c, weights, 0);
  const Value shape = shape_with(c, rows.input(), 1, 2, c.vector("num_samples"));
  return rows.result(lower::random_classes(b, lower::stateful_stream(b, 0, 0, shape),
                                           b.unary(UnaryFn::kLog, rows.input()), c.value("num_samples"), kIndex));
}

bool drops(const Call& c) { return c.flag("train") && !is_exactly(c["p"], 0); }

// The result and the mask.
Values drop_out(const Call& c) {
  const Expr x = c.self();
  if (!drops(c)) return {x, broadcast_like(c, c.b.scalar(1, DType::kBool), x)};
  const Expr is_kept = chances(c, c.b.shape(x)) >= c.real("p");
  return {(x / (1 - c.real("p"))).where(is_kept, 0), is_kept};
}

Datum idle_dropout(Call& c) {
  if (drops(c)) throw Error(unsupported("this dropout is not supported in training mode. Call eval() first"));
  return c["self"];
}

constexpr Mapping kMappings[] = {
    {"alpha_dropout feature_alpha_dropout feature_dropout", "self p train", idle_dropout},
    {"bernoulli", "self p?", bernoulli},
    {"dropout", "self p train", [](Call& c) { return drops(c) ? c.tensor(drop_out(c)[0]) : c["self"]; }},
    {"multinomial", "self num_samples replacement?", multinomial},
    {"native_dropout", "self p train=1", [](Call& c) { return c.tuple(drop_out(c)); }},
    {"normal", "mean std size:l dtype?", normal},
    {"normal", "mean std=1", normal_around},
    {"normal_functional", "self mean=0 std=1", normal},
    {"normal_", "self mean=0 std=1", [](Call& c) { return c.aten("copy_", {c["self"], c.tensor(normal(c))}); }},
    {"rand", "size dtype?", standard<Distribution::kUniform>},
    {"rand_like", "self dtype?", standard<Distribution::kUniform>},
    {"randint", "high size:l dtype?", integers},
    {"randint", "low high size dtype?", integers},
    {"randn", "size dtype?", standard<Distribution::kNormal>},
    {"randn_like", "self dtype?", standard<Distribution::kNormal>},
    {"randperm", "n dtype?", permutation},
    {"uniform", "self from=0 to=1", uniform},
};

}  // namespace

Mappings random_mappings() { return kMappings; }

}  // namespace thimble::torch
