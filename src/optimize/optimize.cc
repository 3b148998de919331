#include "optimize/optimize.h"

#include "optimize/passes.h"

namespace thimble {

void optimize(Module& module) {
  for (uint32_t index = 0; index < module.graphs.size(); ++index) {
    remove_dead_nodes(module.graphs[index]);
    Rewriter rewriter(module, index);
    for (const Rewriter::Rule rule : {sink_transpose, sink_squeeze, fold_padding, fuse_clamp, find_activation,
                                      fold_affine, fuse_clamp, mix_pooled_branch}) {
      rewriter.apply(rule);
    }
    pack_weights(module.graphs[index]);
  }
}

}  // namespace thimble
