// A .pt2 archive: an exported program as JSON, and its tensors.
#pragma once

#include <nlohmann/json.hpp>

#include "graph/builder.h"
#include "import/torch/archive.h"
#include "import/torch/script/pickled_tensor.h"

namespace thimble::torch::exported {

using Json = nlohmann::json;

inline constexpr const char* kDefaultProgram = "model";

// The JSON holds a union as an object with one key.
struct Variant {
  explicit Variant(const Json& json);
  std::string_view tag;
  const Json& value;
};

// Throws unless this is a list.
const Json::array_t& list_of(const Json& json);

// From the schema's own numbers, which are not c10's.
int64_t c10_scalar_type(const Json& code);
DType element_type_of(const Json& tensor);
// A tensor's sizes or strides, with kUnknownDim for those that vary; or, as `examples`, those that it was exported
// with.
Dims numbers_of(const Json& list, bool examples = false);

// Since PyTorch 2.9 each storage is an entry, and JSON describes the tensors. In 2.8 the tensors are in two files such
// as torch.save writes, and in 2.7 those and the one program had other names.
class Package {
 public:
  static bool is_in(const Archive& archive);
  // The names of the programs in an archive.
  static std::vector<std::string> programs(const Archive& archive);
  // The archive must outlast this.
  Package(const Archive& archive, const std::string& name);

  const Json& program() const { return program_; }
  // A parameter, buffer or constant, by its name in the module.
  Value tensor(Builder& b, const std::string& name);

 private:
  struct Entry {
    const Archive* archive = nullptr;  // null for a kind of tensor that is not supported
    script::PickledTensor tensor = {};
  };

  void add_described(const Archive& archive, const std::string& folder, const Json& descriptions);
  void add_pickled(Constant file);

  Json program_;
  std::deque<Archive> inner_archives_;
  std::map<std::string, Entry> entries_;
  std::map<std::pair<const Archive*, std::string>, Constant> storages_;
};

}  // namespace thimble::torch::exported
