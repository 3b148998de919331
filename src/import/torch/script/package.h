// The parts of a TorchScript archive, each read once however often the import starts afresh.
#pragma once

#include "import/torch/archive.h"
#include "import/torch/script/pickle.h"
#include "import/torch/script/syntax.h"

namespace thimble::torch::script {

class Package {
 public:
  explicit Package(Archive archive);

  // The meaning of a few operators depends on it.
  int version() const { return version_; }
  // Such as "data" for data.pkl. Null if there is none.
  const Pickle* pickle(const std::string& name);
  const Constant& entry(const std::string& name);
  // Of all the entries that have been read.
  uint64_t entry_bytes() const;

  // By a dotted name that starts with __torch__, or for the prelude's own with its namespace. Null if there is none.
  const Class* find_class(std::string_view name);
  const Function* find_function(std::string_view name);

 private:
  const SourceFile& file(std::string_view qualifier);

  Archive archive_;
  int version_ = 0;
  std::map<std::string, Pickle> pickles_;
  std::map<std::string, Constant> entries_;
  std::map<std::string, SourceFile, std::less<>> files_;
};

// Cuts at the last dot.
std::pair<std::string_view, std::string_view> split_name(std::string_view name);

}  // namespace thimble::torch::script
