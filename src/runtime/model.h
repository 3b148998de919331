// A Program that is open: immutable, and shared by its Sessions on any threads.
#pragma once

#include <atomic>

#include "base/function_ref.h"
#include "runtime/program.h"

namespace thimble {

class Model {
 public:
  struct Release {
    void operator()(const Model* model) const;
  };
  // One of the Model's owners.
  using Handle = std::unique_ptr<const Model, Release>;

  // From a file or folder in any format that this library reads.
  static Status open(const char* path, const thimble_model_options& options, Handle& model);
  // The bytes must outlast the Model.
  static Status open(std::span<const std::byte> bytes, const thimble_model_options& options, Handle& model);

  Model() = default;
  Model(const Model&) = delete;
  Model& operator=(const Model&) = delete;
  ~Model();

  Handle share() const;
  const Program& program() const { return program_; }
  std::span<const Port> inputs() const { return program_.inputs; }
  std::span<const Port> outputs() const { return program_.outputs; }
  const TensorDecl& tensor(const Port& port) const { return program_.subgraphs[0].tensors[port.tensor]; }
  const Logger& log() const { return log_; }
  CustomOperators custom_operators() const { return custom_operators_; }

  // A port's own name wins over another's alias.
  Status find_input(const char* name, size_t& index) const;
  Status find_output(const char* name, size_t& index) const;

  // Points `data` at `bytes` zeroed bytes that `fill` has worked out from a constant. That happens once for each
  // `variant`, whichever Session asks.
  Status derive(TensorDecl& constant, uint64_t variant, uint64_t bytes, FunctionRef<void(std::byte*)> fill,
                const std::byte*& data) const;
  // How many times derive has called `fill`.
  size_t derived_count() const { return derived_count_; }

 private:
  static Status create(const char* path, std::span<const std::byte> bytes, const thimble_model_options& options,
                       Handle& model);
  Status load(const char* path, std::span<const std::byte> bytes, const thimble_model_options& options);
  Status select(std::span<Port>& ports, const char* kind, std::span<const char* const> names);

  std::span<const std::byte> mapping_;
  Buffer own_bytes_;
  Pool memory_;
  Program program_;
  Logger log_;
  CustomOperators custom_operators_;
  os::Monitor* lock_ = nullptr;
  mutable std::atomic<size_t> derived_count_ = 0;
  mutable std::atomic<int> owners_ = 1;
};

// Turns a model in its source format into the bytes of a Program. `path` is null for a model in memory. If it could
// not be mapped, as a folder cannot, `mapped` says why. The full library has this in import/compile.cc, and a tailored
// one has a version that refuses.
Status compile_source(const char* path, std::span<const std::byte> bytes, Status mapped,
                      const thimble_model_options& options, Buffer& program);

}  // namespace thimble
