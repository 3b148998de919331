// Lowers branches, loops and state. What is known while importing is decided then; the rest becomes Case and While.
//
// Code is lowered by following it once. Where a run could go two ways, each is followed in a Region of its own, and
// what they changed is joined.
#pragma once

#include "import/torch/script/form.h"

namespace thimble::torch::script {

class Region;

class Flow {
 public:
  using Action = std::function<Datum()>;

  explicit Flow(Scope& root) : scope_(&root) {}
  Flow(const Flow&) = delete;
  Flow& operator=(const Flow&) = delete;
  ~Flow();

  Scope& scope() const { return *scope_; }
  Builder& builder() const { return scope_->builder(); }
  Budget& budget() { return budget_; }
  Aliases& aliases() { return aliases_; }
  Form describe(const Datum& datum);

  // Whatever can hold other values is given to this when it is made, so that it is freed even if it holds itself.
  Datum keep(Datum datum);
  // Call this before a list, dict or instance is changed, and after a tensor is.
  void note_write(const Datum& datum);
  // Lets a change to a container be taken back, and leaves its aliases alone.
  void save(const Datum& container);

  Datum negation(const Datum& condition) const;
  // Fails the run, or throws, unless the bool holds.
  void require(const Datum& condition, const std::string& message);
  // An Error that only some runs would meet becomes their failure.
  Datum branch(const Datum& condition, const Action& if_true, const Action& if_false);
  // Runs the action for one index from `first` up to `last`.
  Datum select(const Datum& index, int64_t first, int64_t last, const std::function<Datum(int64_t)>& action);
  // Runs the action on the value or, if that is a Choice, on whichever it turns out to be.
  Datum resolve(const Datum& datum, const std::function<Datum(const Datum&)>& action);

  struct Loop {
    // Both are given the number of iterations so far.
    std::function<Datum(const Datum&)> goes_on;
    std::function<void(const Datum&)> body;
    std::optional<int64_t> count = {};  // if it is known
  };
  void loop(const Loop& loop);

  // Lowers a call of the model in a way that is right only if it changes nothing that lasts. Tells whether it does.
  bool run_stateless(const std::function<void()>& call);
  // Lowers one with variables for all that it changes.
  void run_with_state(const std::function<void()>& call);

  // An Instance: the variables of the running function. All that its code can change is within their reach.
  Datum frame = wrap(Instance());
  // Whether an Unknown has had some effect other than on the values that come of it.
  bool is_derailed = false;

 private:
  friend class Region;

  // Stands in for an Unknown.
  Datum as_condition(const Datum& condition);
  bool unroll(const Loop& loop, const std::function<bool(int64_t)>& gives_up);
  bool can_unroll(const Loop& loop);
  void emit_loop(const Loop& loop);

  Scope* scope_;
  Region* region_ = nullptr;
  Budget budget_;
  Aliases aliases_{budget_};
  Data kept_;
};

}  // namespace thimble::torch::script
