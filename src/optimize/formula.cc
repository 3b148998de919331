#include "optimize/formula.h"

#include <set>

namespace thimble {

std::vector<Formula> find_formulas(const Rewriter& rewriter, const GraphNode& last, size_t limit,
                                   bool (*admits)(const GraphNode& node)) {
  std::vector<Formula> formulas;
  std::vector<const GraphNode*> taken;
  // The values that the taken nodes read from outside, by the place of their producer.
  std::set<std::pair<int32_t, Value>> open;
  for (const GraphNode* node = &last; node != nullptr && admits(*node) && taken.size() < limit;) {
    if (rewriter.type(node->outputs[0]) != DType::kFloat32) break;
    taken.push_back(node);
    for (const Value input : node->inputs) {
      if (input != Value::kAbsent && !rewriter.is_constant(input)) open.emplace(rewriter.info(input).producer, input);
    }
    if (open.empty()) break;
    const Value latest = open.extract(std::prev(open.end())).value().second;
    // One node spells nothing.
    if (open.empty() && taken.size() > 1 && rewriter.type(latest) == DType::kFloat32) {
      Formula& formula = formulas.emplace_back(Formula{latest, {}});
      for (auto earlier = taken.rbegin(); earlier != taken.rend(); ++earlier) formula.nodes.push_back(**earlier);
    }
    node = rewriter.graph().producer(latest);
  }
  return formulas;
}

}  // namespace thimble
