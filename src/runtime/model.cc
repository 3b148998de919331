#include "runtime/model.h"

#include "runtime/format.h"

namespace thimble {

struct Derived {
  Derived* next;
  uint64_t variant;
  Buffer bytes;
};

namespace {

Status find_port(std::span<const Port> ports, const char* kind, const char* name, size_t& index) {
  for (const bool by_alias : {false, true}) {
    for (size_t candidate = 0; candidate < ports.size(); ++candidate) {
      const auto names = ports[candidate].names;
      for (const std::string_view known : by_alias ? names : names.first(1)) {
        if (known != name) continue;
        index = candidate;
        return {};
      }
    }
  }
  Text known;
  for (const Port& port : ports) known.format(known.size() == 0 ? "\"{}\"" : ", \"{}\"", {port.name()});
  return invalid_argument("the model has no {} \"{}\"; it has {}", kind, name, ports.empty() ? "none" : known.c_str());
}

}  // namespace

void Model::Release::operator()(const Model* model) const {
  if (--model->owners_ == 0) Destroy()(const_cast<Model*>(model));
}

Model::~Model() {
  for (const Subgraph& subgraph : derived_count_ != 0 ? program_.subgraphs : std::span<Subgraph>()) {
    for (TensorDecl& tensor : subgraph.tensors) {
      while (tensor.derived != nullptr) Destroy()(std::exchange(tensor.derived, tensor.derived->next));
    }
  }
  os::destroy_monitor(lock_);
  os::unmap_file(mapping_);
}

Model::Handle Model::share() const {
  ++owners_;
  return Handle(this);
}

Status Model::open(const char* path, const thimble_model_options& options, Handle& model) {
  return create(path, {}, options, model).within("{}", path);
}

Status Model::open(std::span<const std::byte> bytes, const thimble_model_options& options, Handle& model) {
  return create(nullptr, bytes, options, model);
}

Status Model::create(const char* path, std::span<const std::byte> bytes, const thimble_model_options& options,
                     Handle& model) {
  Owned<Model> made;
  THIMBLE_TRY(make_owned(made));
  THIMBLE_TRY(made->load(path, bytes, options));
  model.reset(made.release());
  return {};
}

Status Model::load(const char* path, std::span<const std::byte> bytes, const thimble_model_options& options) {
  log_ = {options.log, options.log_user};
  custom_operators_ = {options.operators, options.operator_count};
  lock_ = os::create_monitor();
  if (lock_ == nullptr) return Status::out_of_memory();
  Status mapped;
  if (path != nullptr) {
    mapped = os::map_file(path, mapping_);
    bytes = mapping_;
  }
  if (!looks_like_program(bytes)) {
    THIMBLE_TRY(compile_source(path, bytes, std::move(mapped), options, own_bytes_));
    os::unmap_file(std::exchange(mapping_, {}));
    return read_program({own_bytes_.data(), own_bytes_.capacity()}, memory_, program_);
  }

  if (reinterpret_cast<uintptr_t>(bytes.data()) % format::kDataUnit != 0) {
    log_.write(THIMBLE_LOG_WARNING, "the model is copied, as it does not start on a 16-byte boundary", {});
    THIMBLE_TRY(own_bytes_.reserve(bytes.size()));
    copy_bytes(own_bytes_.data(), bytes.data(), bytes.size());
    bytes = {own_bytes_.data(), bytes.size()};
  }
  THIMBLE_TRY(read_program(bytes, memory_, program_));
  THIMBLE_REQUIRE(options.signature == nullptr,
                  "a .thimble file holds the one signature that it was compiled for, so name none");
  THIMBLE_REQUIRE(options.input_count == 0 || options.input_count == program_.inputs.size(),
                  "{} inputs are named, but the model was compiled with {}", options.input_count,
                  program_.inputs.size());
  THIMBLE_TRY(select(program_.inputs, "input", {options.inputs, options.input_count}));
  return select(program_.outputs, "output", {options.outputs, options.output_count});
}

Status Model::select(std::span<Port>& ports, const char* kind, std::span<const char* const> names) {
  if (names.empty()) return {};
  std::span<Port> chosen;
  THIMBLE_TRY(memory_.make(chosen, names.size()));
  for (size_t place = 0; place < names.size(); ++place) {
    size_t index = 0;
    THIMBLE_TRY(find_port(ports, kind, names[place], index));
    chosen[place] = ports[index];
    for (const Port& earlier : chosen.first(&ports == &program_.inputs ? place : 0)) {
      THIMBLE_REQUIRE(earlier.tensor != ports[index].tensor, "input \"{}\" is named twice", names[place]);
    }
  }
  ports = chosen;
  return {};
}

Status Model::find_input(const char* name, size_t& index) const { return find_port(inputs(), "input", name, index); }

Status Model::find_output(const char* name, size_t& index) const { return find_port(outputs(), "output", name, index); }

Status Model::derive(TensorDecl& constant, uint64_t variant, uint64_t bytes, FunctionRef<void(std::byte*)> fill,
                     const std::byte*& data) const {
  os::lock(lock_);
  const std::unique_ptr<os::Monitor, decltype([](os::Monitor* held) { os::unlock(held); })> unlocker(lock_);
  const Derived* found = constant.derived;
  while (found != nullptr && found->variant != variant) found = found->next;
  if (found == nullptr) {
    Owned<Derived> made;
    THIMBLE_TRY(make_owned(made, Derived{constant.derived, variant, {}}));
    THIMBLE_TRY(made->bytes.reserve(bytes));
    __builtin_memset(made->bytes.data(), 0, static_cast<size_t>(bytes));
    fill(made->bytes.data());
    found = constant.derived = made.release();
    ++derived_count_;
  }
  data = found->bytes.data();
  return {};
}

}  // namespace thimble
