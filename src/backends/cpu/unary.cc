// Plans Unary and Cast.
#include "backends/cpu/unary.h"

#include "backends/cpu/element_kernels.h"
#include "runtime/selection.h"

namespace thimble::cpu {
namespace {

// Threads never share a cache line.
constexpr int kGranule = 64;

struct MapStep : Finish {
  ElementMap map;
  MapFunction* function;
  const Tensor* input;
  int parts;
};

Status run_map(const Step& step, Context& context) {
  const auto& state = *static_cast<const MapStep*>(step.state);
  const Tensor& input = *state.input;
  const Tensor& output = step.node->output();
  run_shares(context, static_cast<int>(output.elements()), state.parts, kGranule, [&](Range range) {
    state.function(state.map, input.as<std::byte>() + range.first * element_size(input.type),
                   output.as<std::byte>() + range.first * element_size(output.type), range.size());
  });
  return {};
}

void map_band(const Finish& finish, const Layer& layer, const Band& band) {
  const auto& state = static_cast<const MapStep&>(finish);
  const size_t pixels = static_cast<size_t>(band.rows.size()) * layer.x.output;
  if (band.channels.size() == layer.out_channels) {
    return state.function(state.map, band.output, band.output, pixels * layer.out_channels);
  }
  for (size_t pixel = 0; pixel < pixels; ++pixel) {
    std::byte* first =
        band.output + (pixel * layer.out_channels + band.channels.first) * element_size(layer.output->type);
    state.function(state.map, first, first, band.channels.size());
  }
}

Status plan_map(Planner& planner, const Fused& fused, const char* kernel, MapFunction* function, const ElementMap& map,
                float cycles_per_element) {
  MapStep* state = nullptr;
  THIMBLE_TRY(planner.memory().make(state));
  const Tensor& input = fused.nodes[0]->input(0);
  const float cycles = cycles_per_element * static_cast<float>(input.elements());
  *state = {{kernel, map_band}, map, function, &input, worthwhile_threads(cycles, planner.threads())};
  if (can_finish(planner, fused)) return add_finish(planner, fused, *state);
  planner.add_step({kernel, run_map, state}, fused.all());
  return {};
}

Status plan_own_table(Planner& planner, const Node& node, const char* kernel) {
  uint8_t* table = nullptr;
  THIMBLE_TRY(make_table(planner, node, table));
  return plan_table(planner, {{&node}, 1}, kernel, table);
}

// 8-bit with one scale, or none.
bool has_bytes(const Tensor& tensor) { return is_8bit(tensor.type) && tensor.quantization.count <= 1; }

}  // namespace

Status make_table(Planner& planner, const Node& node, uint8_t*& table) {
  THIMBLE_TRY(planner.memory().make(table, kByteValues));
  const auto entry = [&](const Tensor& like, Tensor& tensor, uint8_t& byte) -> const Tensor& {
    tensor.type = like.type;
    tensor.quantization = like.quantization;
    tensor.data = &byte;
    return tensor;
  };
  Tensor from;
  Tensor to;
  for (int value = 0; value < kByteValues; ++value) {
    auto byte = static_cast<uint8_t>(value);
    double real = load_real(entry(node.input(0), from, byte), 0);
    if constexpr (holds("cpu:unary_q8")) {
      if (node.op == Op::kUnary) real = apply_unary(node.attrs<UnaryAttrs>(), real);
    }
    store_real(entry(node.output(), to, table[value]), 0, real);
  }
  return {};
}

Status plan_table(Planner& planner, const Fused& fused, const char* kernel, const uint8_t* table) {
  bool flips_sign = true;
  for (int value = 0; value < kByteValues; ++value) flips_sign &= table[value] == (value ^ 0x80);
  MapFunction* function = flips_sign ? flip_sign_bits_for(planner.isa()) : look_up_for(planner.isa());
  ElementMap map;
  map.table = table;
  return plan_map(planner, fused, kernel, function, map, flips_sign ? 0.04F : 0.15F);
}

bool accepts_unary_f32(const Node& node) {
  return node.op == Op::kUnary && maps(node, Numbers::kFloat) && has_unary_kernel(node.attrs<UnaryAttrs>().function);
}

Status plan_unary_f32(Planner& planner, const Node& node) {
  ElementMap map;
  map.unary = node.attrs<UnaryAttrs>();
  return plan_map(planner, {{&node}, 1}, "unary_f32", unary_f32_for(planner.isa()), map,
                  map.unary.function <= UnaryFn::kSquare ? 0.15F : 0.6F);
}

bool accepts_unary_q8(const Node& node) { return node.op == Op::kUnary && maps(node, Numbers::kQuantized); }

Status plan_unary_q8(Planner& planner, const Node& node) { return plan_own_table(planner, node, "unary_q8"); }

bool accepts_requantize(const Node& node) { return node.op == Op::kCast && maps(node, Numbers::kQuantized); }

Status plan_requantize(Planner& planner, const Node& node) { return plan_own_table(planner, node, "requantize"); }

bool accepts_quantize(const Node& node) {
  return node.op == Op::kCast && consists_of(node.input(0), Numbers::kFloat) &&
         consists_of(node.output(), Numbers::kQuantized);
}

Status plan_quantize(Planner& planner, const Node& node) {
  ElementMap map;
  map.scale = node.output().quantization.scale();
  map.bounds = bounds(node.output(), {});
  return plan_map(planner, {{&node}, 1}, "quantize", quantize_for(planner.isa()), map, 0.3F);
}

bool accepts_dequantize(const Node& node) {
  return node.op == Op::kCast && has_bytes(node.input(0)) && consists_of(node.output(), Numbers::kFloat);
}

Status plan_dequantize(Planner& planner, const Node& node) {
  ElementMap map;
  map.scale = node.input(0).quantization.scale();
  map.input_code = byte_code(node.input(0));
  return plan_map(planner, {{&node}, 1}, "dequantize", dequantize_for(planner.isa()), map, 0.15F);
}

}  // namespace thimble::cpu
