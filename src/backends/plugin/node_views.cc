#include "backends/plugin/node_views.h"

#include "backends/plugin/attributes.h"
#include "runtime/custom_call.h"

namespace thimble::plugin {
namespace {

// For Model::derive: "plain" in ASCII, which is no other backend's.
constexpr uint64_t kPlainVariant = 0x706C61696E;

bool can_read(Layout layout, uint32_t layouts) {
  return layout == Layout::kPlain || (layouts >> static_cast<int>(layout) & 1) != 0;
}

// Less a custom operator's attributes, and any at the end that are absent.
std::span<Tensor*> true_inputs(const Node& node) {
  std::span<Tensor*> inputs = node.custom != nullptr ? node.inputs.first(node.custom->view.input_count) : node.inputs;
  while (!inputs.empty() && inputs.back() == nullptr) inputs = inputs.first(inputs.size() - 1);
  return inputs;
}

Status make_plain(const Planner& planner, const Tensor& weights, thimble_operand& operand) {
  const auto fill = [&](std::byte* plain) {
    const size_t size = element_size(weights.type);
    const int64_t depth = weights.shape.product(1, weights.rank());
    for (int64_t output = 0; output < weights.shape[0]; ++output) {
      for (int64_t k = 0; k < depth; ++k, plain += size) {
        copy_bytes(plain, weights.as<std::byte>() + weight_offset(weights.layout, depth, output, k) * size, size);
      }
    }
  };
  const std::byte* plain = nullptr;
  THIMBLE_TRY(planner.derive(weights, kPlainVariant, weights.bytes(), fill, plain));
  operand.data = const_cast<std::byte*>(plain);
  operand.layout = THIMBLE_LAYOUT_PLAIN;
  return {};
}

}  // namespace

Status NodeViews::make_unplanned(const Node& node, uint32_t layouts, Pool& memory) {
  memory_ = &memory;
  const Node* const nodes[] = {&node};
  THIMBLE_TRY(make_slots(nodes, nullptr));
  for (Slot& slot : slots_) {
    if (!slot.tensor->is_constant) slot.operand.rank = -1;
    if (can_read(slot.tensor->layout, layouts)) continue;
    slot.operand.data = nullptr;
    slot.operand.layout = THIMBLE_LAYOUT_PLAIN;
  }
  return make_nodes(nodes);
}

Status NodeViews::make_planned(Planner& planner, std::span<const Node* const> nodes, uint32_t layouts, bool is_run) {
  memory_ = &planner.memory();
  THIMBLE_TRY(make_slots(nodes, &planner));
  for (Slot& slot : slots_) {
    const Tensor& root = planner.root(*slot.tensor);
    const bool is_inner = is_run && planner.producer(root) != nullptr && !planner.is_needed_later(root);
    slot.root = is_inner || root.is_constant ? nullptr : &root;
    slot.operand.is_inner = is_inner ? 1 : 0;
    if (&root != slot.tensor) slot.operand.base = &slot_of(&root).operand;
    if (!can_read(root.layout, layouts)) THIMBLE_TRY(make_plain(planner, root, slot.operand));
  }
  for (const Node* node : nodes) {
    for (const Tensor* output : node->outputs) slot_of(output).is_written = true;
    for (size_t place = 0; place < node->inputs.size(); ++place) {
      const Tensor* input = node->inputs[place];
      if (input != nullptr && traits(node->op).reads_for_shape(place)) slot_of(input).operand.data = input->data;
    }
  }
  return make_nodes(nodes);
}

Status NodeViews::point_at_data() const {
  for (Slot& slot : slots_) {
    if (slot.root == nullptr) continue;
    Slot& owner = slot.root == slot.tensor ? slot : slot_of(slot.root);
    if (slot.root->data == nullptr && owner.is_written && owner.spare == nullptr) {
      THIMBLE_TRY(memory_->make(owner.spare, slot.root->bytes()));
    }
    slot.operand.data = slot.root->data != nullptr ? slot.root->data : owner.spare;
  }
  return {};
}

Status NodeViews::make_slots(std::span<const Node* const> nodes, const Planner* planner) {
  size_t most = 0;
  for (const Node* node : nodes) most += 2 * (node->inputs.size() + node->outputs.size());
  const Tensor** first = nullptr;
  THIMBLE_TRY(memory_->make(first, most));
  const Tensor** end = first;
  for (const Node* node : nodes) {
    for (const std::span<Tensor*> tensors : {true_inputs(*node), node->outputs}) {
      for (const Tensor* tensor : tensors) {
        if (tensor != nullptr) *end++ = tensor;
        if (tensor != nullptr && planner != nullptr) *end++ = &planner->root(*tensor);
      }
    }
  }
  std::sort(first, end);
  THIMBLE_TRY(memory_->make(slots_, std::unique(first, end) - first));
  for (Slot& slot : slots_) {
    slot.tensor = *first++;
    describe_operand(*slot.tensor, slot.operand);
  }
  return {};
}

Status NodeViews::make_nodes(std::span<const Node* const> nodes) {
  THIMBLE_TRY(memory_->make(nodes_, nodes.size()));
  for (size_t index = 0; index < nodes.size(); ++index) {
    const Node& node = *nodes[index];
    thimble_node& view = nodes_[index];
    if (node.custom != nullptr) {
      view = node.custom->view;
    } else {
      view.op = traits(node.op).name;
      view.name = node.name;
      view.words = node.attr_words.data();
      view.word_count = node.attr_words.size();
      THIMBLE_TRY(name_attributes(node, *memory_, view));
    }
    THIMBLE_TRY(link(true_inputs(node), view.inputs, view.input_count));
    THIMBLE_TRY(link(node.outputs, view.outputs, view.output_count));
  }
  return {};
}

Status NodeViews::link(std::span<Tensor*> tensors, thimble_operand* const*& operands, size_t& count) const {
  thimble_operand** next = nullptr;
  THIMBLE_TRY(memory_->make(next, tensors.size()));
  operands = next;
  count = tensors.size();
  for (const Tensor* tensor : tensors) *next++ = tensor != nullptr ? &slot_of(tensor).operand : nullptr;
  return {};
}

NodeViews::Slot& NodeViews::slot_of(const Tensor* tensor) const {
  return *std::partition_point(slots_.begin(), slots_.end(), [&](const Slot& slot) { return slot.tensor < tensor; });
}

}  // namespace thimble::plugin
