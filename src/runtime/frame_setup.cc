// What a Frame works out once, whatever the shapes.
#include "runtime/format.h"
#include "runtime/frame.h"
#include "runtime/kernel_table.h"
#include "runtime/session.h"

namespace thimble {

Status Frame::create(Session& session, Subgraph& subgraph) {
  session_ = &session;
  subgraph_ = &subgraph;
  memory_.charge_to(&session.context().allowance);
  THIMBLE_TRY(tensors_.create(subgraph.tensors.size(), memory_.allowance()));
  THIMBLE_TRY(memory_.make(tensor_facts_, subgraph.tensors.size()));
  for (size_t index = 0; index < tensors_.size(); ++index) {
    subgraph.tensors[index].describe(tensors_[index]);
    tensors_[index].storage.charge_to(memory_.allowance());
    tensor_facts_[index].root = static_cast<int32_t>(index);
    tensor_facts_[index].is_known_at_plan = tensors_[index].is_constant;
  }
  THIMBLE_TRY(link_nodes());
  THIMBLE_TRY(assign_roles());
  return cut_stages();
}

Status Frame::link_nodes() {
  const auto link = [&](Words indices, std::span<Tensor*>& tensors) -> Status {
    THIMBLE_TRY(memory_.make(tensors, indices.size()));
    for (size_t place = 0; place < indices.size(); ++place) {
      if (indices[place] != format::kAbsent) tensors[place] = &tensors_[indices[place]];
    }
    return {};
  };
  THIMBLE_TRY(memory_.make(nodes_, subgraph_->nodes.size()));
  for (size_t index = 0; index < nodes_.size(); ++index) {
    const NodeDecl& decl = subgraph_->nodes[index];
    nodes_[index] = {decl.op, decl.name, decl.attrs, {}, {}};
    THIMBLE_TRY(link(decl.inputs, nodes_[index].inputs));
    THIMBLE_TRY(link(decl.outputs, nodes_[index].outputs));
    THIMBLE_TRY(bind_node(*session_, memory_, nodes_[index]));
  }
  return {};
}

Status Frame::assign_roles() {
  THIMBLE_TRY(memory_.make(node_facts_, nodes_.size()));
  THIMBLE_TRY(memory_.make(views_, nodes_.size()));
  size_t view_count = 0;
  for (int32_t index = 0; index < std::ssize(nodes_); ++index) {
    const Node& node = nodes_[index];
    const OpTraits& op = traits(node.op);
    bool is_known = true;
    for (const Tensor* input : op.has(kShapeOnly) ? std::span<Tensor*>() : node.inputs) {
      if (input == nullptr) continue;
      is_known &= facts(input).is_known_at_plan;
      facts(input).last_reader = tensor_facts_[facts(input).root].last_user = index;
      ++facts(input).readings;
    }

    Role& role = node_facts_[index].role;
    if (op.has(kDataDependent)) {
      role = Role::kDynamic;
    } else if (is_known) {
      role = Role::kPlanned;
    } else if (op.has(kView)) {
      role = Role::kView;
      facts(node.outputs[0]).root = facts(node.inputs[0]).root;
      views_[view_count++] = subgraph_->nodes[index].outputs[0];
    } else {
      THIMBLE_TRY(at_node(session_->backends().choose(node, node_facts_[index].backend), node));
    }
    for (const Tensor* output : node.outputs) {
      facts(output).producer = index;
      facts(output).is_known_at_plan = role == Role::kPlanned;
    }
  }
  views_ = views_.first(view_count);
  for (const uint32_t output : subgraph_->outputs) tensor_facts_[tensor_facts_[output].root].last_user = kNone;
  return {};
}

bool Frame::starts_stage(int32_t index, int32_t stage_first) const {
  if (index == 0 || node_facts_[index].role == Role::kDynamic || node_facts_[index - 1].role == Role::kDynamic) {
    return true;
  }
  const Node& node = nodes_[index];
  for (size_t place = 0; place < node.inputs.size(); ++place) {
    if (node.inputs[place] == nullptr || !traits(node.op).reads_for_shape(place)) continue;
    const TensorFacts& input = facts(node.inputs[place]);
    if (!input.is_known_at_plan && input.producer >= stage_first) return true;
  }
  return false;
}

Status Frame::cut_stages() {
  size_t count = 0;
  for (int32_t index = 0, first = 0; index < std::ssize(nodes_); ++index) {
    if (!starts_stage(index, first)) continue;
    first = index;
    ++count;
  }
  THIMBLE_TRY(stages_.create(count, memory_.allowance()));

  const auto escape = [&](const Tensor* tensor) {
    facts(tensor).escapes = tensor_facts_[facts(tensor).root].escapes = true;
  };
  int32_t index = 0;
  for (Stage& stage : stages_) {
    stage.memory.charge_to(memory_.allowance());
    stage.arena.charge_to(memory_.allowance());
    stage.first = index;
    do {
      for (const Tensor* input : nodes_[index].inputs) {
        if (input != nullptr && facts(input).producer < stage.first) escape(input);
      }
    } while (++index < std::ssize(nodes_) && !starts_stage(index, stage.first));
    stage.end = index;
    if (is_dynamic(stage)) {
      stage.dynamic_step = {.kernel = "reference", .node = &nodes_[stage.first]};
      stage.steps = {&stage.dynamic_step, 1};
      node_facts_[stage.first].position = stage.first;
    }
  }
  for (const uint32_t output : subgraph_->outputs) escape(&tensors_[output]);
  return {};
}

}  // namespace thimble
