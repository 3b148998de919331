#include "runtime/session.h"

#include "base/float_mode.h"

namespace thimble {
namespace {

bool overlap(const void* a, uint64_t a_bytes, const void* b, uint64_t b_bytes) {
  const auto a_start = reinterpret_cast<uintptr_t>(a);
  const auto b_start = reinterpret_cast<uintptr_t>(b);
  return a_start < b_start + b_bytes && b_start < a_start + a_bytes;
}

bool fits_declared_dims(const Port& port, const Shape& shape) {
  return std::equal(port.dims.begin(), port.dims.end(), shape.begin(), shape.end(),
                    [](int64_t declared, int64_t given) { return declared < 0 || declared == given; });
}

Status require_index(size_t index, size_t count, const char* kind) {
  THIMBLE_REQUIRE(index < count, "there is no {} {}: the model has {}", kind, index, count);
  return {};
}

Status require_aligned(const void* data, DType type) {
  const size_t alignment = type == DType::kComplex64 ? 4 : std::min(element_size(type), sizeof(void*));
  THIMBLE_REQUIRE(reinterpret_cast<uintptr_t>(data) % alignment == 0, "the buffer is not aligned for {}", type);
  return {};
}

}  // namespace

Status Variable::write(const Tensor& next) {
  if (!std::exchange(is_written, true)) std::swap(value, before);
  return value.assign_deep(next);
}

void Variable::end_run(bool succeeded) {
  if (std::exchange(is_written, false) && !succeeded) std::swap(value, before);
}

Status Session::create(const Model& model, const thimble_session_options& options, Owned<Session>& session) {
  Owned<Session> made;
  THIMBLE_TRY(make_owned(made));
  made->model_ = model.share();
  THIMBLE_TRY(made->start(options));
  session = std::move(made);
  return {};
}

Status Session::start(const thimble_session_options& options) {
  const Program& program = model_->program();
  Allowance& allowance = context_.allowance;
  if (options.memory_limit != 0) allowance.limit_bytes(options.memory_limit);
  THIMBLE_TRY(choose_isa(options.max_isa, context_.isa));
  context_.fp16 = options.fp16 != 0;
  THIMBLE_TRY(backends_.open(*model_, options));
  THIMBLE_TRY(context_.threads.start(options.threads == 0 ? 1 : options.threads));
  THIMBLE_TRY(memory_.make(is_set_, program.inputs.size()));
  THIMBLE_TRY(memory_.make(bound_, program.outputs.size()));
  THIMBLE_TRY(memory_.make(written_, program.outputs.size()));
  for (size_t index = 0; index < bound_.size(); ++index) bound_[index].tensor = program.outputs[index].tensor;
  THIMBLE_TRY(results_.create(program.outputs.size(), &allowance));
  for (Tensor& result : results_) result.storage.charge_to(&allowance);
  THIMBLE_TRY(variables_.create(program.variables.size(), &allowance));
  for (Variable& variable : variables_) {
    variable.value.storage.charge_to(&allowance);
    variable.before.storage.charge_to(&allowance);
  }
  THIMBLE_TRY(frames_.create(program.subgraphs.size(), &allowance));
  for (size_t index = 0; index < frames_.size(); ++index) {
    THIMBLE_TRY(frames_[index].create(*this, program.subgraphs[index]));
  }
  THIMBLE_TRY(require_kernels(*this));
  model_->log().write(THIMBLE_LOG_INFO, "new session: backend {}, instruction set {}, threads {}",
                      {backends_.opened()[0].backend->name, isa_name(context_.isa), context_.threads.size()});
  return reset();
}

Status Session::reset() {
  for (size_t index = 0; index < variables_.size(); ++index) {
    const TensorDecl& decl = model_->program().variables[index];
    // Until it is written, the first value is read where it lies, so a reset cannot fail half way.
    decl.describe(variables_[index].value);
    decl.describe(variables_[index].before);
  }
  return {};
}

Status Session::check_input(const Port& port, const thimble_tensor& tensor, Tensor& given) const {
  const DType type = model_->tensor(port).type;
  THIMBLE_REQUIRE(static_cast<uint32_t>(tensor.type) < kDTypeCount, "{} is not a type", static_cast<int>(tensor.type));
  THIMBLE_REQUIRE(static_cast<DType>(tensor.type) == type, "the type is {}, but the model takes {}",
                  static_cast<DType>(tensor.type), type);
  THIMBLE_REQUIRE(tensor.rank >= 0 && tensor.rank <= kMaxRank && (tensor.rank == 0 || tensor.dims != nullptr),
                  "the rank is {}, which needs that many dimensions, from 0 to {}", tensor.rank, kMaxRank);
  const Shape shape(std::span<const int64_t>(tensor.dims, static_cast<size_t>(tensor.rank)));
  model_->tensor(port).describe(given);
  given.shape = shape;
  given.data = const_cast<void*>(tensor.data);
  THIMBLE_TRY(given.check_shape());
  THIMBLE_REQUIRE(
      !port.has_rank || (port.is_resizable ? shape.rank() == port.dims.rank() : fits_declared_dims(port, shape)),
      "the shape is {}, but the model takes {}", shape, port.dims);
  THIMBLE_REQUIRE(tensor.bytes == given.bytes() && (tensor.data != nullptr || tensor.bytes == 0),
                  "{} {} takes {} bytes, but {} are given", type, shape, given.bytes(),
                  tensor.data != nullptr ? tensor.bytes : 0);
  return require_aligned(tensor.data, type);
}

bool Session::is_own_output(const void* data) const {
  for (size_t index = 0; index < results_.size(); ++index) {
    const Tensor& result = results_[index];
    if (result.data != nullptr && result.data != written_[index].data &&
        overlap(data, 1, result.data, result.bytes())) {
      return true;
    }
  }
  return false;
}

Status Session::set_input(size_t index, const thimble_tensor& tensor) {
  THIMBLE_TRY(require_index(index, is_set_.size(), "input"));
  const Port& port = model_->inputs()[index];
  Tensor given;
  THIMBLE_TRY(check_input(port, tensor, given).within("input \"{}\"", port.name()));
  Tensor& input = frames_[0].tensor(port.tensor);
  is_set_[index] = false;
  THIMBLE_TRY(frames_[0].feed(input, given.shape, given.data));
  if (is_own_output(given.data)) THIMBLE_TRY(input.assign_deep(given));
  is_set_[index] = true;
  return {};
}

Status Session::bind_output(size_t index, void* data, size_t bytes) {
  THIMBLE_TRY(require_index(index, bound_.size(), "output"));
  const Port& port = model_->outputs()[index];
  THIMBLE_TRY(require_aligned(data, model_->tensor(port).type).within("output \"{}\"", port.name()));
  bound_[index].data = data;
  bound_[index].bytes = bytes;
  return {};
}

Status Session::begin() {
  progress_ = Progress::kNothing;
  context_.allowance.set_cancelled(false);
  for (Tensor& result : results_) result.data = nullptr;
  for (size_t index = 0; index < is_set_.size(); ++index) {
    THIMBLE_REQUIRE(is_set_[index], "input \"{}\" is not set", model_->inputs()[index].name());
  }
  return {};
}

Status Session::explained(Status failure) const {
  for (const Port& port : failure.code() == THIMBLE_INVALID_ARGUMENT ? model_->inputs() : std::span<const Port>()) {
    const Shape& shape = frames_[0].tensor(port.tensor).shape;
    if (!port.has_rank || fits_declared_dims(port, shape)) continue;
    return std::move(failure).within("input \"{}\" is declared as {}, and the model cannot be resized to {}",
                                     port.name(), port.dims, shape);
  }
  return failure;
}

Status Session::plan() {
  THIMBLE_TRY(begin());
  const KernelFloatMode mode;
  return finish(explained(frames_[0].plan()), Progress::kPlanned);
}

Status Session::run() {
  THIMBLE_TRY(begin());
  const KernelFloatMode mode;
  Status status = run_frame();
  for (Variable& variable : variables_) variable.end_run(status.ok());
  return finish(std::move(status), Progress::kRan);
}

// What a run that was stopped has grown must not stand in the way of the next, which may need its memory elsewhere.
Status Session::finish(Status status, Progress reached) {
  if (status.ok()) progress_ = reached;
  if (status.code() != THIMBLE_OUT_OF_MEMORY && status.code() != THIMBLE_CANCELLED) return status;
  for (Frame& frame : frames_) frame.release_memory();
  for (Tensor& result : results_) {
    result.storage.release();
    result.data = nullptr;
  }
  for (Variable& variable : variables_) variable.before.storage.release();
  context_.strings.release();
  context_.reference_scratch.release();
  context_.scratch.release();
  context_.scratch_per_thread = 0;
  return status;
}

Status Session::run_frame() {
  context_.strings.reset();
  THIMBLE_TRY(choose_direct_outputs());
  THIMBLE_TRY(explained(frames_[0].run(written_)));
  return deliver_outputs();
}

// Kernels write to the caller's buffers only if all of those are known to be large enough.
Status Session::choose_direct_outputs() {
  const auto is_bound = [](const Frame::Binding& binding) { return binding.data != nullptr; };
  const bool is_safe = std::any_of(bound_.begin(), bound_.end(), is_bound) && frames_[0].is_planned_at_once();
  if (is_safe) THIMBLE_TRY(explained(frames_[0].plan()));
  for (size_t index = 0; index < bound_.size(); ++index) {
    if (is_safe) THIMBLE_TRY(require_room(index));
    written_[index] = bound_[index];
    if (!is_safe || overlaps_input(bound_[index])) written_[index].data = nullptr;
  }
  return {};
}

Status Session::require_room(size_t index) const {
  const Frame::Binding& binding = bound_[index];
  const uint64_t bytes = frames_[0].tensor(binding.tensor).bytes();
  THIMBLE_REQUIRE(binding.data == nullptr || bytes <= binding.bytes,
                  "output \"{}\" takes {} bytes, but its buffer has {}", model_->outputs()[index].name(), bytes,
                  binding.bytes);
  return {};
}

bool Session::overlaps_input(const Frame::Binding& binding) const {
  return std::any_of(model_->inputs().begin(), model_->inputs().end(), [&](const Port& port) {
    const Tensor& input = frames_[0].tensor(port.tensor);
    return overlap(binding.data, binding.bytes, input.data, input.bytes());
  });
}

Status Session::deliver_outputs() {
  for (size_t index = 0; index < results_.size(); ++index) {
    const Frame::Binding& binding = bound_[index];
    const Tensor& output = frames_[0].tensor(binding.tensor);
    Tensor& result = results_[index];
    THIMBLE_TRY(require_room(index));
    result.type = output.type;
    result.shape = output.shape;
    result.data = output.data;
    // These point into an input, which may change before the caller has done with them.
    if (output.type == DType::kString || frames_[0].is_fed(binding.tensor)) THIMBLE_TRY(result.assign_deep(output));
  }
  for (size_t index = 0; index < results_.size(); ++index) {
    Tensor& result = results_[index];
    // The buffer stays the caller's, even once another is bound.
    written_[index] = bound_[index];
    if (bound_[index].data == nullptr || bound_[index].data == result.data) continue;
    copy_bytes(bound_[index].data, result.data, static_cast<size_t>(result.bytes()));
    result.data = bound_[index].data;
  }
  return {};
}

Status Session::output(size_t index, thimble_tensor& tensor) const {
  THIMBLE_TRY(require_index(index, results_.size(), "output"));
  const Port& port = model_->outputs()[index];
  const bool has_run = progress_ == Progress::kRan;
  THIMBLE_REQUIRE(has_run || (progress_ == Progress::kPlanned && frames_[0].has_shape(port.tensor)),
                  "output \"{}\" is not known until a run succeeds", port.name());
  const Tensor& source = has_run ? results_[index] : frames_[0].tensor(port.tensor);
  tensor = {static_cast<thimble_type>(source.type), source.rank(), source.shape.begin(),
            has_run ? source.data : nullptr, static_cast<size_t>(source.bytes())};
  return {};
}

}  // namespace thimble
