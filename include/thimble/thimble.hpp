// Thimble for C++20: owning handles, spans and exceptions over thimble.h, whose comments give the full rules.
#ifndef THIMBLE_THIMBLE_HPP
#define THIMBLE_THIMBLE_HPP

#include <complex>
#include <concepts>
#include <functional>
#include <memory>
#include <ranges>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "thimble/thimble.h"

// The inline namespace keeps these names apart from the library's own when it is linked statically.
namespace thimble::inline api {

class Error : public std::runtime_error {
 public:
  Error(thimble_code code, const std::string& message) : std::runtime_error(message), code_(code) {}
  thimble_code code() const { return code_; }

 private:
  thimble_code code_;
};

// Frees a status from the C ABI, and throws it if it is a failure.
inline void check(thimble_status* status) {
  const std::unique_ptr<thimble_status, decltype(&thimble_status_free)> owner(status, thimble_status_free);
  if (status != nullptr) throw Error(thimble_status_code(status), thimble_status_message(status));
}

// The tensor type of a C++ type. Specialize it for your own half-precision type.
template <class T>
struct TypeOf;
// clang-format off
template <> struct TypeOf<float> { static constexpr thimble_type value = THIMBLE_FLOAT32; };
template <> struct TypeOf<double> { static constexpr thimble_type value = THIMBLE_FLOAT64; };
template <> struct TypeOf<int8_t> { static constexpr thimble_type value = THIMBLE_INT8; };
template <> struct TypeOf<int16_t> { static constexpr thimble_type value = THIMBLE_INT16; };
template <> struct TypeOf<int32_t> { static constexpr thimble_type value = THIMBLE_INT32; };
template <> struct TypeOf<int64_t> { static constexpr thimble_type value = THIMBLE_INT64; };
template <> struct TypeOf<uint8_t> { static constexpr thimble_type value = THIMBLE_UINT8; };
template <> struct TypeOf<uint16_t> { static constexpr thimble_type value = THIMBLE_UINT16; };
template <> struct TypeOf<uint32_t> { static constexpr thimble_type value = THIMBLE_UINT32; };
template <> struct TypeOf<uint64_t> { static constexpr thimble_type value = THIMBLE_UINT64; };
template <> struct TypeOf<bool> { static constexpr thimble_type value = THIMBLE_BOOL; };
template <> struct TypeOf<std::complex<float>> { static constexpr thimble_type value = THIMBLE_COMPLEX64; };
template <> struct TypeOf<thimble_string> { static constexpr thimble_type value = THIMBLE_STRING; };
// clang-format on

template <class T>
void require_type(thimble_type type) {
  if (type == TypeOf<T>::value) return;
  throw Error(THIMBLE_INVALID_ARGUMENT,
              std::string("the tensor is ") + thimble_type_name(type) + ", not " + thimble_type_name(TypeOf<T>::value));
}

// A vector, array or span that outlives the call: a temporary container would leave the session a dangling pointer.
template <class Range>
concept LentRange = std::ranges::contiguous_range<Range> && std::ranges::borrowed_range<Range>;

// A view of an output, valid until its session next plans or runs.
struct TensorView : thimble_tensor {
  std::span<const int64_t> shape() const { return {dims, static_cast<size_t>(rank)}; }

  // The elements. Throws unless T is their type.
  template <class T>
  std::span<const T> as() const {
    require_type<T>(type);
    return {static_cast<const T*>(data), data != nullptr ? bytes / sizeof(T) : 0};
  }
};

// What a model says of an input or output, valid as long as the model.
struct TensorInfo : thimble_tensor_info {
  // -1 where a dimension is open; empty if even the rank is.
  std::span<const int64_t> shape() const { return {dims, rank > 0 ? static_cast<size_t>(rank) : 0}; }
};

// An input or output, by position or by name.
class Key {
 public:
  Key(std::integral auto index) : index_(static_cast<size_t>(index)) {}
  Key(const char* name) : name_(name) {}
  Key(const std::string& name) : name_(name.c_str()) {}

