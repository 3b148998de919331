#include "optimize/optimize.h"

#include "optimize/passes.h"

namespace thimble {

void optimize(Module& module) {
  for (uint32_t index = 0; index < module.graphs.size(); ++index) {
    remove_dead_nodes(module.graphs[index]);
    Rewriter rewriter(module, index);
    for (const Rewriter::Rule rule : {drop_identity, cancel_views, unflatten_transpose, find_group_norm})
      rewriter.apply(rule);
    rewriter.apply_wide(sink_transpose);
    merge_repeats(rewriter);
    for (const Rewriter::Rule rule : {find_activation, find_norm, find_log_softmax, find_attention, absorb_transposes,
                                      free_transpose, sink_squeeze, cancel_views, fold_padding, fuse_clamp, fold_affine,
                                      fuse_clamp, fuse_quantization, cancel_views, mix_pooled_branch}) {
      rewriter.apply(rule);
    }
    pack_weights(module.graphs[index]);
  }
}

}  // namespace thimble
