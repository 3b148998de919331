// A SavedModel's variables: TensorFlow's tensor bundle, an index in LevelDB's table format and files of data.
#pragma once

#include "graph/builder.h"
#include "import/tensorflow/slices.h"
#include "import/tensorflow/source.h"

namespace thimble::tf {

class Checkpoint {
 public:
  // The SavedModel's folder, ending in a separator.
  explicit Checkpoint(std::string folder);

  // With no extents, the whole tensor. Absent if the type is unsupported.
  Value read(Builder& b, const std::string& name, const Extents& wanted);

 private:
  Value read_entry(Builder& b, Message entry);
  Value read_slices(Builder& b, const std::string& name, Message whole, const Extents& wanted);
  const MappedFile& shard(int64_t index);

  std::string folder_;
  std::map<std::string, std::string> entries_;
  int64_t shard_count_ = 0;
  std::map<int64_t, MappedFile> shards_;
};

}  // namespace thimble::tf
