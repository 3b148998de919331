// All that one Session holds of the device.
#pragma once

#include "backends/opencl/constants.h"
#include "backends/opencl/tuning.h"
#include "runtime/backend.h"

namespace thimble::opencl {

class Engine {
 public:
  Engine() = default;
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;
  ~Engine();

  Status open(const Opening& opening);

  const Device& device() const { return *device_; }
  cl_command_queue queue() const { return queue_; }
  // Holds the latest reason to refuse a node.
  Owned<Text>& refusal() { return refusal_; }

  Status find_kernel(const Source& source, const Text& defines, const Kernel*& kernel);
  Status find_weights(const Tensor& tensor, bool as_halves, const cl_mem*& buffer) {
    return constants_->weights({queue_, counters_}, tensor, as_halves, buffer);
  }
  Status find_table(ByteSpan bytes, const cl_mem*& buffer) {
    return constants_->table({queue_, counters_}, bytes, buffer);
  }
  // Gives a buffer to each value of a list that lacks one. Values that are never in use at once share, and so do all
  // lists, since nothing stays on the device from one to the next.
  Status place(Value* values, Allowance& allowance);
  // Call once the values have their places.
  Status choose_groups(Launch* launches, const Value* values);

 private:
  struct Slot {
    cl_mem buffer;
    uint64_t capacity;
    uint64_t wanted;
    int last_use;
    Slot* next;
  };

  Status place(Value& value);
  Status grow(Slot& slot, Allowance& allowance);

  Device* device_ = nullptr;
  const Logger* log_ = nullptr;
  cl_command_queue queue_ = nullptr;
  Constants* constants_ = nullptr;
  DiskCache cache_;
  Tuner tuner_;
  Counters counters_;
  Pool memory_;
  HashTable<Kernel> kernels_;
  Slot* slots_ = nullptr;
  Owned<Text> refusal_;
};

}  // namespace thimble::opencl
