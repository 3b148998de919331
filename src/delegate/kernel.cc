#include "delegate/kernel.h"

#include "delegate/reports.h"
#include "delegate/tensors.h"

namespace thimble::delegate {
namespace {

// Stands for the inputs' buffers until TFLite has allocated them, which it does after it prepares.
alignas(os::kAlignment) constexpr std::byte kNoData[1] = {};

// Then planning reads the input. An empty list in a file looks like an input, but has nothing to read.
bool has_shape_input(const Frame& frame) {
  for (const Node& node : frame.nodes()) {
    for (size_t place = 0; place < node.inputs.size(); ++place) {
      const auto is_operand = [&](uint32_t input) {
        return &frame.tensor(input) == node.inputs[place] && node.inputs[place]->elements() != 0;
      };
      if (traits(node.op).reads_for_shape(place) && std::ranges::any_of(frame.subgraph().inputs, is_operand))
        return true;
    }
  }
  return false;
}

}  // namespace

Kernel::Kernel(std::shared_ptr<const Claim> claim, const abi::Partition& partition, Options options)
    : claim_(std::move(claim)),
      part_(claim_->part_for(partition)),
      options_(std::move(options)),
      inputs_(part_.inputs.size()),
      withheld_buffers_(part_.outputs.size()) {}

Kernel::~Kernel() {
  if (options_.profile && runs_ != 0) log_profile(*session_, runs_);
}

void Kernel::prepare(abi::Context& context) {
  if (part_.outputs.empty()) return;
  restore_buffers(context);
  adapt(context);
  // Setting strings may reshape their tensor with no call to prepare.
  const bool has_text_input =
      std::ranges::any_of(part_.inputs, [&](int32_t input) { return context.tensors[input].type == abi::kStringType; });
  for (size_t index = 0; index < part_.outputs.size(); ++index) size_output(context, index, has_text_input);
}

void Kernel::invoke(abi::Context& context) {
  if (part_.outputs.empty()) return;
  restore_buffers(context);
  if (!is_up_to_date(context)) adapt(context);
  for (size_t index = 0; index < inputs_.size(); ++index) {
    const abi::Tensor& input = context.tensors[part_.inputs[index]];
    const bool is_text = input.type == abi::kStringType;
    if (is_text) read_strings(input, inputs_[index].strings);
    check(feed(index, is_text ? inputs_[index].strings.data() : input.data));
  }
  for (size_t index = 0; index < part_.outputs.size(); ++index) {
    const abi::Tensor& output = context.tensors[part_.outputs[index]];
    check(session_->bind_output(index, output.storage == abi::Storage::kHeap ? nullptr : output.data, output.bytes));
  }
  check(session_->run());
  ++runs_;
  for (size_t index = 0; index < part_.outputs.size(); ++index) {
    abi::Tensor& output = context.tensors[part_.outputs[index]];
    if (output.storage != abi::Storage::kHeap) continue;
    thimble_tensor result = {};
    check(session_->output(index, result));
    deliver(context, output, result);
    if (output.bytes == 0) withheld_buffers_[index] = std::exchange(output.data, nullptr);
  }
}

void Kernel::restore_buffers(abi::Context& context) {
  for (size_t index = 0; index < withheld_buffers_.size(); ++index) {
    if (withheld_buffers_[index] == nullptr) continue;
    abi::Tensor& output = context.tensors[part_.outputs[index]];
    if (output.storage == abi::Storage::kHeap && output.data == nullptr) {
      output.data = std::exchange(withheld_buffers_[index], nullptr);
    }
  }
}

bool Kernel::is_up_to_date(const abi::Context& context) const {
  for (size_t index = 0; index < inputs_.size(); ++index) {
    if (!std::ranges::equal(view(context.tensors[part_.inputs[index]].dims), inputs_[index].shape)) return false;
  }
  return is_adapted_ && context.threads == interpreter_threads_;
}

// One Program serves every size, with the weights that it has laid out. But TFLite also lets ranks change, and a few
// operators can only be lowered once their sizes are known.
void Kernel::adapt(const abi::Context& context) {
  if (!is_up_to_date(context)) runs_ = 0;
  is_adapted_ = false;
  for (size_t index = 0; index < inputs_.size(); ++index) {
    inputs_[index].shape = shape_of(context.tensors[part_.inputs[index]]);
  }
  const bool has_same_threads = std::exchange(interpreter_threads_, context.threads) == context.threads;
  if (session_ == nullptr || !has_same_threads || !plan().ok()) {
    if (!rebuild(context, Sizes::kOpen).ok()) check(rebuild(context, Sizes::kFixed));
    if (!options_.plot_path.empty()) add_plot(options_.plot_path, *session_);
  }
  is_adapted_ = true;
}

Status Kernel::rebuild(const abi::Context& context, Sizes sizes) try {
  std::vector<Dims> dims;
  for (const auto& [shape, strings] : inputs_) {
    dims.push_back(sizes == Sizes::kFixed ? Dims(shape.begin(), shape.end()) : Dims(shape.rank(), kUnknownDim));
  }
  session_.reset();
  runs_ = 0;
  program_ = open_program(compile(tflite::lower_part(claim_->model(), part_, dims)), options_.for_model());
  THIMBLE_TRY(Session::create(*program_->model, options_.for_session(context.threads), session_));
  session_->set_profiling(options_.profile);
  return plan();
} catch (const Error& error) {
  return error.status();
}

Status Kernel::plan() {
  for (size_t index = 0; index < inputs_.size(); ++index) THIMBLE_TRY(feed(index, kNoData));
  return has_shape_input(session_->frames()[0]) ? Status() : session_->plan();
}

Status Kernel::feed(size_t index, const void* data) {
  const Model& model = session_->model();
  const DType type = model.tensor(model.inputs()[index]).type;
  const Shape& shape = inputs_[index].shape;
  const auto bytes = static_cast<size_t>(shape.elements()) * element_size(type);
  return session_->set_input(index, {static_cast<thimble_type>(type), shape.rank(), shape.begin(), data, bytes});
}

void Kernel::size_output(abi::Context& context, size_t index, bool has_text_input) {
  abi::Tensor& output = context.tensors[part_.outputs[index]];
  thimble_tensor planned = {};
  const bool is_known = !has_shape_input(session_->frames()[0]) && session_->output(index, planned).ok();
  if (output.is_variable) {
    // A recurrent state follows the batch. Its kernel may see it with other dimensions than the file does.
    if (!is_known || planned.bytes == output.bytes) return;
  } else if (!is_known || has_text_input || output.storage == abi::Storage::kHeapConstant) {
    // The last is an output that TFLite's own kernel had worked out ahead, and that later ones would not read again.
    make_dynamic(output);
  }
  if (is_known && output.type != abi::kStringType) {
    resize(context, output, {planned.dims, static_cast<size_t>(planned.rank)});
  }
}

}  // namespace thimble::delegate
