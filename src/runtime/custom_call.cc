#include "runtime/custom_call.h"

#include "ops/custom.h"

namespace thimble {
namespace {

// The caller's struct may be a later, longer one.
const thimble_operator& operator_at(CustomOperators operators, size_t index) {
  const auto* bytes = reinterpret_cast<const std::byte*>(operators.first);
  return *reinterpret_cast<const thimble_operator*>(bytes + index * operators.first->struct_size);
}

bool lists(std::string_view names, std::string_view name) {
  for (;;) {
    const size_t length = std::min(names.find(','), names.size());
    if (std::string_view(names.data(), length) == name) return true;
    if (length == names.size()) return false;
    names.remove_prefix(length + 1);
  }
}

Status check_operator(const thimble_operator& one) {
  THIMBLE_REQUIRE(one.names != nullptr && one.names[0] != '\0', "it has no name");
  THIMBLE_REQUIRE(one.kernels != nullptr || one.kernel_count == 0, "its kernels are NULL");
  for (const thimble_kernel& kernel : std::span(one.kernels, one.kernel_count)) {
    THIMBLE_REQUIRE(kernel.run != nullptr, "a kernel has no function");
  }
  return {};
}

Status make_operands(std::span<Tensor*> tensors, Pool& memory, thimble_operand* const*& operands, size_t& count) {
  thimble_operand** made = nullptr;
  THIMBLE_TRY(memory.make(made, tensors.size()));
  for (size_t index = 0; index < tensors.size(); ++index) {
    if (tensors[index] != nullptr) THIMBLE_TRY(memory.make(made[index]));
  }
  operands = made;
  count = tensors.size();
  return {};
}

// Strings are copied, to put a NUL after each.
Status read_constant(const Tensor& tensor, Pool& memory, thimble_tensor& value) {
  value = {static_cast<thimble_type>(tensor.type), tensor.rank(), tensor.shape.begin(), tensor.data,
           static_cast<size_t>(tensor.bytes())};
  if (tensor.type != DType::kString) return {};
  String* strings = nullptr;
  THIMBLE_TRY(memory.make(strings, tensor.elements()));
  for (int64_t index = 0; index < tensor.elements(); ++index) {
    String& string = strings[index] = tensor.as<String>()[index];
    THIMBLE_TRY(copy_text({string.data, string.size}, memory, string.data));
  }
  value.data = strings;
  return {};
}

void describe_operands(std::span<Tensor*> tensors, std::span<thimble_operand* const> operands, bool with_data) {
  for (size_t index = 0; index < operands.size(); ++index) {
    if (operands[index] == nullptr) continue;
    describe_operand(*tensors[index], *operands[index]);
    if (with_data) operands[index]->data = tensors[index]->data;
  }
}

const Tensor* first_input(const Node& node, const thimble_node& view) {
  return view.input_count != 0 ? node.inputs[0] : nullptr;
}

Shape shape_of(const thimble_operand& operand) {
  return Shape(std::span(operand.dims, static_cast<size_t>(operand.rank)));
}

Status check_output(thimble_operand& operand, const Tensor& before) {
  if (static_cast<uint32_t>(operand.type) >= kDTypeCount) {
    operand.type = static_cast<thimble_type>(before.type);
    return invalid_argument("its shape function gives an output a type that does not exist");
  }
  THIMBLE_REQUIRE(operand.rank >= 0 && operand.rank <= kMaxRank && shape_of(operand).is_valid(),
                  "its shape function gives an output a shape that is negative or too large");
  return {};
}

Status choose_kernel(const Node& node, CustomCall& call) {
  const Tensor* first = first_input(node, call.view);
  const DType type = (first != nullptr ? *first : node.output()).type;
  Text known;
  for (const thimble_kernel& kernel : std::span(call.definition->kernels, call.definition->kernel_count)) {
    const char* name = thimble_type_name(kernel.type);
    known.format(known.size() == 0 ? "{}" : ", {}", {name != nullptr ? name : "a type that does not exist"});
    if (call.kernel == nullptr && kernel.type == static_cast<thimble_type>(type)) call.kernel = &kernel;
  }
  if (call.kernel != nullptr || known.size() == 0) return {};
  return unsupported("custom operator {} has no kernel for {}, only for {}", call.view.custom_op, type, known);
}

Status take_shapes(const Node& node, const CustomCall& call) {
  THIMBLE_TRY(call.infer(node));
  for (size_t index = 0; index < node.outputs.size(); ++index) {
    const auto type = static_cast<DType>(call.view.outputs[index]->type);
    const Shape shape = shape_of(*call.view.outputs[index]);
    const AssumedShape assumed = assumed_shape(node.attr_words, index);
    THIMBLE_REQUIRE(type == node.output(index).type,
                    "its shape function makes output {} {}, but the model was compiled for {}", index, type,
                    node.output(index).type);
    THIMBLE_REQUIRE(assumed.allows(shape), "its shape function makes output {} {}, but the model was compiled for {}",
                    index, shape, assumed.dims);
    node.output(index).shape = shape;
  }
  return {};
}

Status run_kernel(const Node& node, const CustomCall& call) {
  if (call.kernel == nullptr) return unsupported("it has no kernels, and no backend in the list took it");
  bool has_work = node.op == Op::kCustom;
  for (Tensor* output : node.op == Op::kCustomDynamic ? node.outputs : std::span<Tensor*>()) {
    THIMBLE_TRY(output->allocate(output->shape));
    has_work |= output->elements() != 0;
  }
  if (!has_work) return {};
  describe_operands(node.inputs, {call.view.inputs, call.view.input_count}, true);
  describe_operands(node.outputs, {call.view.outputs, call.view.output_count}, true);
  const KernelContext context(*call.context);
  return status_of(call.kernel->run(&call.view, &context, call.kernel->user), THIMBLE_INVALID_ARGUMENT);
}

}  // namespace

Status check_operators(CustomOperators operators) {
  THIMBLE_REQUIRE(operators.first != nullptr || operators.count == 0, "the table of custom operators is NULL");
  for (size_t index = 0; index < operators.count; ++index) {
    const size_t size = operators.first->struct_size;
    THIMBLE_REQUIRE(size >= sizeof(thimble_operator) && operator_at(operators, index).struct_size == size,
                    "custom operator {}: struct_size is not set", index);
    THIMBLE_TRY(check_operator(operator_at(operators, index)).within("custom operator {}", index));
  }
  return {};
}

const thimble_operator* find_operator(CustomOperators operators, std::string_view name) {
  for (size_t index = 0; index < operators.count && !name.empty(); ++index) {
    if (lists(operator_at(operators, index).names, name)) return &operator_at(operators, index);
  }
  return nullptr;
}

Status CustomCall::read(const Node& node, Pool& memory) {
  const size_t count = node.attr_words.empty() ? node.inputs.size() : node.attr_words[0];
  const std::span<Tensor*> constants = node.inputs.subspan(std::min(count, node.inputs.size()));
  const auto is_constant = [](const Tensor* tensor) { return tensor != nullptr && tensor->is_constant; };
  if (node.outputs.empty() || constants.empty() || !std::all_of(constants.begin(), constants.end(), is_constant) ||
      constants.back()->type != DType::kString || constants.back()->elements() != std::ssize(constants)) {
    return invalid_model("the .thimble file is damaged: {} is not valid", "a custom operator");
  }
  thimble_tensor names = {};
  THIMBLE_TRY(read_constant(*constants.back(), memory, names));
  const auto* name = static_cast<const String*>(names.data);
  view.op = traits(Op::kCustom).name;
  view.custom_op = name++->data;
  view.name = node.name;
  thimble_attribute* attribute = nullptr;
  view.attribute_count = constants.size() - 1;
  THIMBLE_TRY(memory.make(attribute, view.attribute_count));
  view.attributes = attribute;
  for (const Tensor* constant : constants.first(view.attribute_count)) {
    attribute->name = name++->data;
    THIMBLE_TRY(read_constant(*constant, memory, attribute++->value));
  }
  THIMBLE_TRY(make_operands(node.inputs.first(count), memory, view.inputs, view.input_count));
  return make_operands(node.outputs, memory, view.outputs, view.output_count);
}

Status CustomCall::infer(const Node& node) const {
  describe_operands(node.inputs, {view.inputs, view.input_count}, node.op == Op::kCustomDynamic);
  describe_operands(node.outputs, {view.outputs, view.output_count}, false);
  const Tensor* first = first_input(node, view);
  const Shape start = first != nullptr ? first->shape : Shape();
  for (thimble_operand* output : std::span(view.outputs, view.output_count)) {
    output->rank = start.rank();
    std::copy(start.begin(), start.end(), output->dims);
  }
  Status status;
  if (definition->shape != nullptr)
    status = status_of(definition->shape(&view, definition->user), THIMBLE_INVALID_ARGUMENT);
  for (size_t index = 0; index < view.output_count; ++index) {
    Status checked = check_output(*view.outputs[index], node.output(index));
    if (status.ok()) status = std::move(checked);
  }
  return status;
}

Status bind_custom_node(CustomOperators operators, Context& context, Pool& memory, Node& node) {
  THIMBLE_TRY(check_operators(operators));
  THIMBLE_TRY(memory.make(node.custom));
  CustomCall& call = *node.custom;
  THIMBLE_TRY(call.read(node, memory));
  call.context = &context;
  call.definition = find_operator(operators, call.view.custom_op);
  if (call.definition == nullptr) {
    return unsupported(
        "custom operator {} is not registered. Give it in the model's options, or to the command with --custom-ops",
        call.view.custom_op);
  }
  const char* outputs = call.definition->outputs;
  const std::string_view names = outputs != nullptr ? outputs : "";
  THIMBLE_REQUIRE((call.definition->is_dynamic != 0) == (node.op == Op::kCustomDynamic) &&
                      std::count(names.begin(), names.end(), ',') + 1 == std::ssize(node.outputs),
                  "custom operator {} had other outputs or another is_dynamic when the model was compiled",
                  call.view.custom_op);
  return choose_kernel(node, call);
}

Status infer_custom(const Node& node) {
  // So the compiler folds none, and a .thimble file never holds the answers of an earlier kernel.
  if (node.custom == nullptr) return unsupported("only a session runs custom operators");
  return take_shapes(node, *node.custom).within("{}", node.custom->view.custom_op);
}

Status evaluate_custom(const Node& node, Workspace& /*workspace*/) {
  return run_kernel(node, *node.custom).within("{}", node.custom->view.custom_op);
}

}  // namespace thimble
