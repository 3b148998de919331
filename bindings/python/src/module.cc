// thimble._core, which _core.pyi describes. The package's Python files are the public interface.
#include "session.h"

namespace thimble::python {
namespace {

void translate_failure(const std::exception_ptr& thrown, void* error_class) {
  try {
    std::rethrow_exception(thrown);
  } catch (const Failure& failure) {
    // A message may quote a name or path that is not UTF-8.
    const nb::object message = nb::bytes(failure.what()).attr("decode")("utf-8", "backslashreplace");
    auto* const type = static_cast<PyObject*>(error_class);
    PyErr_SetObject(type, nb::make_tuple(message, static_cast<int>(failure.code)).ptr());
  }
}

void create_session(Session* place, nb::object model, const nb::list& input_dtypes, const nb::list& output_dtypes,
                    nb::callable convert, nb::handle backends, int32_t threads, nb::handle max_isa,
                    nb::handle backend_path, nb::handle cache_dir, bool fp16, int32_t tuning, uint64_t memory_limit) {
  thimble_session_options options = {};
  options.struct_size = sizeof(options);
  options.backends = optional_text(backends);
  options.threads = threads;
  options.max_isa = optional_text(max_isa);
  options.backend_path = optional_text(backend_path);
  options.cache_dir = optional_text(cache_dir);
  options.fp16 = fp16 ? 1 : 0;
  options.tuning = tuning;
  options.memory_limit = memory_limit;
  new (place) Session(std::move(model), options, input_dtypes, output_dtypes, std::move(convert));
}

void define(nb::module_& module) {
  using namespace nb::literals;
  import_numpy();
  // A daemon thread may still hold a session at exit.
  nb::set_leak_warnings(false);
  nb::object error_class = nb::module_::import_("thimble._errors").attr("Error");
  nb::register_exception_translator(translate_failure, error_class.release().ptr());
  module.def("version", thimble_version);

  nb::class_<Model>(module, "Model")
      .def(nb::init<nb::object, nb::handle, const nb::list&, const nb::list&, nb::callable, int>(), "source"_a,
           "signature"_a.none(), "inputs"_a, "outputs"_a, "log"_a, "log_level"_a)
      .def("inputs", &Model::inputs)
      .def("outputs", &Model::outputs)
      .def("find_input", &Model::find_input)
      .def("find_output", &Model::find_output);

  nb::class_<Session>(module, "Session")
      .def("__init__", create_session, "model"_a, "input_dtypes"_a, "output_dtypes"_a, "convert"_a, "backends"_a.none(),
           "threads"_a, "max_isa"_a.none(), "backend_path"_a.none(), "cache_dir"_a.none(), "fp16"_a, "tuning"_a,
           "memory_limit"_a)
      .def("run", &Session::run)
      .def("cancel", &Session::cancel)
      .def("reset", &Session::reset);
}

}  // namespace
}  // namespace thimble::python

NB_MODULE(_core, module) { thimble::python::define(module); }
