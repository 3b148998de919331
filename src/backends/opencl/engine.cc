#include "backends/opencl/engine.h"

namespace thimble::opencl {

Status Engine::open(const Opening& opening) {
  log_ = &opening.model.log();
  THIMBLE_TRY(Device::open(device_));
  log_->write(THIMBLE_LOG_INFO, "opencl: using {}", {device_->identity});
  cache_.open(opening.options.cache_dir, *log_);
  THIMBLE_TRY(tuner_.open(*device_, cache_, opening.options.tuning));
  THIMBLE_TRY(Constants::acquire(*device_, opening.model, constants_));
  cl_int code = CL_SUCCESS;
  queue_ = device_->cl.CreateCommandQueue(device_->context, device_->id, 0, &code);
  return outcome(code, "make a queue");
}

Engine::~Engine() {
  if (queue_ != nullptr) {
    const Driver& cl = device_->cl;
    cl.Finish(queue_);
    uint64_t tensor_bytes = 0;
    for (const Slot* slot = slots_; slot != nullptr; slot = slot->next) {
      if (slot->buffer != nullptr) cl.ReleaseMemObject(slot->buffer);
      tensor_bytes += slot->capacity;
    }
    kernels_.for_each([&](const Kernel& kernel) { cl.ReleaseKernel(kernel.handle); });
    cl.ReleaseCommandQueue(queue_);
    log_->write(THIMBLE_LOG_INFO,
                "opencl: programs compiled {}, loaded {}; launches tuned {}; weights packed {}; bytes of weights {}, "
                "of tensors {}",
                {counters_.compiled, counters_.loaded, counters_.tuned, counters_.packed, counters_.weight_bytes,
                 tensor_bytes});
  }
  if (constants_ != nullptr) constants_->release();
}

Status Engine::find_kernel(const Source& source, const Text& defines, const Kernel*& kernel) {
  const Program* program = nullptr;
  THIMBLE_TRY(find_program(*device_, source, defines, cache_, counters_, program));
  const auto key = reinterpret_cast<uintptr_t>(program);
  kernel = kernels_.find(key);
  if (kernel != nullptr) return {};
  const Driver& cl = device_->cl;
  Kernel* made = nullptr;
  THIMBLE_TRY(memory_.make(made));
  cl_int code = CL_SUCCESS;
  *made = {key, nullptr, program, cl.CreateKernel(program->handle, source.kernel, &code), 1};
  THIMBLE_TRY(outcome(code, "make a kernel"));
  cl.GetKernelWorkGroupInfo(made->handle, device_->id, CL_KERNEL_WORK_GROUP_SIZE, sizeof(size_t), &made->max_group,
                            nullptr);
  kernels_.add(*made);
  kernel = made;
  return {};
}

Status Engine::place(Value* values, Allowance& allowance) {
  for (Slot* slot = slots_; slot != nullptr; slot = slot->next) {
    slot->wanted = slot->capacity;
    slot->last_use = -1;
  }
  // Uploads come before all launches, and the other values are in the order that they are made.
  for (const bool is_uploaded : {true, false}) {
    for (Value* value = values; value != nullptr; value = value->next) {
      if (value->buffer == nullptr && value->is_uploaded == is_uploaded) THIMBLE_TRY(place(*value));
    }
  }
  for (Slot* slot = slots_; slot != nullptr; slot = slot->next) THIMBLE_TRY(grow(*slot, allowance));
  return {};
}

// Takes the smallest free slot that is large enough, or else the largest.
Status Engine::place(Value& value) {
  const auto is_better = [&](const Slot& slot, const Slot& other) {
    return other.wanted < value.bytes ? slot.wanted > other.wanted
                                      : slot.wanted >= value.bytes && slot.wanted < other.wanted;
  };
  Slot* best = nullptr;
  for (Slot* slot = slots_; slot != nullptr; slot = slot->next) {
    if (slot->last_use < value.first_use && (best == nullptr || is_better(*slot, *best))) best = slot;
  }
  if (best == nullptr) {
    THIMBLE_TRY(memory_.make(best));
    best->next = std::exchange(slots_, best);
  }
  best->wanted = std::max({best->wanted, value.bytes, uint64_t{1}});
  best->last_use = value.is_downloaded ? INT32_MAX : value.last_use;
  value.buffer = &best->buffer;
  return {};
}

Status Engine::grow(Slot& slot, Allowance& allowance) {
  if (slot.wanted <= slot.capacity) return {};
  THIMBLE_TRY(allowance.check_room(slot.wanted - slot.capacity));
  cl_mem larger = nullptr;
  THIMBLE_TRY(device_->make_buffer(slot.wanted, larger));
  allowance.hold(slot.wanted - slot.capacity);
  if (slot.buffer != nullptr) device_->cl.ReleaseMemObject(slot.buffer);
  slot.buffer = larger;
  slot.capacity = slot.wanted;
  return {};
}

Status Engine::choose_groups(Launch* launches, const Value* values) {
  // Tensors may hold anything while launches are timed, but tables are trusted.
  for (const Value* value = values; value != nullptr && tuner_.is_timing(); value = value->next) {
    if (value->own_data == nullptr) continue;
    THIMBLE_TRY(outcome(value->transfer(device_->cl, queue_, true), "upload a table"));
    THIMBLE_TRY(outcome(device_->cl.Finish(queue_), "upload a table"));
  }
  for (Launch* launch = launches; launch != nullptr; launch = launch->next) {
    THIMBLE_TRY(tuner_.choose_group(*launch, queue_, counters_));
  }
  return tuner_.save();
}

}  // namespace thimble::opencl
