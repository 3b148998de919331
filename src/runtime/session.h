// The buffers and state for running one Model. thimble.h says what the calls promise.
#pragma once

#include "runtime/backend_list.h"
#include "runtime/frame.h"
#include "runtime/model.h"

namespace thimble {

// State that lasts between runs. A run that fails leaves it as it was.
struct Variable {
  Status write(const Tensor& next);
  void end_run(bool succeeded);

  Tensor value;
  Tensor before;  // the value when the run began, if it is_written
  bool is_written = false;
};

class Session {
 public:
  static Status create(const Model& model, const thimble_session_options& options, Owned<Session>& session);

  Status set_input(size_t index, const thimble_tensor& tensor);
  Status bind_output(size_t index, void* data, size_t bytes);
  Status plan();
  Status run();
  Status output(size_t index, thimble_tensor& tensor) const;
  Status reset();
  // Any thread may call this.
  void cancel() { context_.allowance.set_cancelled(true); }

  // Has runs add to each Step's nanoseconds.
  void set_profiling(bool on) { is_profiling_ = on; }
  bool is_profiling() const { return is_profiling_; }
  // While profiling, it is told when each step began and ended. Null for none.
  using Observer = FunctionRef<void(const Frame& frame, const Step& step, int64_t start, int64_t end)>;
  void set_observer(const Observer* observer) { observer_ = observer; }
  const Observer* observer() const { return observer_; }

  const Model& model() const { return *model_; }
  Context& context() { return context_; }
  // One for each subgraph.
  std::span<Frame> frames() const { return frames_.span(); }
  std::span<Variable> variables() const { return variables_.span(); }
  const BackendList& backends() const { return backends_; }

 private:
  enum class Progress : uint8_t { kNothing, kPlanned, kRan };

  Status start(const thimble_session_options& options);
  Status check_input(const Port& port, const thimble_tensor& tensor, Tensor& given) const;
  Status begin();
  Status run_frame();
  Status choose_direct_outputs();
  Status require_room(size_t index) const;
  Status deliver_outputs();
  bool is_own_output(const void* data) const;
  bool overlaps_input(const Frame::Binding& binding) const;
  Status explained(Status failure) const;
  Status finish(Status status, Progress reached);

  Model::Handle model_;
  Context context_;
  Pool memory_{&context_.allowance};
  BackendList backends_;  // outlasts the frames, whose plans hold what it made
  Array<Frame> frames_;
  Array<Variable> variables_;
  Array<Tensor> results_;
  std::span<bool> is_set_;             // by input
  std::span<Frame::Binding> bound_;    // by output
  std::span<Frame::Binding> written_;  // those of bound_ that kernels may write to during the run
  Progress progress_ = Progress::kNothing;
  bool is_profiling_ = false;
  const Observer* observer_ = nullptr;
};

// Fails, naming them all, if tailoring left out kernels that the Session's model needs. backends/builtin.cc has it.
Status require_kernels(const Session& session);

}  // namespace thimble
