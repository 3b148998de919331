#include "backends/opencl/recorder.h"

#include "opencl_texts.h"

namespace thimble::opencl {
namespace {

constexpr Source kWiden = {"widen", {text::widen}};

uint64_t key_of(const Tensor& tensor) { return reinterpret_cast<uintptr_t>(&tensor); }

Operand operand_of(Value* value, const Tensor& tensor) {
  Operand operand = {value, format_of(tensor)};
  if (operand.is_halves()) operand.format.kind = kHalf;
  return operand;
}

}  // namespace

Recorder::Recorder(Planner& planner, Segment& segment)
    : planner_(planner),
      engine_(*static_cast<Engine*>(planner.backend_state())),
      segment_(segment),
      last_value_(&segment.values),
      last_launch_(&segment.launches) {
  segment.engine = &engine_;
  segment.session = &planner.session();
}

bool Recorder::keep(Status status) {
  if (failure_.ok()) failure_ = std::move(status);
  return failure_.ok();
}

Value* Recorder::add_value(const Value& value) {
  Value* added = nullptr;
  if (!keep(planner_.memory().make(added))) return nullptr;
  *added = value;
  added->first_use = value.is_uploaded ? 0 : launches_;
  added->last_use = launches_;
  if (value.tensor != nullptr) {
    added->key = key_of(*value.tensor);
    tensors_.add(*added);
  }
  *std::exchange(last_value_, &added->next) = added;
  return added;
}

Operand Recorder::constant(const Tensor& tensor, bool as_halves) {
  const cl_mem* buffer = nullptr;
  keep(engine_.find_weights(tensor, as_halves, buffer));
  return operand_of(add_value({.buffer = buffer, .is_halves = as_halves}), tensor);
}

Operand Recorder::read(const Tensor& tensor) {
  if (tensor.is_constant) return constant(tensor, false);
  const Tensor& root = planner_.root(tensor);
  Value* value = tensors_.find(key_of(root));
  if (value == nullptr) value = add_value({.tensor = &root, .bytes = root.bytes(), .is_uploaded = true});
  const Operand stored = operand_of(value, tensor);
  // A view may take a float's bits as another type.
  return stored.is_halves() && tensor.type != DType::kFloat32 ? widened(stored, tensor) : stored;
}

Operand Recorder::widened(const Operand& halves, const Tensor& tensor) {
  const Operand wide = temporary(format_of(tensor), tensor.bytes());
  launch({kWiden, 4, {tensor.elements(), 1, 1}}, {wide, halves}, CountArgs{static_cast<int>(tensor.elements())});
  return wide;
}

Operand Recorder::read_wide(const Tensor& tensor) {
  const Operand stored = read(tensor);
  return stored.is_halves() ? widened(stored, tensor) : stored;
}

Operand Recorder::read_weights(const Tensor& tensor) {
  return tensor.is_constant ? constant(tensor, planner_.fp16() && is_float32(tensor)) : read(tensor);
}

Operand Recorder::write(const Tensor& tensor, bool may_be_halves) {
  const bool is_downloaded = planner_.is_needed_later(tensor);
  const bool is_halves = may_be_halves && planner_.fp16() && is_float32(tensor) && !is_downloaded;
  const uint64_t bytes = tensor.bytes() / (is_halves ? 2 : 1);
  return operand_of(
      add_value({.tensor = &tensor, .bytes = bytes, .is_halves = is_halves, .is_downloaded = is_downloaded}), tensor);
}

Operand Recorder::temporary(const Format& format, uint64_t bytes) { return {add_value({.bytes = bytes}), format}; }

Operand Recorder::table(ByteSpan bytes) {
  const cl_mem* buffer = nullptr;
  keep(engine_.find_table(bytes, buffer));
  return {add_value({.buffer = buffer})};
}

Operand Recorder::upload(std::span<std::byte> bytes) {
  return {add_value({.own_data = bytes.data(), .bytes = bytes.size(), .is_uploaded = true})};
}

Operand Recorder::fault() {
  if (fault_.value == nullptr) {
    fault_ = {
        add_value({.own_data = &segment_.fault, .bytes = sizeof(Fault), .is_uploaded = true, .is_downloaded = true})};
  }
  return fault_;
}

Status Recorder::add_launch(const Call& call, std::initializer_list<Operand> buffers, ByteSpan args) {
  if (!failure_.ok() || std::count(call.grid, call.grid + 3, 0) != 0) return {};
  const bool has_halves =
      std::any_of(buffers.begin(), buffers.end(), [](const Operand& operand) { return operand.format.kind == kHalf; });
  Text defines;
  defines.format("#define LANES {}\n#define TEAM {}\n#define HALVES {}\n{}",
                 {call.lanes, call.team, has_halves, call.defines});

  Launch* launch = nullptr;
  std::span<std::byte> own_args;
  THIMBLE_TRY(planner_.memory().make(launch));
  THIMBLE_TRY(planner_.memory().make(launch->buffers, buffers.size()));
  THIMBLE_TRY(planner_.memory().make(own_args, args.size()));
  THIMBLE_TRY(engine_.find_kernel(call.source, defines, launch->kernel));
  copy_bytes(own_args.data(), args.data(), args.size());
  launch->args = own_args;
  std::transform(buffers.begin(), buffers.end(), launch->buffers.begin(), [&](const Operand& operand) {
    Value* value = operand.value != nullptr ? operand.value : buffers.begin()->value;
    value->last_use = launches_;
    return value;
  });
  std::transform(call.grid, call.grid + 3, launch->grid, [](int64_t size) { return static_cast<size_t>(size); });
  launch->group = {static_cast<uint16_t>(call.team), 1};
  launch->is_group_fixed = call.team > 1;
  *std::exchange(last_launch_, &launch->next) = launch;
  ++launches_;
  return {};
}

Status Recorder::record_step(SegmentStep& step, FunctionRef<Status()> record) {
  const int before = launches_;
  step = {&segment_, segment_.steps++, last_launch_, 0};
  keep(record());
  step.launches = launches_ - before;
  return std::move(failure_);
}

Status Recorder::finish() {
  THIMBLE_TRY(engine_.place(segment_.values, planner_.session().context().allowance));
  return engine_.choose_groups(segment_.launches, segment_.values);
}

}  // namespace thimble::opencl
