// The attributes of the common operators, by the names that docs/backends.md lists for plug-ins.
#pragma once

#include "ops/op.h"
#include "thimble/node.h"

namespace thimble::plugin {

// Sets the view's attributes, in `memory`. An operator that is not among these gets none.
Status name_attributes(const Node& node, Pool& memory, thimble_node& view);

}  // namespace thimble::plugin
