// An open model, with the Python objects that it borrows from. Text comes and goes as bytes.
#pragma once

#include <nanobind/nanobind.h>

#include "status.h"

namespace thimble::python {

namespace nb = nanobind;

// Null for None.
inline const char* optional_text(nb::handle text) {
  return text.is_none() ? nullptr : nb::cast<nb::bytes>(text).c_str();
}

class Model {
 public:
  // `source` is a path's bytes, or a memoryview of the model. `log` gets the messages of `log_level` and above.
  Model(nb::object source, nb::handle signature, const nb::list& inputs, const nb::list& outputs, nb::callable log,
        int log_level);

  const thimble_model* handle() const { return handle_.get(); }
  // (name, type, dims, scale, zero point) for each.
  nb::list inputs() const;
  nb::list outputs() const;
  size_t find_input(const nb::bytes& name) const;
  size_t find_output(const nb::bytes& name) const;

 private:
  static void forward_log(void* user, thimble_log_level level, const char* message);

  nb::object source_;
  nb::callable log_;
  int log_level_;
  std::unique_ptr<thimble_model, FreeWith<thimble_model_free>> handle_;
};

// `describe` is thimble_model_input_info or thimble_model_output_info.
inline thimble_tensor_info port_info(decltype(thimble_model_input_info) describe, const Model& model, size_t index) {
  thimble_tensor_info info = {};
  info.struct_size = sizeof(info);
  check(describe(model.handle(), index, &info));
  return info;
}

}  // namespace thimble::python
