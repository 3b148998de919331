#include "tailor/recording.h"

#include <random>

#include "cli/errors.h"
#include "cli/inputs.h"
#include "cli/loading.h"
#include "cli/print.h"
#include "graph/builder.h"
#include "graph/writer.h"

namespace thimble::tailor {
namespace {

// One way to make inputs up.
struct Guess {
  int64_t open_size;  // for dimensions that the model leaves open, after the first
  int64_t low;        // the range of plain integers, which may be indices, counts or divisors
  int64_t high;
};
constexpr Guess kGuesses[] = {{32, 0, 1}, {32, 0, 0}, {32, 1, 1}, {1, 0, 0}, {1, 1, 1}, {224, 1, 1}};

Shape guess_shape(const Port& port, const Guess& guess) {
  Shape shape = port.usual_dims;
  for (int axis = 1; axis < std::min(shape.rank(), port.dims.rank()); ++axis) {
    if (port.dims[axis] < 0 && shape[axis] == 1) shape[axis] = guess.open_size;
  }
  return shape;
}

void fill(const Tensor& input, const Guess& guess, std::minstd_rand& random) {
  const auto fraction = [&] { return static_cast<float>(random() % 1024 + 1) / 1024; };
  const bool spans_type = is_8bit(input.type) || (input.is_quantized() && input.type == DType::kInt16);
  const int64_t low = spans_type ? min_value(input.type) : guess.low;
  const int64_t high = spans_type ? max_value(input.type) : guess.high;
  for (int64_t index = 0; index < input.elements(); ++index) {
    if (input.type == DType::kString) {
      input.as<String>()[index] = {"1", 1};
    } else if (input.type == DType::kComplex64) {
      std::generate_n(input.as<float>() + 2 * index, 2, fraction);
    } else if (is_float(input.type)) {
      store_real(input, index, fraction());
    } else {
      store_int(input, index, low + static_cast<int64_t>(random()) % (high - low + 1));
    }
  }
}

Value keep(Builder& builder, DType type, std::span<const int64_t> dims, const void* data) {
  const auto count = static_cast<size_t>(Shape(dims).elements());
  if (type != DType::kString) {
    const auto* bytes = static_cast<const std::byte*>(data);
    return builder.constant(type, {dims.begin(), dims.end()},
                            Constant::own(std::vector(bytes, bytes + count * element_size(type))));
  }
  std::vector<std::string> strings;
  for (const String& string : std::span(static_cast<const String*>(data), count)) {
    strings.emplace_back(std::string_view(string.data, string.size));
  }
  return builder.constant(type, {dims.begin(), dims.end()}, Constant::own(std::move(strings)));
}

// For each of a model's inputs, its file, if it has one.
using Samples = std::vector<std::optional<std::string>>;

bool takes(const CompiledModel& compiled, const cli::Assignment& sample) {
  size_t index = 0;
  return !sample.name || compiled.model->find_input(sample.name->c_str(), index).ok();
}

std::vector<Tensor> make_inputs(const Model& model, const Samples& samples, const Guess& guess) {
  std::minstd_rand random;
  std::vector<Tensor> inputs(model.inputs().size());
  for (size_t index = 0; index < inputs.size(); ++index) {
    const Port& port = model.inputs()[index];
    if (const std::optional<std::string>& path = samples[index]) {
      inputs[index] = cli::read_input(*path, {port, model.tensor(port)}, std::nullopt, {});
      continue;
    }
    model.tensor(port).describe(inputs[index]);
    check(inputs[index].allocate(guess_shape(port, guess)));
    fill(inputs[index], guess, random);
  }
  return inputs;
}

Values record_run(Builder& builder, const Model& model, const std::vector<Tensor>& inputs) {
  Owned<Session> session;
  check(Session::create(model, {sizeof(thimble_session_options), "reference", 1, nullptr, nullptr, nullptr, 0, 0, 0},
                        session));
  cli::set_inputs(*session, inputs);
  check(session->run());

  Values tensors;
  for (const Tensor& input : inputs) tensors.push_back(keep(builder, input.type, input.shape, input.data));
  for (size_t index = 0; index < model.outputs().size(); ++index) {
    thimble_tensor output = {};
    check(session->output(index, output));
    tensors.push_back(
        keep(builder, static_cast<DType>(output.type), {output.dims, static_cast<size_t>(output.rank)}, output.data));
  }
  return tensors;
}

Values record_model(Builder& builder, const CompiledModel& compiled, std::vector<cli::Assignment> files) {
  const Model& model = *compiled.model;
  std::erase_if(files, [&](const cli::Assignment& file) { return !takes(compiled, file); });
  const Samples samples = cli::by_input(model, files);
  std::string first_failure;
  for (const Guess& guess : kGuesses) {
    try {
      return record_run(builder, model, make_inputs(model, samples, guess));
    } catch (const Error& error) {
      if (first_failure.empty()) first_failure = error.what();
    }
  }
  cli::require(files.empty(), "{} does not run on its samples: {}", compiled.name, first_failure);
  cli::note(
      cli::text("thimble: the self-test will open {} but not run it, as it refuses made-up inputs: {}. Give it real "
                "ones with --sample [NAME=]FILE",
                compiled.name, first_failure));
  return {};
}

}  // namespace

Buffer record(std::span<const CompiledModel> models, const std::vector<std::string>& samples) {
  const std::vector<cli::Assignment> files = cli::parse_input_files(samples);
  for (const cli::Assignment& file : files) {
    cli::require(file.name || models.size() == 1, "say which input {} is for: --sample NAME=FILE", file.value);
    cli::require(std::ranges::any_of(models, [&](const CompiledModel& compiled) { return takes(compiled, file); }),
                 "--sample: no model has an input named \"{}\"", file.name.value_or(""));
  }
  Module module;
  Builder builder(module);
  std::vector<std::string> names;
  Dims counts;
  Values& outputs = builder.graph().outputs;
  for (const CompiledModel& compiled : models) {
    const bool is_recorded = !compiled.has_custom_operators();
    const Values tensors = is_recorded ? record_model(builder, compiled, files) : Values();
    names.push_back(compiled.name);
    counts.push_back(is_recorded ? std::ssize(tensors) : -1);
    outputs.insert(outputs.end(), tensors.begin(), tensors.end());
  }
  outputs.insert(outputs.begin(),
                 {builder.constant(DType::kString, {std::ssize(names)}, Constant::own(names)), builder.ints(counts)});
  for (size_t index = 0; index < outputs.size(); ++index) module.outputs.push_back({{std::to_string(index)}});
  return write_program(module);
}

}  // namespace thimble::tailor
