// Opening models through the C ABI, and what they say of themselves.
#include <algorithm>
#include <cstring>

#include "api/checks.h"

namespace api_test {
namespace {

using thimble::check;
using thimble::Model;
using Shape = std::vector<int64_t>;

Floats twice(const Model& model) {
  const Floats x = {1, 2};
  thimble::Session session(model);
  session.set_input("x", x);
  session.run();
  return floats(session, "twice");
}

TEST_CASE("a model opens from a path, from memory, and from memory that is not aligned") {
  const File file = arithmetic_model();
  CHECK(twice(Model(TemporaryFile(file).path())) == Floats{2, 4});
  CHECK(twice(Model::from_memory(file)) == Floats{2, 4});

  File shifted(file.size() + 1);
  std::ranges::copy(file, shifted.begin() + 1);
  CHECK(twice(Model::from_memory(std::span(shifted).subspan(1))) == Floats{2, 4});
}

TEST_CASE("a source model opens from a path and from memory") {
  const File file = read_file(kDigits);
  for (const Model& model : {Model(kDigits), Model::from_memory(file)}) {
    CHECK(copy_of(model.input("picture").shape()) == Shape{1, 32, 32, 1});
    CHECK(copy_of(model.output(0).shape()) == Shape{1, 10});
  }
}

TEST_CASE("a file that is no model gets an error, and the out-parameter is left alone") {
  const File file = arithmetic_model();
  int marker = 0;
  auto* const untouched = reinterpret_cast<thimble_model*>(&marker);
  thimble_model* model = untouched;
  check_fails(thimble_model_open("no/such/model", nullptr, &model), "no/such/model", THIMBLE_IO_ERROR);
  check_fails(thimble_model_open(TemporaryFile({}).path(), nullptr, &model), "empty", THIMBLE_INVALID_MODEL);
  check_fails(thimble_model_open("LICENSE", nullptr, &model), "LICENSE: this is not", THIMBLE_INVALID_MODEL);
  check_fails(thimble_model_open_memory(nullptr, 0, nullptr, &model), "empty", THIMBLE_INVALID_MODEL);
  check_fails(thimble_model_open_memory(file.data(), file.size() / 2, nullptr, &model), "", THIMBLE_INVALID_MODEL);
  CHECK(model == untouched);
}

TEST_CASE("a file that is often given for a model is named for what it is") {
  using namespace std::string_view_literals;
  const auto open = [](std::string_view start) {
    thimble_model* model = nullptr;
    return thimble_model_open_memory(start.data(), start.size(), nullptr, &model);
  };
  check_fails(open("version https://git-lfs.github.com/spec/v1\n"), "Git LFS pointer", THIMBLE_INVALID_MODEL);
  check_fails(open("\x89HDF\r\n\x1A\n"), "Keras file", THIMBLE_UNSUPPORTED);
  check_fails(open("PK\3\4\x14\0 metadata.json{\"keras_version\""sv), "Keras file", THIMBLE_UNSUPPORTED);
}

TEST_CASE("ports are listed, and found by name or alias") {
  const File file = arithmetic_model();
  const Model model = Model::from_memory(file);
  CHECK(model.input_count() == 1);
  CHECK(model.output_count() == 2);
  CHECK(model.input_index("features") == 0);
  CHECK(model.output_index(std::string("next")) == 1);

  const thimble::TensorInfo input = model.input(0);
  CHECK(std::string(input.name) == "x");
  CHECK(input.type == THIMBLE_FLOAT32);
  CHECK(copy_of(input.shape()) == Shape{-1, 2});
  CHECK(input.scale == 0);

  size_t index = 7;
  check_fails(thimble_model_find_output(model.handle(), "x", &index), R"(no output "x"; it has "twice", "next")");
  CHECK(index == 7);
  check_throws([&] { model.input(1); }, THIMBLE_INVALID_ARGUMENT, "index 1");
  check_throws([&] { model.output(-1); }, THIMBLE_INVALID_ARGUMENT, "index");
}

TEST_CASE("port info gives quantization, and an unknown rank") {
  const Opened quantized(dequantize_model());
  const thimble::TensorInfo input = quantized.session.model().input("q");
  CHECK(input.type == THIMBLE_INT8);
  CHECK(input.scale == 0.5F);
  CHECK(input.zero_point == 3);
  CHECK(Opened(echo_model()).session.model().input(0).rank == -1);
}

TEST_CASE("nothing past a struct's size is read or written") {
  const Opened opened(dequantize_model());
  const thimble_model* model = opened.session.model().handle();
  thimble_tensor_info info = {};
  check_fails(thimble_model_input_info(model, 0, &info), "struct_size");
  info.struct_size = offsetof(thimble_tensor_info, scale);
  check(thimble_model_input_info(model, 0, &info));
  CHECK(info.rank == 1);
  CHECK(info.scale == 0);

  thimble_session_options options = {};
  options.threads = 1;
  options.max_isa = "no such set";
  thimble_session* session = nullptr;
  check_fails(thimble_session_create(model, &options, &session), "struct_size");
  options.struct_size = offsetof(thimble_session_options, max_isa);
  check(thimble_session_create(model, &options, &session));
  thimble_session_free(session);
}

TEST_CASE("options choose and order the outputs") {
  const File file = arithmetic_model();
  const Model model = Model::from_memory(file, {.outputs = {"next", "twice"}});
  CHECK(std::string(model.output(0).name) == "next");
  CHECK(twice(model) == Floats{2, 4});
  check_throws([&] { Model::from_memory(file, {.outputs = {"other"}}); }, THIMBLE_INVALID_ARGUMENT, "\"other\"");
}

TEST_CASE("a model's sessions log through its callback") {
  const File file = arithmetic_model();
  std::string info;
  const auto log = [&](thimble_log_level level, std::string_view message) {
    if (level == THIMBLE_LOG_INFO) info += message;
  };
  const thimble::Session session(Model::from_memory(file, {.log = log}), {.backends = "reference"});
  CHECK(info.find("backend reference") != std::string::npos);
}

TEST_CASE("a session outlives the caller's handle to its model") {
  thimble_model* model = nullptr;
  thimble_session* session = nullptr;
  check(thimble_model_open(TemporaryFile(counter_model()).path(), nullptr, &model));
  check(thimble_session_create(model, nullptr, &session));
  thimble_model_free(model);

  float value = 5;
  const int64_t one = 1;
  const thimble_tensor input = {THIMBLE_FLOAT32, 1, &one, &value, sizeof(value)};
  check(thimble_session_set_input(session, 0, &input));
  check(thimble_session_bind_output(session, 0, &value, sizeof(value)));
  check(thimble_session_run(session));
  CHECK(value == 15);
  thimble_session_free(session);
}

TEST_CASE("NULL is an error, or does nothing") {
  const Opened opened(arithmetic_model());
  const thimble_model* model = opened.session.model().handle();
  thimble_session* session = opened.session.handle();
  thimble_model* new_model = nullptr;
  thimble_session* new_session = nullptr;
  thimble_tensor tensor = {};
  thimble_tensor_info info = {};
  size_t index = 0;
  thimble_model_options unnamed = {};
  unnamed.struct_size = sizeof(unnamed);
  unnamed.output_count = 1;

  for (thimble_status* status : {
           thimble_model_open(nullptr, nullptr, &new_model),
           thimble_model_open(kDigits, nullptr, nullptr),
           thimble_model_open(kDigits, &unnamed, &new_model),
           thimble_model_open_memory(nullptr, 1, nullptr, &new_model),
           thimble_model_input_info(nullptr, 0, &info),
           thimble_model_output_info(model, 0, nullptr),
           thimble_model_find_input(model, nullptr, &index),
           thimble_model_find_output(model, "next", nullptr),
           thimble_session_create(nullptr, nullptr, &new_session),
           thimble_session_create(model, nullptr, nullptr),
           thimble_session_set_input(nullptr, 0, &tensor),
           thimble_session_set_input(session, 0, nullptr),
           thimble_session_bind_output(nullptr, 0, nullptr, 0),
           thimble_session_plan(nullptr),
           thimble_session_run(nullptr),
           thimble_session_output(nullptr, 0, &tensor),
           thimble_session_output(session, 0, nullptr),
           thimble_session_reset(nullptr),
       }) {
    check_fails(status, "NULL");
  }
  CHECK(thimble_model_input_count(nullptr) == 0);
  CHECK(thimble_model_output_count(nullptr) == 0);
  CHECK(thimble_status_code(nullptr) == THIMBLE_OK);
  CHECK(std::strlen(thimble_status_message(nullptr)) == 0);
  thimble_status_free(nullptr);
  thimble_model_free(nullptr);
  thimble_session_free(nullptr);
}

TEST_CASE("types have names and sizes") {
  CHECK(std::string(thimble_type_name(THIMBLE_BFLOAT16)) == "bfloat16");
  CHECK(thimble_type_size(THIMBLE_COMPLEX64) == 8);
  CHECK(thimble_type_size(THIMBLE_STRING) == sizeof(thimble_string));
  const auto unknown = static_cast<thimble_type>(THIMBLE_STRING + 1);
  CHECK(thimble_type_name(unknown) == nullptr);
  CHECK(thimble_type_size(unknown) == 0);
}

}  // namespace
}  // namespace api_test
