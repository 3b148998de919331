// The files beside a model that hold its tensors.
#pragma once

#include <map>

#include "graph/graph.h"
#include "import/common/mapped_file.h"
#include "import/common/message.h"

namespace thimble::onnx {

class ExternalData {
 public:
  // The path is empty for a model in memory.
  explicit ExternalData(std::string model_path) : model_path_(std::move(model_path)) {}

  // The bytes of a TensorProto, which should be `size` long. Refuses a file outside the model's folder.
  Constant read(Message tensor, uint64_t size);

 private:
  const MappedFile& open(const std::string& location);

  std::string model_path_;
  std::map<std::string, MappedFile> files_;
};

}  // namespace thimble::onnx
