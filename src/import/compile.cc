// From a model's source to its Program.
#include "graph/quota.h"
#include "graph/writer.h"
#include "import/common/refusal.h"
#include "import/importer.h"
#include "optimize/optimize.h"
#include "runtime/custom_call.h"
#include "runtime/model.h"

namespace thimble {
namespace {

bool is_known_format(const ImportRequest& request) {
  return is_tflite(request) || is_tensorflow(request) || is_onnx(request);
}

// Says what a file that is no model seems to be.
Status foreign_file(std::span<const std::byte> bytes) {
  const std::string_view start(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  if (start.empty()) return invalid_model("the file is empty");
  if (start.starts_with("version https://git-lfs")) {
    return invalid_model("this is a Git LFS pointer, not the model. Fetch it with `git lfs pull`");
  }
  if (start.starts_with("\x89HDF") ||
      (start.starts_with("PK") && start.substr(0, 256).find("metadata.json") != std::string_view::npos)) {
    return unsupported("this is a Keras file. Save it with model.export() or convert it to .tflite");
  }
  if (start.size() >= 8 && start.substr(4, 4) == "ORTM") {
    return unsupported("this is in ONNX Runtime's own format. Use the .onnx file that it was made from");
  }
  return invalid_model("this is not a TFLite, TensorFlow, PyTorch, ONNX or .thimble model");
}

Imported import_any_format(const ImportRequest& request) try {
  if (is_tflite(request)) return import_tflite(request);
  if (is_exported(request)) return import_exported(request);
  if (is_torchscript(request)) return import_torchscript(request);
  if (is_tensorflow(request)) return import_tensorflow(request);
  if (is_onnx(request)) return import_onnx(request);
  throw Error(foreign_file(request.bytes));
} catch (const Refusal& refusal) {
  throw Error(unsupported("{} is not supported", refusal.use));
}

}  // namespace

Imported import_model(const ImportRequest& request) {
  check(check_operators(request.custom_operators));
  Quota quota(request.bytes.size());
  Imported imported = quota.run([&] { return import_any_format(request); });
  imported.source_bytes = quota.source_bytes();
  return imported;
}

Status unsupported_operators(const Imported& imported) {
  if (imported.unsupported.empty()) return {};
  Text list;
  for (const auto& [name, nodes] : imported.unsupported) {
    if (list.size() != 0) list.append(", ");
    nodes.size() == 1 ? list.format("{} (node \"{}\")", {name, nodes[0]})
                      : list.format("{} ({} nodes)", {name, nodes.size()});
  }
  const bool is_one = imported.unsupported.size() == 1;
  return unsupported(
      "{} {} not supported: {}. Cut the graph before {} with --output, or after with --input, or register {} "
      "(--custom-ops)",
      imported.unsupported.size(), is_one ? "operator is" : "operators are", list, is_one ? "it" : "them",
      is_one ? "it as a custom operator" : "them as custom operators");
}

Buffer compile(Imported imported) {
  check(unsupported_operators(imported));
  const char* setting = os::environment("THIMBLE_OPTIMIZE");
  return Quota(imported.source_bytes).run([&] {
    if (setting == nullptr || std::string_view(setting) != "0") optimize(imported.module);
    return write_program(imported.module);
  });
}

Status compile_source(const char* path, std::span<const std::byte> bytes, Status mapped,
                      const thimble_model_options& options, Buffer& program) try {
  const ImportRequest request = {path != nullptr ? path : "",
                                 bytes,
                                 options.signature != nullptr ? options.signature : "",
                                 {options.inputs, options.inputs + options.input_count},
                                 {options.outputs, options.outputs + options.output_count},
                                 {options.log, options.log_user},
                                 {options.operators, options.operator_count}};
  if (!mapped.ok() && !is_known_format(request)) return mapped;
  program = compile(import_model(request));
  return {};
} catch (const Error& error) {
  return error.status();
} catch (const std::bad_alloc&) {
  return Status::out_of_memory();
} catch (const std::exception& error) {
  return invalid_model("the model is damaged ({})", error.what());
} catch (...) {
  return Status::make(THIMBLE_INTERNAL, "the importer failed in a way that it should not", {});
}

}  // namespace thimble
