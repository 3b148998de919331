#include "fuzz/targets.h"

#include <filesystem>
#include <fstream>
#include <future>

#include "cli/formats/npy.h"
#include "graph/quota.h"
#include "ops/elements.h"
#include "runtime/session.h"

namespace thimble::test {
namespace {

namespace fs = std::filesystem;

// Far below the real limits, so that reaching one takes moments.
constexpr uint64_t kQuotaDivisor = 64;
constexpr uint64_t kMemoryLimit = 2 << 20;
constexpr uint64_t kWorkLimit = 1 << 20;
constexpr int64_t kMostInputElements = 1 << 13;
constexpr std::chrono::milliseconds kPatience(100);

// Tame values pass as indices, sizes and flags; wild ones are out of range for all of those.
bool fill_input(const Port& port, bool is_wild, std::minstd_rand& random, Tensor& input) {
  Shape shape = port.usual_dims;
  for (int axis = 0; axis < std::min(shape.rank(), port.dims.rank()); ++axis) {
    if (port.dims[axis] < 0)
      shape[axis] = is_wild ? static_cast<int64_t>(random() % 5) : std::max<int64_t>(shape[axis], 3);
  }
  if (!shape.is_valid() || shape.elements() > kMostInputElements || !input.allocate(shape).ok()) return false;
  constexpr double kNumbers[] = {0, 1, -1, 2, 0.5, 7, -9, 300, 0x1p31, -0x1p31, 0x1p63, -0x1p63, INFINITY, NAN};
  constexpr std::string_view kTexts[] = {"1", "a b", "", "-2.5,x", "\xFF\n\x02\x0A\xC3", "RIFF\x24   WAVEfmt "};
  for (int64_t index = 0; index < shape.elements(); ++index) {
    const size_t choice = random() % (is_wild ? std::size(kNumbers) : 2);
    if (input.type == DType::kString) {
      const std::string_view text = kTexts[choice % std::size(kTexts)];
      input.as<String>()[index] = {text.data(), text.size()};
    } else if (input.type == DType::kComplex64) {
      std::fill_n(input.as<float>() + 2 * index, 2, static_cast<float>(kNumbers[choice]));
    } else {
      store_real(input, index, kNumbers[choice]);
    }
  }
  return true;
}

// The sanitizer then checks that each is all there.
void copy_outputs(const Session& session) {
  for (size_t index = 0; index < session.model().outputs().size(); ++index) {
    thimble_tensor output = {};
    check(session.output(index, output));
    std::string copy(output.bytes, '\0');
    copy_bytes(copy.data(), output.data, output.bytes);
    const size_t strings = output.type == THIMBLE_STRING ? output.bytes / sizeof(String) : 0;
    for (const String& text : std::span(static_cast<const String*>(output.data), strings))
      copy.assign(text.data, text.size);
  }
}

bool run_once(Session& session, bool is_wild, std::minstd_rand& random) {
  const Model& model = session.model();
  std::vector<Tensor> inputs(model.inputs().size());
  for (size_t index = 0; index < inputs.size(); ++index) {
    Tensor& input = inputs[index];
    input.type = model.tensor(model.inputs()[index]).type;
    if (!fill_input(model.inputs()[index], is_wild, random, input)) return false;
    const thimble_tensor view = {static_cast<thimble_type>(input.type), input.rank(), input.shape.begin(), input.data,
                                 static_cast<size_t>(input.bytes())};
    if (!session.set_input(index, view).ok()) return false;
  }
  session.context().allowance.limit_work(kWorkLimit);
  if (!session.run().ok()) return false;
  copy_outputs(session);
  return true;
}

Reached run_model(const Model& model, size_t seed) {
  std::minstd_rand random(static_cast<uint32_t>(seed));
  thimble_session_options options = {};
  options.backends = random() % 3 == 0 ? "reference" : "cpu";
  options.memory_limit = kMemoryLimit;
  Owned<Session> session;
  if (!Session::create(model, options, session).ok()) return Reached::kOpen;
  std::promise<void> done;
  const std::future<void> watch = std::async(std::launch::async, [&, ended = done.get_future()] {
    while (ended.wait_for(kPatience) == std::future_status::timeout) session->cancel();
  });
  const bool has_run = run_once(*session, false, random);
  run_once(*session, true, random);
  done.set_value();
  return has_run ? Reached::kRun : Reached::kOpen;
}

template <class Source>
Reached exercise_source(Source source, std::string_view file) {
  const Quota quota(0, kQuotaDivisor);
  Model::Handle model;
  const Status status = Model::open(source, {}, model);
  if (status.code() == THIMBLE_INTERNAL) throw Error(status);
  if (!status.ok()) return Reached::kRefusal;
  return run_model(*model, std::hash<std::string_view>()(file));
}

Reached exercise_model(std::string_view file) { return exercise_source(std::as_bytes(std::span(file)), file); }

// The folder comes as a zip file, from which only these names are taken.
Reached exercise_saved_model(std::string_view file) {
  const fs::path folder = fs::temp_directory_path() / ("thimble-fuzz-" + std::to_string(std::random_device()()));
  for (const char* part : {"variables", "assets"}) fs::create_directories(folder / part);
  for (const auto& [name, content] : unzipped(file)) {
    const size_t slash = name.find('/');
    const bool is_inner = name.starts_with("variables/") || name.starts_with("assets/");
    const bool is_plain = name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789._-", slash + 1) == name.npos;
    if (name == "saved_model.pb" || (is_inner && is_plain)) std::ofstream(folder / name, std::ios::binary) << content;
  }
  const Reached reached = exercise_source(folder.string().c_str(), file);
  fs::remove_all(folder);
  return reached;
}

Reached exercise_npy(std::string_view file) try {
  cli::read_npy(cli::write_npy(cli::read_npy(file)));
  return Reached::kRun;
} catch (const Error&) {
  return Reached::kRefusal;
}

constexpr FuzzTarget kTargets[] = {
    {"tflite", exercise_model, &Mutator::words},         {"tensorflow", exercise_model, &Mutator::message},
    {"savedmodel", exercise_saved_model, &Mutator::zip}, {"onnx", exercise_model, &Mutator::message},
    {"torchscript", exercise_model, &Mutator::zip},      {"pt2", exercise_model, &Mutator::zip},
    {"thimble", exercise_model, &Mutator::words},        {"npy", exercise_npy, &Mutator::text},
};

}  // namespace

std::span<const FuzzTarget> fuzz_targets() { return kTargets; }

}  // namespace thimble::test
