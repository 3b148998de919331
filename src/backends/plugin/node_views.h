// The nodes that a plug-in is asked about, or given in one call, in the form of thimble/node.h.
#pragma once

#include "runtime/planner.h"
#include "thimble/node.h"

namespace thimble::plugin {

// `layouts` is thimble_backend's.
class NodeViews {
 public:
  // Before shapes are known.
  Status make_unplanned(const Node& node, uint32_t layouts, Pool& memory);
  // In the planner's memory. With `is_run`, these are all the nodes that it offers, and may have inner tensors.
  Status make_planned(Planner& planner, std::span<const Node* const> nodes, uint32_t layouts, bool is_run);
  // Call before each run.
  Status point_at_data() const;

  std::span<const thimble_node> nodes() const { return nodes_; }

 private:
  struct Slot {
    const Tensor* tensor;
    const Tensor* root;  // null if the operand's data is settled
    thimble_operand operand;
    bool is_written;
    std::byte* spare;  // for a result that the arena has no place for, since nothing will read it
  };

  Status make_slots(std::span<const Node* const> nodes, const Planner* planner);
  Status make_nodes(std::span<const Node* const> nodes);
  Status link(std::span<Tensor*> tensors, thimble_operand* const*& operands, size_t& count) const;
  Slot& slot_of(const Tensor* tensor) const;

  Pool* memory_ = nullptr;
  std::span<Slot> slots_;  // by their tensors' addresses
  std::span<thimble_node> nodes_;
};

}  // namespace thimble::plugin
