// The reference backend as a plug-in, named ReferencePlugin. It takes whole runs and plain weights, as a device would.
#include <deque>
#include <map>
#include <string>
#include <vector>

#include "graph/error.h"
#include "runtime/kernel_table.h"
#include "thimble/backend.h"

namespace thimble {
namespace {

// The nodes of one call, as the reference kernels take them.
class Plan {
 public:
  explicit Plan(std::span<const thimble_node> nodes) {
    for (const thimble_node& node : nodes) {
      nodes_.push_back({find_op(node.op),
                        node.name,
                        {node.words, node.word_count},
                        link({node.inputs, node.input_count}),
                        link({node.outputs, node.output_count})});
    }
  }

  void run(const thimble_context& context) {
    for (auto& [operand, tensor] : tensors_) {
      const thimble_operand* owner = operand->base != nullptr ? operand->base : operand;
      tensor.data = operand->is_inner != 0 ? tensors_.at(owner).storage.data() : operand->data;
    }
    strings_.reset();
    for (const Node& node : nodes_) {
      scratch_.reset();
      Workspace workspace = {scratch_, strings_, nullptr};
      check(op_kernels(node.op).evaluate(node, workspace).within("{} \"{}\"", traits(node.op).name, node.name));
      for (const Tensor* output : node.outputs) hand_over_strings(*output, context);
    }
  }

 private:
  std::span<Tensor*> link(std::span<thimble_operand* const> operands) {
    std::vector<Tensor*>& tensors = lists_.emplace_back();
    for (const thimble_operand* operand : operands)
      tensors.push_back(operand != nullptr ? &tensor_of(*operand) : nullptr);
    return tensors;
  }

  Tensor& tensor_of(const thimble_operand& operand) {
    Tensor& tensor = tensors_[&operand];
    tensor.type = static_cast<DType>(operand.type);
    tensor.is_constant = operand.is_constant != 0;
    tensor.quantization = {operand.scales, operand.zero_points, operand.scale_count, operand.scale_axis};
    tensor.shape = Shape(std::span(operand.dims, static_cast<size_t>(operand.rank)));
    if (operand.is_inner != 0 && operand.base == nullptr) check(tensor.storage.reserve(tensor.bytes()));
    return tensor;
  }

  // Their bytes must last for the session's whole run, in which a loop may run this plan again.
  static void hand_over_strings(const Tensor& output, const thimble_context& context) {
    for (int64_t index = 0; output.type == DType::kString && index < output.elements(); ++index) {
      String& string = output.as<String>()[index];
      char* copy = context.string_bytes(&context, string.size);
      if (copy == nullptr) throw std::bad_alloc();
      copy_bytes(copy, std::exchange(string.data, copy), string.size);
    }
  }

  std::map<const thimble_operand*, Tensor> tensors_;
  std::deque<std::vector<Tensor*>> lists_;
  std::vector<Node> nodes_;
  Allowance allowance_;
  Pool scratch_{&allowance_};
  Pool strings_;
};

// No exception may cross the C ABI. A session's state is the message of its last one.
template <class Action>
const char* guarded(void* state, const Action& action) noexcept try {
  action();
  return nullptr;
} catch (const std::exception& error) {
  return static_cast<std::string*>(state)->assign(error.what()).c_str();
}

const char* open(const thimble_session_options* /*options*/, void** state) {
  *state = new (std::nothrow) std::string;
  return *state != nullptr ? nullptr : "out of memory";
}

void close(void* state) { delete static_cast<std::string*>(state); }

const char* refusal(void* /*state*/, const thimble_node* node) {
  if (node->custom_op != nullptr) return "it has no custom operators";
  return find_op(node->op) != Op::kCount ? nullptr : "the operator is newer than this plug-in";
}

const char* prepare(void* state, const thimble_node* nodes, size_t count, void** plan) {
  return guarded(state, [&] { *plan = new Plan({nodes, count}); });
}

const char* run(void* state, void* plan, const thimble_node* /*nodes*/, size_t /*count*/,
                const thimble_context* context) {
  return guarded(state, [&] { static_cast<Plan*>(plan)->run(*context); });
}

void release(void* /*state*/, void* plan) { delete static_cast<Plan*>(plan); }

constexpr thimble_backend kTable = {
    .major = THIMBLE_BACKEND_MAJOR,
    .minor = THIMBLE_BACKEND_MINOR,
    .name = "ReferencePlugin",
    .summary = "the reference backend, built as a plug-in",
    .takes_runs = 1,
    .layouts = 0,
    .devices = nullptr,
    .open = open,
    .close = close,
    .refusal = refusal,
    .prepare = prepare,
    .run = run,
    .release = release,
};

}  // namespace
}  // namespace thimble

const thimble_backend* thimble_backend_entry() { return &thimble::kTable; }
