// A counted loop as a While.
#include "import/tensorflow/ops/loop.h"

#include "import/common/shapes.h"
#include "ops/control.h"

namespace thimble::tf {
namespace {

Values declare_inputs(Builder& inner, const Builder& outer, const Values& arguments) {
  Values inputs;
  for (const Value argument : arguments)
    inputs.push_back(inner.input(outer.encoding(argument), outer.info(argument).dims));
  return inputs;
}

}  // namespace

Values repeat(Builder& b, Value count, const Values& state, const Values& fixed, LoopBody body) {
  // The step, the state, the count, and the fixed values that are not constants.
  Values arguments = {lower::index_scalar(b, 0)};
  arguments.insert(arguments.end(), state.begin(), state.end());
  const size_t changing = arguments.size();
  arguments.push_back(count);
  for (const Value value : fixed) {
    if (!b.is_constant(value)) arguments.push_back(value);
  }

  Builder condition = b.subgraph();
  const Values tested = declare_inputs(condition, b, arguments);
  condition.graph().outputs = {condition.compare(CompareFn::kLess, tested[0], tested[changing])};

  Builder inner = b.subgraph();
  const Values inputs = declare_inputs(inner, b, arguments);
  Values values(inputs.data() + 1, inputs.data() + changing);
  size_t next = changing + 1;
  for (const Value value : fixed)
    values.push_back(b.is_constant(value) ? inner.graph().add(b.info(value)) : inputs[next++]);
  Values results = body(inner, inputs[0], values);
  results.insert(results.begin(), inner.add(inputs[0], lower::index_scalar(inner, 1)));
  inner.graph().outputs = results;

  std::vector<Encoding> encodings;
  for (const Value result : results) encodings.push_back(inner.encoding(result));
  Values outputs =
      b.emit_many(Op::kWhile, encode_attrs(WhileAttrs{condition.index(), inner.index()}), arguments, encodings);
  outputs.erase(outputs.begin());
  for (size_t place = 0; place < state.size(); ++place) b.graph()[outputs[place]].dims = b.info(state[place]).dims;
  return outputs;
}

}  // namespace thimble::tf
