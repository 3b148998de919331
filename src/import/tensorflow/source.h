// What a frozen graph or a SavedModel holds: the graph, its signatures, and how to set it up.
#pragma once

#include "import/common/mapped_file.h"
#include "import/common/message.h"
#include "import/importer.h"
#include "import/tensorflow/slices.h"

namespace thimble::tf {

// A file that is mapped for as long as this, or a copy, lasts.
// A signature's name for a tensor.
struct Alias {
  std::string name;
  std::string_view tensor;
  std::optional<Dims> dims;
};

struct Signature {
  std::vector<Alias> inputs;  // both in the order of their names
  std::vector<Alias> outputs;
};

// Where the checkpoint has a variable.
struct StoredVariable {
  std::string_view tensor;
  std::string key;
  Extents extents;
};

struct Source {
  explicit Source(const ImportRequest& request);

  // The one with this name or, given none, the default; null if there is no default.
  const Signature* find_signature(const std::string& name) const;
  std::string signature_list() const;

  bool is_saved_model = false;
  std::string folder;              // ends in a separator; empty for a model in memory
  std::optional<MappedFile> file;  // unless the request has the bytes
  Message graph;
  std::map<std::string, Signature> signatures;
  // String tensors that the loader feeds, with their values: the names of assets and of the checkpoint.
  std::vector<std::pair<std::string_view, std::string>> file_names;
  std::string_view restore_node;
  std::vector<StoredVariable> variables;  // if there is no node to restore them, as in TensorFlow Hub's first format
  std::vector<std::string_view> init_nodes;

 private:
  void read_meta_graph(Message meta_graph);
};

}  // namespace thimble::tf
