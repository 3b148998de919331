#include "model.h"

#include <vector>

#include "gil.h"

namespace thimble::python {
namespace {

std::vector<const char*> texts_of(const nb::list& names) {
  std::vector<const char*> texts;
  for (const nb::handle name : names) texts.push_back(nb::cast<nb::bytes>(name).c_str());
  return texts;
}

nb::list list_ports(decltype(thimble_model_input_info) describe, const Model& model, size_t count) {
  nb::list ports;
  for (size_t index = 0; index < count; ++index) {
    const thimble_tensor_info info = port_info(describe, model, index);
    nb::list dims;
    for (int axis = 0; axis < info.rank; ++axis) dims.append(info.dims[axis]);
    ports.append(nb::make_tuple(nb::bytes(info.name), thimble_type_name(info.type),
                                info.rank < 0 ? nb::none() : nb::object(dims), info.scale, info.zero_point));
  }
  return ports;
}

}  // namespace

Model::Model(nb::object source, nb::handle signature, const nb::list& inputs, const nb::list& outputs, nb::callable log,
             int log_level)
    : source_(std::move(source)), log_(std::move(log)), log_level_(log_level) {
  const std::vector<const char*> input_names = texts_of(inputs);
  const std::vector<const char*> output_names = texts_of(outputs);
  thimble_model_options options = {};
  options.struct_size = sizeof(options);
  options.signature = optional_text(signature);
  options.inputs = input_names.data();
  options.input_count = input_names.size();
  options.outputs = output_names.data();
  options.output_count = output_names.size();
  options.log = forward_log;
  options.log_user = this;
  const Py_buffer* memory = PyMemoryView_Check(source_.ptr()) ? PyMemoryView_GET_BUFFER(source_.ptr()) : nullptr;
  const char* path = memory == nullptr ? nb::cast<nb::bytes>(source_).c_str() : nullptr;

  const WithoutGil unlocked;
  thimble_model* model = nullptr;
  check(path != nullptr ? thimble_model_open(path, &options, &model)
                        : thimble_model_open_memory(memory->buf, static_cast<size_t>(memory->len), &options, &model));
  handle_.reset(model);
}

void Model::forward_log(void* user, thimble_log_level level, const char* message) {
  const Model& model = *static_cast<const Model*>(user);
  if (static_cast<int>(level) < model.log_level_) return;
  or_sleep_at_exit([&] {
    const PyGILState_STATE state = PyGILState_Ensure();
    PyObject* const result = PyObject_CallFunction(model.log_.ptr(), "iy", static_cast<int>(level), message);
    // No exception can pass through the runtime.
    if (result == nullptr) PyErr_WriteUnraisable(model.log_.ptr());
    Py_XDECREF(result);
    PyGILState_Release(state);
  });
}

nb::list Model::inputs() const {
  return list_ports(thimble_model_input_info, *this, thimble_model_input_count(handle()));
}

nb::list Model::outputs() const {
  return list_ports(thimble_model_output_info, *this, thimble_model_output_count(handle()));
}

size_t Model::find_input(const nb::bytes& name) const {
  size_t index = 0;
  check(thimble_model_find_input(handle(), name.c_str(), &index));
  return index;
}

size_t Model::find_output(const nb::bytes& name) const {
  size_t index = 0;
  check(thimble_model_find_output(handle(), name.c_str(), &index));
  return index;
}

}  // namespace thimble::python
