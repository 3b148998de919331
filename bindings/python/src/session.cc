#include "session.h"

#include <unistd.h>

#include <cstring>
#include <utility>

#include "gil.h"

namespace thimble::python {

// A run is several calls of the C ABI, and no other thread's may come between them. The GIL guards the flag.
class Session::Turn {
 public:
  explicit Turn(Session& session) : session_(session) {
    if (std::exchange(session_.is_busy_, true)) {
      throw Failure(THIMBLE_INVALID_ARGUMENT, "the session is in use by another call. Give each thread its own");
    }
    session_.is_cancelled_ = false;
  }
  Turn(const Turn&) = delete;
  Turn& operator=(const Turn&) = delete;

  ~Turn() {
    for (Input& input : session_.inputs_) input.array.reset();
    for (Output& output : session_.outputs_) output.block.reset();
    session_.is_busy_ = false;
  }

 private:
  Session& session_;
};

Session::Session(nb::object model, const thimble_session_options& options, const nb::list& input_dtypes,
                 const nb::list& output_dtypes, nb::callable convert)
    : model_(std::move(model)), convert_(std::move(convert)), process_(getpid()) {
  const Model& opened = nb::cast<const Model&>(model_);
  for (const nb::handle dtype : input_dtypes) {
    inputs_.push_back({port_info(thimble_model_input_info, opened, inputs_.size()).type, nb::borrow(dtype)});
  }
  for (const nb::handle dtype : output_dtypes) outputs_.push_back({nb::borrow(dtype)});

  const WithoutGil unlocked;
  check(thimble_session_create(opened.handle(), &options, &handle_));
}

Session::~Session() {
  // A forked child has none of the session's threads, and would wait for them for ever.
  if (getpid() == process_) thimble_session_free(handle_);
}

nb::object Session::run(const nb::tuple& values) {
  const Turn turn(*this);
  lend_inputs(values);
  {
    const WithoutGil unlocked;
    if (are_sizes_foreseeable_) bind_outputs();
    if (is_cancelled_) throw Failure(THIMBLE_CANCELLED, "the run was cancelled");
    check(thimble_session_run(handle_));
    collect_outputs();
  }
  nb::object arrays = nb::steal(PyTuple_New(std::ssize(outputs_)));
  if (!arrays.is_valid()) nb::raise_python_error();
  Py_ssize_t place = 0;
  for (Output& output : outputs_) {
    nb::object array =
        output.block ? wrap_block(output.block, output.tensor, output.dtype) : copy_strings(output.tensor);
    PyTuple_SET_ITEM(arrays.ptr(), place++, array.release().ptr());
  }
  return arrays;
}

void Session::lend_inputs(const nb::tuple& values) {
  if (values.size() != inputs_.size()) throw nb::type_error("each input needs one value");
  for (size_t index = 0; index < inputs_.size(); ++index) {
    Input& input = inputs_[index];
    input.array = values[index];
    if (!is_lendable(input.array, input.dtype)) input.array = converted(index, input.array);
    const thimble_tensor tensor = view_array(input.array, input.type, input.parts);
    check(thimble_session_set_input(handle_, index, &tensor));
  }
}

nb::object Session::converted(size_t index, nb::handle value) const {
  PyObject* const array = or_sleep_at_exit(
      [&] { return PyObject_CallFunction(convert_.ptr(), "nO", static_cast<Py_ssize_t>(index), value.ptr()); });
  if (array == nullptr) nb::raise_python_error();
  return nb::steal(array);
}

// Has the kernels write straight to the arrays-to-be. Whether sizes are known before a run depends on the model alone.
void Session::bind_outputs() {
  check(thimble_session_plan(handle_));
  for (size_t index = 0; index < outputs_.size(); ++index) {
    are_sizes_foreseeable_ = !Status(thimble_session_output(handle_, index, &outputs_[index].tensor));
    if (!are_sizes_foreseeable_) return;
  }
  for (size_t index = 0; index < outputs_.size(); ++index) {
    Output& output = outputs_[index];
    if (output.tensor.type == THIMBLE_STRING) continue;
    output.block = output.recycler.take(output.tensor.bytes);
    check(thimble_session_bind_output(handle_, index, output.block->data(), output.block->bytes()));
  }
}

void Session::collect_outputs() {
  for (size_t index = 0; index < outputs_.size(); ++index) {
    Output& output = outputs_[index];
    check(thimble_session_output(handle_, index, &output.tensor));
    if (output.block || output.tensor.type == THIMBLE_STRING) continue;
    output.block = output.recycler.take(output.tensor.bytes);
    if (output.tensor.bytes != 0) std::memcpy(output.block->data(), output.tensor.data, output.tensor.bytes);
  }
}

void Session::cancel() {
  // The runtime alone would miss one that comes between the plan and the run.
  is_cancelled_ = true;
  thimble_session_cancel(handle_);
}

void Session::reset() {
  const Turn turn(*this);
  check(thimble_session_reset(handle_));
}

}  // namespace thimble::python
