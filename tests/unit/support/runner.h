// Runs small models in tests.
#pragma once

#include <functional>

#include "graph/builder.h"
#include "runtime/session.h"

namespace thimble::test {

// A tensor and its elements.
struct Data {
  // From real values, or from the stored integers if the encoding is quantized.
  Data(Encoding of, Dims shape, const std::vector<double>& values);
  Data(Dims shape, const std::vector<std::string>& strings);
  Data(Encoding of, const thimble_tensor& tensor);

  // As the constructor takes them.
  std::vector<double> values() const;
  std::vector<std::string> strings() const;
  thimble_tensor view() const;
  Value as_constant(Builder& builder) const { return builder.constant(encoding, dims, elements); }

  Encoding encoding;
  Dims dims;
  Constant elements;
};

struct Setup {
  std::string name() const;

  const char* backend = "cpu";
  const char* isa = nullptr;
  int threads = 1;
  bool optimize = true;
  const char* backend_path = nullptr;
  const char* cache_dir = nullptr;
  bool fp16 = false;
};

// The unoptimized reference first, then the cpu backend at each instruction set that this machine has.
std::vector<Setup> all_setups();

// A compiled model with one Session. Failures are thrown as Error.
class Runner {
 public:
  // Ports that the Module lacks are added, as "in0", "out0" and so on.
  explicit Runner(Module module, const Setup& setup = {});
  // From the bytes of a model in any format, which must outlast this.
  Runner(std::span<const std::byte> file, const Setup& setup, const thimble_model_options& options = {});

  std::vector<Data> run(const std::vector<Data>& inputs);
  const Model& model() const { return *model_; }
  Session& session() const { return *session_; }

 private:
  void open(std::span<const std::byte> file, const Setup& setup, const thimble_model_options& options);

  Buffer program_;
  Model::Handle model_;
  Owned<Session> session_;
};

using Recipe = std::function<Values(Builder& builder, const Values& inputs)>;

// A Module whose inputs have these encodings and ranks, and any dimensions.
Module make_module(const std::vector<Data>& inputs, const Recipe& recipe);

// Checks the outputs' types, shapes and values under all_setups(). `tolerance` is absolute.
void check_outputs(const std::vector<Data>& inputs, const Recipe& recipe, const std::vector<Data>& expected,
                   double tolerance = 0);

// The message of the Error that `action` throws, or "" if it throws none.
std::string error_of(const std::function<void()>& action);

}  // namespace thimble::test
