// Places a stage's tensors in one block, reusing the memory of those that are no longer needed.
#include "runtime/planner.h"

namespace thimble {
namespace {

// A tensor that has its place, in a list by address.
struct Placed {
  uint64_t offset;
  uint64_t end;
  int32_t last_position;
  Placed* next;
};

// Takes the lowest gap that fits: it is the likeliest to be in the cache.
void place(Placed& added, uint64_t bytes, int32_t position, Placed*& list) {
  Placed** link = &list;
  added.offset = 0;
  while (*link != nullptr) {
    Placed& other = **link;
    if (other.last_position < position) {
      *link = other.next;
      continue;
    }
    if (added.offset + bytes <= other.offset) break;
    added.offset = other.end;
    link = &other.next;
  }
  added.end = added.offset + bytes;
  added.next = std::exchange(*link, &added);
}

}  // namespace

void Planner::find_lifetimes() {
  for (const Node& node : nodes_) {
    const Frame::NodeFacts& facts = frame_.facts(node);
    for (const Tensor* output : node.outputs) {
      Frame::TensorFacts& made = frame_.facts(output);
      made.is_in_arena = facts.role == Frame::Role::kStep && (made.escapes || made.readings == 0);
      made.last_position = made.escapes ? stage_.end : facts.position;
    }
    if (facts.position == Frame::kNone) continue;
    for (const Tensor* input : node.inputs) {
      if (input == nullptr) continue;
      Frame::TensorFacts& root = frame_.tensor_facts_[frame_.facts(input).root];
      if (root.producer < stage_.first) continue;
      const Frame::NodeFacts& maker = frame_.node_facts_[root.producer];
      root.is_in_arena |= maker.role == Frame::Role::kStep && maker.position != facts.position;
      root.last_position = std::max(root.last_position, facts.position);
    }
  }
}

Status Planner::lay_out_arena() {
  find_lifetimes();
  // A step's results are placed when it runs, whichever of its nodes makes them.
  struct Result {
    const Tensor* tensor;
    Result* next;
    Placed placed;
  };
  std::span<Result*> results;
  THIMBLE_TRY(memory().make(results, nodes_.size()));
  for (const Node& node : nodes_) {
    const int32_t position = frame_.facts(node).position;
    if (position == Frame::kNone) continue;
    for (const Tensor* output : node.outputs) {
      Frame::TensorFacts& facts = frame_.facts(output);
      // Read only by a view or an empty node, it is still written, unless its step goes on from it.
      facts.is_in_arena |= &node == &frame_.nodes_[position];
      if (!facts.is_in_arena) continue;
      Result* result = nullptr;
      THIMBLE_TRY(memory().make(result));
      *result = {output, std::exchange(results[position - stage_.first], result), {}};
    }
  }

  Placed* live = nullptr;
  stage_.arena_bytes = 0;
  for (int32_t position = stage_.first; position < stage_.end; ++position) {
    for (Result* result = results[position - stage_.first]; result != nullptr; result = result->next) {
      Frame::TensorFacts& facts = frame_.facts(result->tensor);
      result->placed.last_position = facts.last_position;
      place(result->placed, round_up<uint64_t>(result->tensor->bytes(), os::kAlignment), position, live);
      stage_.arena_bytes = std::max(stage_.arena_bytes, result->placed.end);
      facts.offset = static_cast<size_t>(result->placed.offset);
    }
  }
  THIMBLE_TRY(stage_.arena.reserve(stage_.arena_bytes));
  for (const Node& node : nodes_) {
    if (frame_.facts(node).role != Frame::Role::kStep) continue;
    for (Tensor* output : node.outputs) {
      Frame::TensorFacts& facts = frame_.facts(output);
      if (frame_.facts(node).position == Frame::kNone) facts.offset = 0;
      output->data = facts.is_in_arena ? stage_.arena.data() + facts.offset : nullptr;
    }
  }
  return {};
}

}  // namespace thimble
