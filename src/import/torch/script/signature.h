// A method's parameters as the model's inputs.
#pragma once

#include <functional>

#include "import/torch/aten/lowering.h"
#include "import/torch/script/package.h"

namespace thimble::torch::script {

// What is said of an input, as in "ids:int64[1,-1]". Any of the three may be left out.
struct Description {
  std::string name;
  std::optional<DType> type = {};
  std::optional<Dims> dims = {};
};

struct Input {
  enum class Kind : uint8_t { kTensor, kNumber, kNumbers };

  std::vector<std::string> names;
  Kind kind = Kind::kTensor;
  std::optional<DType> number_type = {};  // nothing if it may be an int or a float
  Description stated = {};                // by the user
  Description traced = {};                // the example that a traced file has kept
};

class Signature {
 public:
  // `requested` has the names of inputs, each perhaps with a description.
  Signature(Package& package, const Function& method, const std::vector<std::string>& requested);

  const Function& method() const { return method_; }
  // In the order of the model's ports.
  const std::vector<Input>& inputs() const { return inputs_; }
  // Puts the inputs' values together as the method takes them.
  Arguments arguments(const Datum& self, const Data& values) const;

 private:
  using Feed = std::function<Datum(const Input&)>;

  void add_examples(const Pickle& pickle, const Pickled& value, const std::string& name, int depth);
  void choose_parameters();
  void order_inputs();
  bool is_mentioned(const std::string& name) const;
  std::vector<std::string> keys_within(const std::string& name) const;
  Datum assemble(const Expression& type, const std::string& name, const Feed& feed, int depth) const;

  Package& package_;
  const Function& method_;
  std::vector<Description> stated_;
  std::vector<Description> examples_;
  std::vector<const Parameter*> fed_;
  std::vector<Input> inputs_;
};

}  // namespace thimble::torch::script
