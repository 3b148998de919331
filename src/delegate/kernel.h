// The node that stands for a partition in the interpreter's plan. Faults are thrown as Error.
#pragma once

#include "delegate/claim.h"
#include "delegate/options.h"
#include "delegate/programs.h"
#include "runtime/session.h"

namespace thimble::delegate {

class Kernel {
 public:
  Kernel(std::shared_ptr<const Claim> claim, const abi::Partition& partition, Options options);
  Kernel(const Kernel&) = delete;
  Kernel& operator=(const Kernel&) = delete;
  ~Kernel();

  // Plans for the inputs' present shapes, and gives the outputs theirs.
  void prepare(abi::Context& context);
  void invoke(abi::Context& context);
  // Gives empty outputs their buffers back, for TFLite to grow or free.
  void restore_buffers(abi::Context& context);

 private:
  struct Input {
    Shape shape;  // that the session is planned for
    std::vector<thimble_string> strings;
  };

  enum class Sizes : uint8_t { kOpen, kFixed };

  bool is_up_to_date(const abi::Context& context) const;
  void adapt(const abi::Context& context);
  Status rebuild(const abi::Context& context, Sizes sizes);
  Status plan();
  Status feed(size_t index, const void* data);
  void size_output(abi::Context& context, size_t index, bool has_text_input);

  const std::shared_ptr<const Claim> claim_;
  const tflite::Part part_;
  const Options options_;
  std::vector<Input> inputs_;
  // By output. LiteRT's Python interpreter will not read an empty tensor that has a buffer.
  std::vector<void*> withheld_buffers_;
  int interpreter_threads_ = 0;
  bool is_adapted_ = false;
  int64_t runs_ = 0;  // of the present plan
  std::shared_ptr<const OpenProgram> program_;
  Owned<Session> session_;
};

}  // namespace thimble::delegate
