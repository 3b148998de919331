// The C ABI over Model and Session.
#include "runtime/session.h"
#include "thimble/thimble.h"

using thimble::Model;
using thimble::Session;
using thimble::Status;

struct thimble_session {
  thimble::Owned<Session> session;
  mutable std::atomic<bool> is_busy = false;
};

namespace {

const Model& unwrap(const thimble_model* model) { return *reinterpret_cast<const Model*>(model); }

thimble_status* null_argument() { return thimble::invalid_argument("a required argument is NULL").release(); }

// Fields that the caller's older struct lacks are zero.
template <class Options>
Status read_options(const Options* given, Options& options) {
  if (given == nullptr) return {};
  THIMBLE_REQUIRE(given->struct_size >= sizeof(size_t), "struct_size is not set");
  thimble::copy_bytes(&options, given, std::min(given->struct_size, sizeof(Options)));
  return {};
}

bool has_null(const char* const* names, size_t count) {
  return count != 0 && (names == nullptr || std::find(names, names + count, nullptr) != names + count);
}

template <class Source>
Status open_model(Source source, const thimble_model_options* given, thimble_model** model) {
  thimble_model_options options = {};
  THIMBLE_TRY(read_options(given, options));
  if (has_null(options.inputs, options.input_count) || has_null(options.outputs, options.output_count)) {
    return Status(null_argument());
  }
  Model::Handle opened;
  THIMBLE_TRY(Model::open(source, options, opened));
  *model = reinterpret_cast<thimble_model*>(const_cast<Model*>(opened.release()));
  return {};
}

Status describe(const Model& model, std::span<const thimble::Port> ports, size_t index, thimble_tensor_info& info) {
  THIMBLE_REQUIRE(index < ports.size(), "index {} is not below the count, {}", index, ports.size());
  THIMBLE_REQUIRE(info.struct_size >= sizeof(size_t), "struct_size is not set");
  const thimble::Port& port = ports[index];
  const thimble::TensorDecl& tensor = model.tensor(port);
  const bool has_scale = tensor.quantization.count == 1;
  const thimble_tensor_info whole = {info.struct_size,
                                     port.name(),
                                     static_cast<thimble_type>(tensor.type),
                                     port.has_rank ? port.dims.rank() : -1,
                                     port.dims.begin(),
                                     has_scale ? tensor.quantization.scale() : 0,
                                     has_scale ? tensor.quantization.zero_point() : 0,
                                     port.names.data() + 1,
                                     port.names.size() - 1};
  thimble::copy_bytes(&info, &whole, std::min(info.struct_size, sizeof(whole)));
  return {};
}

Status create_session(const Model& model, const thimble_session_options* given, thimble_session** session) {
  thimble_session_options options = {};
  THIMBLE_TRY(read_options(given, options));
  thimble::Owned<thimble_session> made;
  THIMBLE_TRY(make_owned(made));
  THIMBLE_TRY(Session::create(model, options, made->session));
  *session = made.release();
  return {};
}

// A second thread gets an error rather than a race.
thimble_status* exclusively(const thimble_session* session, thimble::FunctionRef<Status(Session&)> call) {
  if (session == nullptr) return null_argument();
  if (session->is_busy.exchange(true, std::memory_order_acquire)) {
    return thimble::invalid_argument("the session is in use by another call. Give each thread its own").release();
  }
  thimble_status* status = call(*session->session).release();
  session->is_busy.store(false, std::memory_order_release);
  return status;
}

}  // namespace

thimble_code thimble_status_code(const thimble_status* status) { return status != nullptr ? status->code : THIMBLE_OK; }

const char* thimble_status_message(const thimble_status* status) { return status != nullptr ? status->message : ""; }

void thimble_status_free(thimble_status* status) { const Status owner(status); }

const char* thimble_type_name(thimble_type type) {
  return static_cast<unsigned>(type) < thimble::kDTypeCount ? type_name(static_cast<thimble::DType>(type)) : nullptr;
}

size_t thimble_type_size(thimble_type type) {
  return static_cast<unsigned>(type) < thimble::kDTypeCount ? element_size(static_cast<thimble::DType>(type)) : 0;
}

thimble_status* thimble_model_open(const char* path, const thimble_model_options* options, thimble_model** model) {
  if (path == nullptr || model == nullptr) return null_argument();
  return open_model(path, options, model).release();
}

thimble_status* thimble_model_open_memory(const void* data, size_t bytes, const thimble_model_options* options,
                                          thimble_model** model) {
  if ((data == nullptr && bytes != 0) || model == nullptr) return null_argument();
  return open_model(std::span(static_cast<const std::byte*>(data), bytes), options, model).release();
}

void thimble_model_free(thimble_model* model) { const Model::Handle owner(reinterpret_cast<const Model*>(model)); }

size_t thimble_model_input_count(const thimble_model* model) {
  return model != nullptr ? unwrap(model).inputs().size() : 0;
}

size_t thimble_model_output_count(const thimble_model* model) {
  return model != nullptr ? unwrap(model).outputs().size() : 0;
}

thimble_status* thimble_model_input_info(const thimble_model* model, size_t index, thimble_tensor_info* info) {
  if (model == nullptr || info == nullptr) return null_argument();
  return describe(unwrap(model), unwrap(model).inputs(), index, *info).release();
}

thimble_status* thimble_model_output_info(const thimble_model* model, size_t index, thimble_tensor_info* info) {
  if (model == nullptr || info == nullptr) return null_argument();
  return describe(unwrap(model), unwrap(model).outputs(), index, *info).release();
}

thimble_status* thimble_model_find_input(const thimble_model* model, const char* name, size_t* index) {
  if (model == nullptr || name == nullptr || index == nullptr) return null_argument();
  return unwrap(model).find_input(name, *index).release();
}

thimble_status* thimble_model_find_output(const thimble_model* model, const char* name, size_t* index) {
  if (model == nullptr || name == nullptr || index == nullptr) return null_argument();
  return unwrap(model).find_output(name, *index).release();
}

thimble_status* thimble_session_create(const thimble_model* model, const thimble_session_options* options,
                                       thimble_session** session) {
  if (model == nullptr || session == nullptr) return null_argument();
  return create_session(unwrap(model), options, session).release();
}

void thimble_session_free(thimble_session* session) { const thimble::Owned<thimble_session> owner(session); }

thimble_status* thimble_session_set_input(thimble_session* session, size_t index, const thimble_tensor* tensor) {
  if (tensor == nullptr) return null_argument();
  return exclusively(session, [&](Session& own) { return own.set_input(index, *tensor); });
}

thimble_status* thimble_session_bind_output(thimble_session* session, size_t index, void* data, size_t bytes) {
  return exclusively(session, [&](Session& own) { return own.bind_output(index, data, bytes); });
}

thimble_status* thimble_session_plan(thimble_session* session) {
  return exclusively(session, [](Session& own) { return own.plan(); });
}

thimble_status* thimble_session_run(thimble_session* session) {
  return exclusively(session, [](Session& own) { return own.run(); });
}

thimble_status* thimble_session_output(const thimble_session* session, size_t index, thimble_tensor* tensor) {
  if (tensor == nullptr) return null_argument();
  return exclusively(session, [&](Session& own) { return own.output(index, *tensor); });
}

void thimble_session_cancel(thimble_session* session) {
  if (session != nullptr) session->session->cancel();
}

thimble_status* thimble_session_reset(thimble_session* session) {
  return exclusively(session, [](Session& own) { return own.reset(); });
}
