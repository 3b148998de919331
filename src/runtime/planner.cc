#include "runtime/planner.h"

#include "runtime/kernel_table.h"
#include "runtime/session.h"

namespace thimble {

void Frame::Stage::release_held() {
  for (; held != nullptr; held = held->next) held->release(held->object);
}

Planner::Planner(Frame& frame, Frame::Stage& stage)
    : frame_(frame),
      stage_(stage),
      context_(frame.session().context()),
      nodes_(frame.nodes().subspan(stage.first, stage.end - stage.first)) {}

Status Planner::plan() {
  stage_.release_held();
  stage_.memory.reset();
  stage_.steps = {};
  for (int32_t index = stage_.first; index < stage_.end; ++index) {
    Frame::NodeFacts& facts = frame_.node_facts_[index];
    facts.position = Frame::kNone;
    THIMBLE_TRY(at_node(settle(frame_.nodes_[index], facts.role), frame_.nodes_[index]));
  }
  THIMBLE_TRY(watch_shape_inputs());
  THIMBLE_TRY(plan_backends());
  THIMBLE_TRY(lay_out_arena());
  THIMBLE_TRY(reserve_scratch());
  frame_.session().model().log().write(THIMBLE_LOG_DEBUG, "planned {} nodes as {} steps in an arena of {} bytes",
                                       {nodes_.size(), stage_.steps.size(), stage_.arena_bytes});
  return {};
}

Status Planner::settle(const Node& node, Frame::Role role) {
  THIMBLE_TRY(infer_shapes(node));
  if (role != Frame::Role::kPlanned) return {};
  THIMBLE_TRY(context_.allowance.spend(1));
  for (Tensor* output : node.outputs) THIMBLE_TRY(output->allocate(output->shape));
  if (has_only_empty_outputs(node)) return {};
  context_.reference_scratch.reset();
  Workspace workspace = {context_.reference_scratch, stage_.memory, nullptr};
  return op_kernels(node.op).evaluate(node, workspace);
}

Status Planner::watch_shape_inputs() {
  const auto each_watched = [&](FunctionRef<void(const Tensor*)> visit) {
    for (const Node& node : nodes_) {
      for (size_t place = 0; place < node.inputs.size(); ++place) {
        const Tensor* input = node.inputs[place];
        if (input != nullptr && traits(node.op).reads_for_shape(place) && !frame_.facts(input).is_known_at_plan) {
          visit(input);
        }
      }
    }
  };
  size_t count = 0;
  each_watched([&](const Tensor*) { ++count; });
  THIMBLE_TRY(memory().make(stage_.watches, count));
  each_watched([&](const Tensor* tensor) { stage_.watches[--count].tensor = tensor; });
  for (Frame::Watch& watch : stage_.watches) {
    THIMBLE_TRY(memory().make(watch.seen, watch.tensor->bytes()));
    copy_bytes(watch.seen.data(), watch.tensor->data, watch.seen.size());
  }
  return {};
}

Status Planner::plan_backends() {
  THIMBLE_TRY(memory().make(steps_, nodes_.size()));
  const Node** work = nullptr;
  THIMBLE_TRY(memory().make(work, nodes_.size()));
  const Node** end = work;
  for (const Node& node : nodes_) {
    if (frame_.facts(node).role == Frame::Role::kStep && !has_only_empty_outputs(node)) *end++ = &node;
  }
  while (work != end) {
    const OpenBackend* backend = frame_.facts(**work).backend;
    const Node** last = work;
    while (last != end && frame_.facts(**last).backend == backend) ++last;
    offered_ = {std::exchange(work, last), last};
    THIMBLE_TRY(backend->backend->plan(*this, offered_));
  }
  size_t count = 0;
  for (const Step& step : steps_) {
    if (step.run != nullptr) steps_[count++] = step;
  }
  stage_.steps = steps_.first(count);
  return {};
}

const Node* Planner::available(int32_t index) const {
  if (index == Frame::kNone) return nullptr;
  const Node* node = &frame_.nodes_[index];
  const bool is_offered = node >= offered_.front() && node <= offered_.back() &&
                          frame_.facts(*node).role == Frame::Role::kStep && !has_only_empty_outputs(*node);
  return is_offered ? node : nullptr;
}

const Node* Planner::producer(const Tensor& tensor) const { return available(frame_.facts(&tensor).producer); }

const Node* Planner::sole_reader(const Tensor& tensor) const {
  return has_readings(tensor, 1) ? available(frame_.facts(&tensor).last_reader) : nullptr;
}

bool Planner::has_readings(const Tensor& tensor, int count) const {
  return frame_.facts(&tensor).readings == count && !frame_.facts(&tensor).escapes;
}

const Tensor& Planner::root(const Tensor& tensor) const { return frame_.tensors_[frame_.facts(&tensor).root]; }

bool Planner::is_needed_later(const Tensor& tensor) const {
  const Frame::TensorFacts& facts = frame_.facts(&root(tensor));
  return facts.escapes || facts.last_user > offered_.back() - frame_.nodes_.data();
}

Status Planner::hold(void* object, void (*release)(void* object)) {
  Frame::Held* held = nullptr;
  Status status = memory().make(held);
  if (status.ok()) {
    *held = {release, object, std::exchange(stage_.held, held)};
  } else {
    release(object);
  }
  return status;
}

const Step* Planner::step_of(const Node& node) const {
  const int32_t position = frame_.facts(node).position;
  return position != Frame::kNone ? &steps_[position - stage_.first] : nullptr;
}

void Planner::add_step(const Step& step, std::span<const Node* const> nodes) {
  const Node* last = *std::max_element(nodes.begin(), nodes.end());
  const auto position = static_cast<int32_t>(last - frame_.nodes_.data());
  for (const Node* node : nodes) {
    const int32_t before = std::exchange(frame_.node_facts_[node - frame_.nodes_.data()].position, position);
    if (before != Frame::kNone) steps_[before - stage_.first] = {};
  }
  steps_[position - stage_.first] = step;
  steps_[position - stage_.first].node = last;
}

Status Planner::derive(const Tensor& constant, uint64_t variant, uint64_t bytes, FunctionRef<void(std::byte*)> fill,
                       const std::byte*& data) const {
  TensorDecl& decl = frame_.subgraph_->tensors[&constant - frame_.tensors_.begin()];
  return frame_.session().model().derive(decl, variant, bytes, fill, data);
}

Status Planner::reserve_scratch() {
  if (scratch_per_thread_ <= context_.scratch_per_thread) return {};
  // Whole pages, so that no prefetcher drags one thread's lines to another.
  const auto each = round_up<uint64_t>(scratch_per_thread_, 4096);
  THIMBLE_TRY(context_.scratch.reserve(each * threads()));
  context_.scratch_per_thread = static_cast<size_t>(each);
  return {};
}

}  // namespace thimble
