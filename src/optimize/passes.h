// The optimizer's passes, one to a file.
#pragma once

#include "optimize/rewriter.h"

namespace thimble {

struct Transposed;

void remove_dead_nodes(Graph& graph);
void merge_repeats(Rewriter& rewriter);
void pack_weights(Graph& graph);

// Rewriter rules.
Values sink_transpose(Rewriter& rewriter, const GraphNode& node);
Value sink_below_view(Rewriter& rewriter, const GraphNode& node, const Transposed& transposed);
Value free_transpose(Rewriter& rewriter, const GraphNode& node);
Value absorb_transposes(Rewriter& rewriter, const GraphNode& node);
Value unflatten_transpose(Rewriter& rewriter, const GraphNode& node);
Value drop_identity(Rewriter& rewriter, const GraphNode& node);
Value cancel_views(Rewriter& rewriter, const GraphNode& node);
Value sink_squeeze(Rewriter& rewriter, const GraphNode& node);
Value fold_padding(Rewriter& rewriter, const GraphNode& node);
Value fold_affine(Rewriter& rewriter, const GraphNode& node);
Value fuse_clamp(Rewriter& rewriter, const GraphNode& node);
Value fuse_quantization(Rewriter& rewriter, const GraphNode& node);
Value mix_pooled_branch(Rewriter& rewriter, const GraphNode& node);
Value find_activation(Rewriter& rewriter, const GraphNode& node);
Value find_norm(Rewriter& rewriter, const GraphNode& node);
Value find_group_norm(Rewriter& rewriter, const GraphNode& node);
Value find_log_softmax(Rewriter& rewriter, const GraphNode& node);
Value find_attention(Rewriter& rewriter, const GraphNode& node);

}  // namespace thimble