 private:
  friend class Model;
  size_t index_ = SIZE_MAX;
  const char* name_ = nullptr;
};

// Custom operators, as custom.hpp's make_table gives them.
struct OperatorTable {
  const thimble_operator* first = nullptr;
  size_t count = 0;
  std::shared_ptr<const void> owner = {};  // the model holds on to it
};

struct ModelOptions {
  std::string signature = {};                                         // empty for the default
  std::vector<std::string> inputs = {};                               // tensors to feed; empty for the model's own
  std::vector<std::string> outputs = {};                              // tensors to fetch; empty for the model's own
  std::function<void(thimble_log_level, std::string_view)> log = {};  // must not throw
  OperatorTable operators = {};
};

// Immutable. Copies share one model, and any thread may use them.
class Model {
 public:
  explicit Model(const std::string& path, ModelOptions options = {})
      : Model(std::move(options), [&](const thimble_model_options* given, thimble_model** model) {
          return thimble_model_open(path.c_str(), given, model);
        }) {}

  // The bytes must stay unchanged until the model and its sessions are gone.
  template <LentRange Range>
  static Model from_memory(Range&& file, ModelOptions options = {}) {
    const auto bytes = std::as_bytes(std::span(file));
    return Model(std::move(options), [&](const thimble_model_options* given, thimble_model** model) {
      return thimble_model_open_memory(bytes.data(), bytes.size(), given, model);
    });
  }

  size_t input_count() const { return thimble_model_input_count(handle()); }
  size_t output_count() const { return thimble_model_output_count(handle()); }
  size_t input_index(Key key) const { return find(key, thimble_model_find_input); }
  size_t output_index(Key key) const { return find(key, thimble_model_find_output); }
  TensorInfo input(Key key) const { return describe(input_index(key), thimble_model_input_info); }
  TensorInfo output(Key key) const { return describe(output_index(key), thimble_model_output_info); }
  const thimble_model* handle() const { return handle_.get(); }

 private:
  using Opener = std::function<thimble_status*(const thimble_model_options*, thimble_model**)>;

  Model(ModelOptions options, const Opener& open) : options_(std::make_shared<ModelOptions>(std::move(options))) {
    const std::vector<const char*> inputs = c_strings(options_->inputs);
    const std::vector<const char*> outputs = c_strings(options_->outputs);
    const thimble_model_options given = {sizeof(given),
                                         options_->signature.empty() ? nullptr : options_->signature.c_str(),
                                         inputs.data(),
                                         inputs.size(),
                                         outputs.data(),
                                         outputs.size(),
                                         options_->log ? forward_log : nullptr,
                                         options_.get(),
                                         options_->operators.first,
                                         options_->operators.count};
    thimble_model* model = nullptr;
    check(open(&given, &model));
    handle_.reset(model, thimble_model_free);
  }

  static std::vector<const char*> c_strings(const std::vector<std::string>& strings) {
    std::vector<const char*> pointers;
    pointers.reserve(strings.size());
    for (const std::string& string : strings) pointers.push_back(string.c_str());
    return pointers;
  }

  static void forward_log(void* options, thimble_log_level level, const char* message) noexcept {
    static_cast<ModelOptions*>(options)->log(level, message);
  }

  size_t find(Key key, decltype(thimble_model_find_input) by_name) const {
    if (key.name_ != nullptr) check(by_name(handle(), key.name_, &key.index_));
    return key.index_;
  }

  TensorInfo describe(size_t index, decltype(thimble_model_input_info) get) const {
    TensorInfo info = {};
    info.struct_size = sizeof(thimble_tensor_info);
    check(get(handle(), index, &info));
    return info;
  }

