// The shape rules and reference kernels that this library holds.
#pragma once

#include "runtime/backend.h"

namespace thimble {

class Session;

// Either is null if tailoring left it out.
struct OpKernels {
  ShapeRule infer;
  ReferenceKernel evaluate;
};

const OpKernels& op_kernels(Op op);

// Joins a node to its custom operator, if it has one.
Status bind_node(Session& session, Pool& memory, Node& node);

// Runs the shape rule, and checks the shapes that it gives.
Status infer_shapes(const Node& node);

// Whether a node whose shapes are known has nothing to compute.
bool has_only_empty_outputs(const Node& node);

// Covers one node with its reference kernel.
void plan_reference(Planner& planner, const Node& node);

}  // namespace thimble
