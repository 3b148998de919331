// One subgraph as a Session runs it.
//
// Shapes are worked out, kernels chosen and memory laid out ahead of running, and again only when a shape changes.
// Where a shape depends on data, the nodes are cut into stages, and each is planned when the run reaches it.
#pragma once

#include "runtime/backend.h"
#include "runtime/program.h"

namespace thimble {

class Session;

class Frame {
 public:
  static constexpr int32_t kNone = -1;

  enum class Role : uint8_t {
    kStep,     // a backend runs it
    kView,     // its output is its input's memory
    kPlanned,  // it needs only shapes and constants, so it runs when the stage is planned
    kDynamic,  // its kernel finds its outputs' shapes, so it is a stage of its own
  };

  struct NodeFacts {
    Role role = Role::kStep;
    const OpenBackend* backend = nullptr;
    int32_t position = kNone;  // in this plan, the last node of the step that covers it
  };

  struct TensorFacts {
    int32_t producer = kNone;
    int32_t root = 0;  // the tensor whose memory it uses: itself, unless it is a view
    int32_t last_reader = kNone;
    int32_t readings = 0;
    int32_t last_user = kNone;  // for a root: the last node to read it or a view of it; none if the caller does
    bool is_known_at_plan = false;
    bool escapes = false;  // it, or a view of it, is an output or is read in a later stage
    // The rest belong to the present plan.
    bool is_in_arena = false;
    int32_t last_position = kNone;  // when its memory is last read
    size_t offset = 0;
  };

  // A value that decides shapes, and what it was when the stage was planned.
  struct Watch {
    const Tensor* tensor = nullptr;
    std::span<std::byte> seen;
  };

  // Something that a backend holds for as long as a plan lasts.
  struct Held {
    void (*release)(void* object);
    void* object;
    Held* next;
  };

  struct Stage {
    ~Stage() { release_held(); }
    void release_held();

    Held* held = nullptr;
    int32_t first = 0;  // nodes [first, end)
    int32_t end = 0;
    std::span<Watch> watches;
    std::span<Step> steps;
    Step dynamic_step;  // the one step of a kDynamic node's stage, for profiles
    Pool memory;
    Buffer arena;
    uint64_t arena_bytes = 0;
  };

  // A caller's buffer that an output is written to, if `data` is not null.
  struct Binding {
    uint32_t tensor = 0;
    void* data = nullptr;
    size_t bytes = 0;
  };

  Status create(Session& session, Subgraph& subgraph);

  Session& session() const { return *session_; }
  const Subgraph& subgraph() const { return *subgraph_; }
  Tensor& tensor(uint32_t index) const { return tensors_[index]; }
  Tensor& input(size_t index) const { return tensors_[subgraph_->inputs[index]]; }
  Tensor& output(size_t index) const { return tensors_[subgraph_->outputs[index]]; }
  std::span<const Node> nodes() const { return nodes_; }
  const NodeFacts& facts(const Node& node) const { return node_facts_[&node - nodes_.data()]; }
  std::span<const Stage> planned_stages() const { return stages_.span().first(planned_); }

  // Points an input at data that outlasts the run.
  Status feed(Tensor& input, const Shape& shape, const void* data);
  // Plans as far as it can without running.
  Status plan();
  // Whether that is all the way.
  bool is_planned_at_once() const { return stages_.size() == 1 && !is_dynamic(stages_[0]); }
  // Whether the tensor's shape is known for the present inputs.
  bool has_shape(uint32_t index) const;
  // Whether the tensor is an input or a view of one.
  bool is_fed(uint32_t index) const {
    const int32_t root = tensor_facts_[index].root;
    return tensor_facts_[root].producer == kNone && !tensors_[root].is_constant;
  }
  // Writes each output that it can straight to its binding; the Session copies the rest.
  Status run(std::span<const Binding> bindings = {});

  // Drops all plans, and gives back the memory that runs have grown. A model's inputs stay set.
  void release_memory();

  // Whether nothing reads the memory of one of a node's inputs after it, nor the node itself by another input.
  bool is_last_use(const Node& node, const Tensor& input) const;
  // Moves the elements of a tensor that is no longer needed to another's storage, without copying, if they have a
  // buffer to themselves. That keeps the time to fill a list linear.
  void give_away(const Tensor& spent, Tensor& heir);

 private:
  friend class Planner;

  Status link_nodes();
  Status assign_roles();
  Status cut_stages();
  bool starts_stage(int32_t index, int32_t stage_first) const;
  TensorFacts& facts(const Tensor* tensor) const { return tensor_facts_[tensor - tensors_.begin()]; }
  bool is_dynamic(const Stage& stage) const { return node_facts_[stage.first].role == Role::kDynamic; }
  Status ensure_planned(size_t index);
  Status run_dynamic(size_t index);
  Status run_steps(Stage& stage);
  // Gives the time now.
  int64_t record_time(Step& step, int64_t start) const;

  Session* session_ = nullptr;
  Subgraph* subgraph_ = nullptr;
  Pool memory_;
  Array<Tensor> tensors_;
  std::span<TensorFacts> tensor_facts_;
  std::span<Node> nodes_;
  std::span<NodeFacts> node_facts_;
  std::span<uint32_t> views_;  // tensors, in the order that they are made
  Array<Stage> stages_;
  size_t planned_ = 0;  // the stages before this one have a plan for the present shapes
};

// Says which node failed.
Status at_node(Status status, const Node& node);

}  // namespace thimble
