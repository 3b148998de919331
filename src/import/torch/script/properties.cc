// What code can ask about a tensor, a device, and the way that it is being run.
#include "import/torch/aten/types.h"
#include "import/torch/script/builtins.h"

namespace thimble::torch::script {
namespace {

template <bool kAnswer>
Datum answer(Flow& /*flow*/, const Data& /*arguments*/) {
  return Datum::boolean(kAnswer);
}

Datum itself(Flow& /*flow*/, const Data& arguments) { return arguments[0]; }

Datum cpu(Flow& /*flow*/, const Data& /*arguments*/) { return Datum::string("cpu"); }

const Encoding& encoding_of(Flow& flow, const Data& arguments) {
  return flow.builder().encoding(arguments[0].as_tensor().read(flow.scope()));
}

Datum number_to_tensor(Flow& flow, const Data& arguments) {
  return Tensor(flow.scope(), arguments[0].value(flow.scope()));
}

constexpr Builtin kBuiltins[] = {
    {"prim.dtype", 1, [](Flow& flow, const Data& a) { return Datum::integer(scalar_type(encoding_of(flow, a))); }},
    {"prim.is_quantized", 1,
     [](Flow& flow, const Data& a) { return Datum::boolean(encoding_of(flow, a).is_quantized()); }},
    {"prim.NumToTensor", 1, number_to_tensor},
    {"prim.layout", 0, [](Flow&, const Data&) { return Datum::integer(0); }, 0},
    // Whichever device the model was made for.
    {"prim.device", 0, cpu, 0},
    {"aten.device", 0, cpu, 0},
    {"prim.type", 0, cpu, 0},
    {"prim.is_cpu", 0, answer<true>, 0},
    {"prim.is_cuda", 0, answer<false>, 0},
    {"prim.is_mps", 0, answer<false>, 0},
    {"prim.is_xpu", 0, answer<false>, 0},
    {"prim.is_meta", 0, answer<false>, 0},
    {"prim.is_mkldnn", 0, answer<false>, 0},
    {"prim.is_nested", 0, answer<false>, 0},
    {"prim.is_sparse", 0, answer<false>, 0},
    {"aten.is_autocast_enabled", 0, answer<false>, 0},
    {"aten.is_autocast_cpu_enabled", 0, answer<false>, 0},
    {"aten.has_torch_function", 0, answer<false>, 0},
    {"aten.is_scripting", 0, answer<true>, 0},
    // These two keep nn.Transformer on its plain path, which needs no nested tensors.
    {"aten.is_grad_enabled", 0, answer<true>, 0},
    {"prim.requires_grad", 0, answer<true>, 0},
    // What is forked has been run at once.
    {"aten.wait", 1, itself, 0},
    {"prim.unchecked_unwrap_optional", 1, itself, 0},
};

}  // namespace

std::span<const Builtin> property_builtins() { return kBuiltins; }

}  // namespace thimble::torch::script
