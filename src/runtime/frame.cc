#include "runtime/frame.h"

#include "runtime/kernel_table.h"
#include "runtime/planner.h"
#include "runtime/session.h"

namespace thimble {
namespace {

bool has_changed(const Frame::Watch& watch) {
  return !watch.seen.empty() && __builtin_memcmp(watch.seen.data(), watch.tensor->data, watch.seen.size()) != 0;
}

}  // namespace

Status at_node(Status status, const Node& node) {
  return std::move(status).within("{} \"{}\"", traits(node.op).name, node.name);
}

Status Frame::feed(Tensor& input, const Shape& shape, const void* data) {
  if (input.shape != shape) {
    planned_ = 0;
    input.shape = shape;
  }
  input.data = const_cast<void*>(data);
  return planned_ == 0 ? input.check_shape() : Status();
}

Status Frame::plan() {
  const bool can_plan = stages_.size() != 0 && !is_dynamic(stages_[0]);
  planned_ = std::min<size_t>(planned_, can_plan ? 1 : 0);
  return can_plan ? ensure_planned(0) : Status();
}

bool Frame::has_shape(uint32_t index) const {
  return tensor_facts_[index].producer < (planned_ == 0 ? 0 : stages_[planned_ - 1].end);
}

Status Frame::ensure_planned(size_t index) {
  Stage& stage = stages_[index];
  if (index < planned_ && std::none_of(stage.watches.begin(), stage.watches.end(), has_changed)) return {};
  planned_ = index;
  THIMBLE_TRY(Planner(*this, stage).plan());
  planned_ = index + 1;
  return {};
}

Status Frame::run(std::span<const Binding> bindings) {
  // A loop's body may have no steps.
  THIMBLE_TRY(session_->context().allowance.spend(1));
  const uint32_t* view = views_.data();
  for (size_t index = 0; index < stages_.size(); ++index) {
    Stage& stage = stages_[index];
    if (is_dynamic(stage)) {
      THIMBLE_TRY(at_node(run_dynamic(index), nodes_[stage.first]));
      continue;
    }
    THIMBLE_TRY(ensure_planned(index));
    for (const Binding& binding : bindings) {
      const TensorFacts& root = tensor_facts_[tensor_facts_[binding.tensor].root];
      if (root.producer < stage.first || root.producer >= stage.end || !root.is_in_arena) continue;
      Tensor& tensor = tensors_[root.root];
      tensor.data = binding.data != nullptr ? binding.data : stage.arena.data() + root.offset;
    }
    for (; view != views_.data() + views_.size() && tensor_facts_[*view].producer < stage.end; ++view) {
      tensors_[*view].data = tensors_[tensor_facts_[*view].root].data;
    }
    THIMBLE_TRY(run_steps(stage));
  }
  return {};
}

void Frame::release_memory() {
  planned_ = 0;
  for (Stage& stage : stages_) {
    stage.release_held();
    stage.memory.release();
    stage.arena.release();
  }
  for (Tensor& tensor : tensors_) {
    if (facts(&tensor).producer != kNone || this != session_->frames().data()) tensor.storage.release();
  }
}

bool Frame::is_last_use(const Node& node, const Tensor& input) const {
  const int32_t root = facts(&input).root;
  const auto is_alias = [&](const Tensor* other) { return other != nullptr && facts(other).root == root; };
  return tensor_facts_[root].last_user == &node - nodes_.data() &&
         std::count_if(node.inputs.begin(), node.inputs.end(), is_alias) == 1;
}

void Frame::give_away(const Tensor& spent, Tensor& heir) {
  const TensorFacts& root = tensor_facts_[facts(&spent).root];
  // The model's inputs last from run to run. Computed numbers stay where they are, since a buffer that changes hands
  // may have to grow in a later run.
  const bool is_spare = root.producer == kNone ? this != session_->frames().data() : spent.type == DType::kString;
  Buffer& storage = tensors_[root.root].storage;
  if (is_spare && !root.is_known_at_plan && spent.data == storage.data()) std::swap(storage, heir.storage);
}

Status Frame::run_dynamic(size_t index) {
  Stage& stage = stages_[index];
  const Node& node = nodes_[stage.first];
  Context& context = session_->context();
  THIMBLE_TRY(context.allowance.spend(1));
  // If the kernel fails, its outputs' shapes may have changed unseen.
  const size_t was_planned = std::exchange(planned_, index);
  stage.memory.reset();
  Shape* before = nullptr;
  THIMBLE_TRY(stage.memory.make(before, node.outputs.size()));
  for (size_t place = 0; place < node.outputs.size(); ++place) before[place] = node.output(place).shape;

  context.reference_scratch.reset();
  Workspace workspace = {context.reference_scratch, context.strings, this};
  const int64_t start = session_->is_profiling() ? os::now_nanoseconds() : 0;
  THIMBLE_TRY(infer_shapes(node));
  if (node.op == Op::kListWrite && is_last_use(node, node.input(0))) give_away(node.input(0), node.output());
  THIMBLE_TRY(op_kernels(node.op).evaluate(node, workspace));
  if (session_->is_profiling()) record_time(stage.dynamic_step, start);

  const bool is_same = std::all_of(node.outputs.begin(), node.outputs.end(),
                                   [&](const Tensor* output) { return output->shape == *before++; });
  planned_ = is_same ? std::max(was_planned, index + 1) : index + 1;
  return {};
}

Status Frame::run_steps(Stage& stage) {
  Context& context = session_->context();
  const bool is_profiling = session_->is_profiling();
  int64_t start = is_profiling ? os::now_nanoseconds() : 0;
  for (Step& step : stage.steps) {
    if (context.allowance.is_cancelled()) return context.allowance.spend(1);
    if (Status status = step.run(step, context); !status.ok()) return at_node(std::move(status), *step.node);
    if (is_profiling) start = record_time(step, start);
  }
  return {};
}

int64_t Frame::record_time(Step& step, int64_t start) const {
  const int64_t end = os::now_nanoseconds();
  step.nanoseconds += end - start;
  if (session_->observer() != nullptr) (*session_->observer())(*this, step, start, end);
  return end;
}

}  // namespace thimble
