// Padding.
#include "import/torch/aten/operands.h"
#include "import/torch/aten/ops/mappings.h"
#include "ops/movement.h"

namespace thimble::torch {
namespace {

// The amounts come in pairs, last axis first.
Value pad(const Call& c, std::string_view name, PadMode mode) {
  const Data given = c.listed(name);
  const Expr x = c.self();
  const size_t sides = 2 * static_cast<size_t>(c.b.rank(x));
  expect(given.size() % 2 == 0 && given.size() <= sides, "{} amounts of padding do not fit {} dimensions", given.size(),
         sides / 2);
  // PyTorch pads these ways only what may be a batch of signals, images or volumes.
  if (mode != PadMode::kConstant)
    require_rank(c, x, static_cast<int>(given.size() / 2) + 1, static_cast<int>(given.size() / 2) + 2);
  Data amounts(sides, Datum::integer(0));
  for (size_t side = 0; side < given.size(); ++side) amounts[(sides - 1 - side) ^ 1] = given[side];
  const bool has_value = mode == PadMode::kConstant && c.has("value") && !is_exactly(c["value"], 0);
  return c.b.emit(Op::kPad, PadAttrs{mode},
                  {x, c.vector_of(amounts), has_value ? Value(c.value("value", c.b.encoding(x))) : Value::kAbsent});
}

Value pad_by_mode(Call& c) {
  constexpr PadMode kModes[] = {PadMode::kConstant, PadMode::kReflect, PadMode::kEdge, PadMode::kWrap};
  return pad(c, "pad", kModes[c.choice("mode", {"constant", "reflect", "replicate", "circular"})]);
}

constexpr Mapping kMappings[] = {
    {"constant_pad_nd", "self pad value?", [](Call& c) { return pad(c, "pad", PadMode::kConstant); }},
    {"pad", "self pad mode=constant value?", pad_by_mode},
    {"reflection_pad1d reflection_pad2d reflection_pad3d", "self padding",
     [](Call& c) { return pad(c, "padding", PadMode::kReflect); }},
    {"replication_pad1d replication_pad2d replication_pad3d", "self padding",
     [](Call& c) { return pad(c, "padding", PadMode::kEdge); }},
};

}  // namespace

Mappings padding_mappings() { return kMappings; }

}  // namespace thimble::torch
