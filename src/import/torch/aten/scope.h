// The graph that a reader is adding to: the model's own, or a branch or loop body within it.

#pragma once

#include "import/common/subgraph.h"

namespace thimble::torch {

// A Value and the Scope that it belongs to.
struct Symbol {
  auto operator<=>(const Symbol& other) const = default;

  uint32_t scope = 0;
  Value value = Value::kAbsent;
};

// The elements that a tensor and its views share. Its Symbol's Scope made it or last wrote to it.
struct Storage {
  Symbol contents;
  uint32_t home = 0;  // the Scope that made it
  // Those that PyTorch may or may not share with this one, depending on open dimensions.
  std::vector<std::weak_ptr<Storage>> twins = {};
  bool is_twin_written = false;
};

class Scope {
 public:
  // The model's own graph.
  explicit Scope(Module& module);
  Scope(const Scope&) = delete;
  Scope& operator=(const Scope&) = delete;
  // A new subgraph, for emit_if or emit_while. It must not outlive this.
  std::unique_ptr<Scope> nested();

  Builder& builder() { return builder_; }
  uint32_t id() const { return id_; }
  Symbol symbol(Value value) const { return {id_, value}; }
  // Whether it belongs to this Scope or one around it.
  bool sees(Symbol symbol) const;
  // The same tensor as a Value of this Scope's graph. Constants stay constants.
  Value use(Symbol symbol);

  // Gives a storage new contents. Writes through a Tensor end here.
  void write(const std::shared_ptr<Storage>& storage, Value contents);

  struct Change {
    std::shared_ptr<Storage> storage;
    Value contents;  // as this Scope left them
  };
  // The storages from outside that were written in this Scope, in the order of their first writes. Each gets back the
  // contents that it had before: the reader passes the new ones out of the subgraph and writes them in the outer Scope.
  std::vector<Change> undo_changes();
  // Drops this subgraph and all made since, as after lowering a loop body only to see what it changes.
  void discard();

  // A value that a loop body takes from the iteration before. `dims` must hold at every iteration.
  Value carry(const Encoding& encoding, std::optional<Dims> dims);

  struct Branch {
    Scope& scope;  // nested in this one
    Values results;
  };
  // The results of one branch. They are encoded alike in both, and the dimensions that they share stay known.
  Values emit_if(Value condition, const Branch& if_true, const Branch& if_false);
  // Runs the body as long as the condition holds, which is `condition` at first and then the body's `repeats`. `first`
  // and the body's results have one value for each that it carries.
  Values emit_while(Value condition, const Values& first, const Branch& body, Value repeats);

 private:
  explicit Scope(Scope* outer);

  Scope* outer_ = nullptr;
  Scope* root_ = this;
  uint32_t last_id_ = 0;  // in the root
  uint32_t id_ = 0;
  std::optional<Builder> main_;
  std::optional<lower::Subgraph> subgraph_;
  Builder& builder_;  // one of those two
  std::vector<std::pair<std::shared_ptr<Storage>, Symbol>> overwritten_;
};

using lower::common_dims;

}  // namespace thimble::torch
