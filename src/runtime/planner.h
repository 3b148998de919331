// Plans one stage of a Frame for its present shapes, and serves the backends while they do their part.
#pragma once

#include "runtime/frame.h"

namespace thimble {

class Planner {
 public:
  Planner(Frame& frame, Frame::Stage& stage);

  Status plan();

  Isa isa() const { return context_.isa; }
  bool fp16() const { return context_.fp16; }
  int threads() const { return context_.threads.size(); }
  // For steps' state: lasts until the stage is planned again.
  Pool& memory() const { return stage_.memory; }
  // Has `release` called on the object when that memory is about to go, the latest first; or at once on failure.
  Status hold(void* object, void (*release)(void* object));
  // What Backend::open made for the backend that is planning.
  void* backend_state() const { return frame_.facts(*offered_.front()).backend->state; }
  Session& session() const { return frame_.session(); }

  // The tensor whose memory this one uses. Reshapes and their kin are never offered to a backend: they are views.
  const Tensor& root(const Tensor& tensor) const;
  // Whether the tensor's memory may be read after the last of the nodes that the backend is planning. If its `data`
  // turns out to be null at run time, it is not.
  bool is_needed_later(const Tensor& tensor) const;
  // The node that makes a tensor, if it is among those that the backend is planning.
  const Node* producer(const Tensor& tensor) const;
  // Likewise the node that reads a tensor, if it does so once and nothing else needs the tensor.
  const Node* sole_reader(const Tensor& tensor) const;
  // Whether the tensor is read just this many times, and nothing else needs it.
  bool has_readings(const Tensor& tensor, int count) const;
  // Null until a step covers the node.
  const Step* step_of(const Node& node) const;
  bool is_covered(const Node& node) const { return step_of(node) != nullptr; }

  // The step runs where the last of its nodes would have. A tensor that only passes between them gets no memory.
  // It replaces any steps that covered them before, all of whose nodes it must cover.
  void add_step(const Step& step, std::span<const Node* const> nodes);
  // Some step needs this much of Context::thread_scratch.
  void need_scratch(uint64_t bytes) { scratch_per_thread_ = std::max(scratch_per_thread_, bytes); }
  // See Model::derive.
  Status derive(const Tensor& constant, uint64_t variant, uint64_t bytes, FunctionRef<void(std::byte*)> fill,
                const std::byte*& data) const;

 private:
  Status settle(const Node& node, Frame::Role role);
  Status watch_shape_inputs();
  Status plan_backends();
  Status lay_out_arena();
  void find_lifetimes();
  Status reserve_scratch();
  const Node* available(int32_t index) const;

  Frame& frame_;
  Frame::Stage& stage_;
  Context& context_;
  std::span<const Node> nodes_;
  std::span<const Node* const> offered_;  // to the backend that is planning
  std::span<Step> steps_;                 // by position
  uint64_t scratch_per_thread_ = 0;
};

}  // namespace thimble
