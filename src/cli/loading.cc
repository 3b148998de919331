#include "cli/loading.h"

#include <charconv>

#include "cli/custom_ops.h"
#include "cli/errors.h"
#include "cli/formats/npy.h"
#include "cli/platform.h"
#include "cli/print.h"

namespace thimble::cli {
namespace {

void log_warning(void* /*user*/, thimble_log_level level, const char* message) {
  const char* asked = os::environment("THIMBLE_LOG");
  const bool wants_info = asked != nullptr && std::string_view(asked) == "info";
  if (level >= (wants_info ? THIMBLE_LOG_INFO : THIMBLE_LOG_WARNING)) note(text("thimble: {}", message));
}

const char* or_null(const std::string& word) { return word.empty() ? nullptr : word.c_str(); }

std::vector<const char*> pointers_to(const std::vector<std::string>& words) {
  std::vector<const char*> pointers(words.size());
  std::ranges::transform(words, pointers.begin(), [](const std::string& word) { return word.c_str(); });
  return pointers;
}

Status open_with(const ModelChoice& choice, const std::vector<std::string>& input_names, Model::Handle& model) {
  const std::vector<const char*> inputs = pointers_to(input_names);
  const std::vector<const char*> outputs = pointers_to(choice.outputs);
  const CustomOperators custom = load_custom_operators(choice.custom_ops);
  const thimble_model_options options = {sizeof(options), or_null(choice.signature),
                                         inputs.data(),   inputs.size(),
                                         outputs.data(),  outputs.size(),
                                         log_warning,     nullptr,
                                         custom.first,    custom.count};
  return Model::open(choice.path.c_str(), options, model);
}

Assignment parse_input_file(const std::string& word) {
  if (word.find('=') == std::string::npos || path_exists(word)) return {std::nullopt, word};
  size_t cut = word.find('=');
  while (cut != word.rfind('=') && !path_exists(word.substr(cut + 1))) cut = word.find('=', cut + 1);
  return {word.substr(0, cut), word.substr(cut + 1)};
}

// As in "float32[1,3]" for a .npy file. Empty for any other, and for a pipe, which can be read only once.
std::string type_and_dims(const std::string& path) {
  const std::string bytes = is_plain_file(path) ? read_file(path) : "";
  if (!is_npy(bytes)) return "";
  const Tensor tensor = within(path, [&] { return read_npy(bytes); });
  std::vector<std::string> dims;
  for (const int64_t dim : tensor.shape) dims.push_back(std::to_string(dim));
  return text("{}[{}]", tensor.type, joined(dims, ","));
}

}  // namespace

std::vector<Assignment> parse_input_files(const std::vector<std::string>& words) {
  std::vector<Assignment> files(words.size());
  std::ranges::transform(words, files.begin(), parse_input_file);
  return files;
}

Shape parse_shape(std::string_view dims) {
  Shape shape;
  const char* end = dims.data() + dims.size();
  for (const char* next = dims.data(); next != end;) {
    int64_t dim = -1;
    next = std::from_chars(next, end, dim).ptr;
    shape.push_back(dim);
    if (!shape.is_valid() || (next != end && *next++ != ',')) {
      throw WrongCall(text("--shape takes dimensions such as 1,128, at most {} with at most {} elements, not \"{}\"",
                           kMaxRank, kMaxElements, std::string(dims)));
    }
  }
  return shape;
}

std::vector<Assignment> parse_shapes(const std::vector<std::string>& words) {
  std::vector<Assignment> shapes;
  for (const std::string& word : words) {
    const size_t cut = word.rfind('=');
    shapes.push_back(
        {cut != std::string::npos ? std::optional(word.substr(0, cut)) : std::nullopt, word.substr(cut + 1)});
    parse_shape(shapes.back().value);
  }
  return shapes;
}

Model::Handle open_model(const ModelChoice& choice) {
  Model::Handle model;
  check(open_with(choice, choice.inputs, model));
  return model;
}

Model::Handle open_program(const Buffer& program, CustomOperators custom) {
  thimble_model_options options = {};
  options.log = log_warning;
  options.operators = custom.first;
  options.operator_count = custom.count;
  Model::Handle model;
  check(Model::open({program.data(), program.capacity()}, options, model));
  return model;
}

Model::Handle open_model(const ModelChoice& choice, const std::vector<Assignment>& files,
                         const std::vector<Assignment>& shapes) {
  std::vector<Assignment> inputs = files;
  std::ranges::copy_if(shapes, std::back_inserter(inputs), [&](const Assignment& shape) {
    return std::ranges::count(files, shape.name, &Assignment::name) == 0;
  });
  Model::Handle model;
  if (Source(choice).is_torchscript()) {
    std::vector<std::string> described;
    for (const Assignment& input : inputs) {
      const bool is_file = described.size() < files.size();
      described.push_back(input.name.value_or("") + ':' +
                          (is_file ? type_and_dims(input.value) : '[' + input.value + ']'));
    }
    check(open_with(choice, described, model));
    return model;
  }

  std::vector<std::string> names;
  for (const Assignment& input : inputs) {
    if (input.name) names.push_back(*input.name);
  }
  if (names.size() != inputs.size()) names.clear();
  const Status status = open_with(choice, names, model);
  if (status.ok()) return model;

  // The names may be just some of the model's own inputs.
  size_t index = 0;
  const auto is_own = [&](const std::string& name) { return model->find_input(name.c_str(), index).ok(); };
  if (!names.empty() && open_with(choice, {}, model).ok() && std::ranges::all_of(names, is_own)) return model;
  throw Error(status);
}

std::vector<std::optional<std::string>> by_input(const Model& model, const std::vector<Assignment>& assignments) {
  std::vector<std::optional<std::string>> values(model.inputs().size());
  for (const auto& [name, value] : assignments) {
    if (!name) continue;
    size_t index = 0;
    check(model.find_input(name->c_str(), index));
    require(!values[index], "input \"{}\" is given twice", *name);
    values[index] = value;
  }
  for (const auto& [name, value] : assignments) {
    if (name) continue;
    const auto free = std::ranges::find_if(values, [](const auto& taken) { return !taken; });
    require(free != values.end(), "{} inputs are given, but the model takes {}", assignments.size(), values.size());
    *free = value;
  }
  return values;
}

Owned<Session> create_session(const Model& model, const SessionChoice& choice) {
  Owned<Session> session;
  const thimble_session_options options = {.struct_size = sizeof(options),
                                           .backends = or_null(choice.backends),
                                           .threads = choice.threads,
                                           .max_isa = or_null(choice.max_isa),
                                           .backend_path = or_null(choice.backend_path),
                                           .cache_dir = or_null(choice.cache_folder),
                                           .fp16 = choice.fp16 ? 1 : 0,
                                           .tuning = choice.tuning,
                                           .memory_limit = choice.memory_limit};
  check(Session::create(model, options, session));
  return session;
}

void set_inputs(Session& session, std::span<const Tensor> inputs) {
  for (size_t index = 0; index < inputs.size(); ++index) {
    const Tensor& input = inputs[index];
    check(session.set_input(index, {static_cast<thimble_type>(input.type), input.rank(), input.shape.begin(),
                                    input.data, static_cast<size_t>(input.bytes())}));
  }
}

Tensor output_of(const Session& session, size_t index) {
  thimble_tensor view = {};
  check(session.output(index, view));
  Tensor output;
  session.model().tensor(session.model().outputs()[index]).describe(output);
  output.shape = Shape(std::span(view.dims, static_cast<size_t>(view.rank)));
  output.data = const_cast<void*>(view.data);
  return output;
}

Source::Source(const ModelChoice& choice)
    : request_{choice.path,
               {},
               choice.signature,
               choice.inputs,
               choice.outputs,
               {log_warning, nullptr},
               load_custom_operators(choice.custom_ops)},
      mapped_(os::map_file(choice.path.c_str(), request_.bytes)) {}

Imported Source::import() const {
  // A folder cannot be mapped, and may still be a SavedModel.
  if (!mapped_.ok() && !is_tensorflow(request_)) throw Error(mapped_);
  return import_model(request_);
}

}  // namespace thimble::cli
