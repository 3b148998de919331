// The optimizer's passes, one to a file.
#pragma once

#include "optimize/rewriter.h"

namespace thimble {

void remove_dead_nodes(Graph& graph);
void pack_weights(Graph& graph);

// Rewriter rules.
Value sink_transpose(Rewriter& rewriter, const GraphNode& node);
Value sink_squeeze(Rewriter& rewriter, const GraphNode& node);
Value fold_padding(Rewriter& rewriter, const GraphNode& node);
Value fold_affine(Rewriter& rewriter, const GraphNode& node);
Value fuse_clamp(Rewriter& rewriter, const GraphNode& node);
Value mix_pooled_branch(Rewriter& rewriter, const GraphNode& node);
Value find_activation(Rewriter& rewriter, const GraphNode& node);

}  // namespace thimble
