// Control flow and state. The kernels run subgraphs, so they are in runtime/control_flow.cc.
//
// A subgraph sees only its own inputs. It comes later in the Program than the one node that calls it, so nothing
// recurses. Shapes may differ between branches and from one iteration to the next.
//
// Case(selector, arguments...): the outputs of one branch, given the arguments. The selector is one integer or bool;
// one
//   out of range picks the last branch. An "if" is a Case of the branches (else, then).
// While(values...): replaces the values with body(values) as long as condition(values), one bool, holds. The body may
//   return fewer than it takes: the rest stay as they are. The node has as many outputs as the body.
// ReadVariable(): the variable's present value. WriteVariable(value): replaces it, shape included. A Session's
//   variables last from one run to the next.
#pragma once

#include <cstdint>

namespace thimble {

// Case has no attribute struct: each attribute word is a branch's subgraph.

struct WhileAttrs {
  uint32_t condition = 0;
  uint32_t body = 0;
};

struct VariableAttrs {
  uint32_t variable = 0;
};

}  // namespace thimble
