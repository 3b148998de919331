// What kernels' planners are given: it finds their tensors a place on the device, and takes down their launches.
// After a failure its calls do nothing, and `record_step` reports the first.
#pragma once

#include "backends/opencl/formats.h"
#include "backends/opencl/segment.h"
#include "runtime/planner.h"

namespace thimble::opencl {

// A buffer and how it is stored. One with no value stands for a buffer that the kernel will not touch.
struct Operand {
  bool is_halves() const { return value != nullptr && value->is_halves; }

  Value* value = nullptr;
  Format format = {};
};

struct Call {
  const Source& source;
  int lanes;
  int64_t grid[3];  // work items; spare ones may be added along the first two axes
  const char* defines = "";
  int team = 1;  // if more, the work group
};

class Recorder {
 public:
  Recorder(Planner& planner, Segment& segment);

  const Tiles& tiles() const { return engine_.device().tiles; }
  Planner& planner() const { return planner_; }

  // With fp16, a float32 tensor may be stored as halves.
  Operand read(const Tensor& tensor);
  // As its type says.
  Operand read_wide(const Tensor& tensor);
  // A constant is narrowed, with fp16.
  Operand read_weights(const Tensor& tensor);
  Operand write(const Tensor& tensor, bool may_be_halves = false);
  Operand temporary(const Format& format, uint64_t bytes);
  // These bytes stay on the device as long as the Model's weights, so they must not vary with shapes.
  Operand table(ByteSpan bytes);
  // These are in Planner::memory, and are uploaded at each run.
  Operand upload(std::span<std::byte> bytes);
  Operand fault();

  // The first buffer is the output.
  template <class Args>
  void launch(const Call& call, std::initializer_list<Operand> buffers, const Args& args) {
    keep(add_launch(call, buffers, bytes_of(args)));
  }

  // Gives a step the launches that `record` makes.
  Status record_step(SegmentStep& step, FunctionRef<Status()> record);
  Status finish();

 private:
  bool keep(Status status);
  Value* add_value(const Value& value);
  Operand constant(const Tensor& tensor, bool as_halves);
  Operand widened(const Operand& halves, const Tensor& tensor);
  Status add_launch(const Call& call, std::initializer_list<Operand> buffers, ByteSpan args);

  Planner& planner_;
  Engine& engine_;
  Segment& segment_;
  HashTable<Value> tensors_;
  Value** last_value_;
  Launch** last_launch_;
  int launches_ = 0;
  Operand fault_;
  Status failure_;
};

}  // namespace thimble::opencl