  std::shared_ptr<ModelOptions> options_;  // the log callback and the operators live here
  std::shared_ptr<thimble_model> handle_;
};

struct SessionOptions {
  const char* backends = nullptr;  // in order of preference, with commas between; "cpu" by default
  int32_t threads = 1;
  const char* max_isa = nullptr;       // the highest instruction set to use, such as "avx2"
  const char* backend_path = nullptr;  // the one folder to look for plug-ins in
  const char* cache_dir = nullptr;     // where a GPU backend keeps compiled programs and tuning
  bool fp16 = false;                   // lets backends compute in 16-bit floats
  int32_t tuning = 0;                  // 1 to 3 has a GPU backend time work-group sizes
  uint64_t memory_limit = 0;           // in bytes; 0 for none
};

// Buffers and state for running one model, from one thread at a time.
class Session {
 public:
  explicit Session(Model model, const SessionOptions& options = {}) : model_(std::move(model)) {
    const thimble_session_options given = {sizeof(given),        options.backends,     options.threads,
                                           options.max_isa,      options.backend_path, options.cache_dir,
                                           options.fp16 ? 1 : 0, options.tuning,       options.memory_limit};
    thimble_session* session = nullptr;
    check(thimble_session_create(model_.handle(), &given, &session));
    handle_.reset(session);
  }

  // Each set_input lends the elements to the session, which reads them at every run until they are replaced.
  void set_input(Key key, const thimble_tensor& tensor) {
    check(thimble_session_set_input(handle(), model_.input_index(key), &tensor));
  }
  template <LentRange Range>
  void set_input(Key key, Range&& elements, std::span<const int64_t> shape) {
    const auto bytes = std::as_bytes(std::span(elements));
    set_input(key, {TypeOf<std::ranges::range_value_t<Range>>::value, static_cast<int32_t>(shape.size()), shape.data(),
                    bytes.data(), bytes.size()});
  }
  template <LentRange Range>
  void set_input(Key key, Range&& elements, std::initializer_list<int64_t> shape) {
    set_input(key, elements, std::span(shape.begin(), shape.size()));
  }
  // In the declared shape. If that leaves one dimension open, the number of elements settles it.
  template <LentRange Range>
  void set_input(Key key, Range&& elements) {
    set_input(key, elements, settled_shape(model_.input(key), std::ranges::size(elements)));
  }

  // Has later runs write this output to the caller's elements, which are of its type or are std::byte.
  template <LentRange Range>
  void bind_output(Key key, Range&& elements) {
    using Element = std::ranges::range_value_t<Range>;
    if constexpr (!std::same_as<Element, std::byte>) require_type<Element>(model_.output(key).type);
    const auto bytes = std::as_writable_bytes(std::span(elements));
    check(thimble_session_bind_output(handle(), model_.output_index(key), bytes.data(), bytes.size()));
  }
  void unbind_output(Key key) { check(thimble_session_bind_output(handle(), model_.output_index(key), nullptr, 0)); }

  // Works out the outputs' shapes without running.
  void plan() { check(thimble_session_plan(handle())); }
  void run() { check(thimble_session_run(handle())); }
  // May be called from any thread: a run that is under way soon throws, with THIMBLE_CANCELLED.
  void cancel() { thimble_session_cancel(handle()); }
  // Returns variables and recurrent state to their first values.
  void reset() { check(thimble_session_reset(handle())); }

  TensorView output(Key key) const {
    TensorView view = {};
    check(thimble_session_output(handle(), model_.output_index(key), &view));
    return view;
  }

  const Model& model() const { return model_; }
  thimble_session* handle() const { return handle_.get(); }

 private:
  static std::vector<int64_t> settled_shape(const TensorInfo& input, size_t elements) {
    std::vector<int64_t> shape(input.shape().begin(), input.shape().end());
    int64_t* open = nullptr;
    for (int64_t& dim : shape) {
      if (dim > 0) elements /= static_cast<uint64_t>(dim);
      if (dim < 0 && std::exchange(open, &dim) != nullptr) throw_open_shape(input);
    }
    if (input.rank < 0) throw_open_shape(input);
    if (open != nullptr) *open = static_cast<int64_t>(elements);
    return shape;
  }

  [[noreturn]] static void throw_open_shape(const TensorInfo& input) {
    throw Error(THIMBLE_INVALID_ARGUMENT,
                std::string("input \"") + input.name + "\": the model leaves its shape open, so give one");
  }

  Model model_;
  std::unique_ptr<thimble_session, decltype(&thimble_session_free)> handle_{nullptr, thimble_session_free};
};

}  // namespace thimble::inline api

#endif
