// Which tensors of a graph are fed and fetched, and what they are called.
#pragma once

#include "import/tensorflow/graph_def.h"
#include "import/tensorflow/source.h"

namespace thimble::tf {

struct Endpoint {
  Edge edge;
  std::vector<std::string> names;
  std::optional<Dims> dims = {};  // as the signature declares them
  bool is_optional = false;       // an input that is left out unless the outputs need it
};

struct Endpoints {
  std::vector<Endpoint> inputs;
  std::vector<Endpoint> outputs;
};

Endpoints choose_endpoints(const ImportRequest& request, const Source& source, GraphDef& graph);

bool is_placeholder(const NodeDef& node);
// The runtime has no codecs, so such a node's output has to be fed.
bool decodes_pictures(const NodeDef& node);

}  // namespace thimble::tf
