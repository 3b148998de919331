// The operators of ops/control.h.
#include "ops/checks.h"
#include "ops/control.h"
#include "ops/elements.h"
#include "runtime/session.h"

namespace thimble {
namespace {

Frame& callee(const Workspace& workspace, uint32_t subgraph) { return workspace.frame->session().frames()[subgraph]; }

Status require_counts(const Frame& frame, size_t inputs, size_t outputs) {
  THIMBLE_REQUIRE(frame.subgraph().inputs.size() == inputs && frame.subgraph().outputs.size() == outputs,
                  "a subgraph should have {} inputs and {} outputs", inputs, outputs);
  return {};
}

Status pass(Frame& frame, size_t index, const Tensor& value) {
  THIMBLE_TRY(require_same_encoding(frame.input(index), value));
  return frame.feed(frame.input(index), value.shape, value.data);
}

// Copies, unless the elements have been given away to `to` already.
Status receive(Tensor& to, const Tensor& from) {
  THIMBLE_TRY(require_same_encoding(to, from));
  if (from.data != to.storage.data()) return to.assign(from);
  to.data = from.data;
  to.shape = from.shape;
  return {};
}

Status take_results(const Node& node, Frame& callee) {
  for (size_t index = 0; index < node.outputs.size(); ++index) {
    callee.give_away(callee.output(index), node.output(index));
    THIMBLE_TRY(receive(node.output(index), callee.output(index)));
  }
  return {};
}

void give_if_last_use(const Node& node, const Workspace& workspace, const Tensor& input, Tensor& heir) {
  if (input.type == DType::kString && workspace.frame->is_last_use(node, input))
    workspace.frame->give_away(input, heir);
}

// A loop's present values are its node's outputs, and then those inputs that the body does not replace.
Status run_on_loop_values(const Node& node, Frame& frame) {
  for (size_t index = 0; index < node.inputs.size(); ++index) {
    THIMBLE_TRY(pass(frame, index, index < node.outputs.size() ? node.output(index) : node.input(index)));
  }
  return frame.run();
}

Status find_variable(const Node& node, const Workspace& workspace, const Tensor& value, Variable*& variable) {
  const std::span<Variable> variables = workspace.frame->session().variables();
  const uint32_t index = node.attrs<VariableAttrs>().variable;
  THIMBLE_REQUIRE(index < variables.size(), "there is no variable {}", index);
  variable = &variables[index];
  return require_same_encoding(variable->value, value);
}

}  // namespace

Status infer_case(const Node& node) {
  const Tensor& selector = node.input(0);
  THIMBLE_REQUIRE(!node.attr_words.empty(), "it has no branches");
  THIMBLE_REQUIRE(selector.elements() == 1 && (selector.type == DType::kBool || is_integer(selector.type)),
                  "the selector must be one integer or bool, not {} {}", selector.type, selector.shape);
  return {};
}

Status evaluate_case(const Node& node, Workspace& workspace) {
  const auto selector = static_cast<uint64_t>(load_int(node.input(0), 0));
  Frame& branch =
      callee(workspace, selector < node.attr_words.size() ? node.attr_words[selector] : node.attr_words.back());
  THIMBLE_TRY(require_counts(branch, node.inputs.size() - 1, node.outputs.size()));
  for (size_t index = 1; index < node.inputs.size(); ++index) {
    give_if_last_use(node, workspace, node.input(index), branch.input(index - 1));
    THIMBLE_TRY(pass(branch, index - 1, node.input(index)));
  }
  THIMBLE_TRY(branch.run());
  return take_results(node, branch);
}

Status infer_while(const Node& node) {
  THIMBLE_REQUIRE(node.attr_words.size_bytes() >= sizeof(WhileAttrs) && node.outputs.size() <= node.inputs.size(),
                  "it needs a condition, a body, and no more outputs than inputs");
  return {};
}

Status evaluate_while(const Node& node, Workspace& workspace) {
  Frame& condition = callee(workspace, node.attrs<WhileAttrs>().condition);
  Frame& body = callee(workspace, node.attrs<WhileAttrs>().body);
  THIMBLE_TRY(require_counts(condition, node.inputs.size(), 1));
  THIMBLE_TRY(require_counts(body, node.inputs.size(), node.outputs.size()));
  for (size_t index = 0; index < node.outputs.size(); ++index) {
    give_if_last_use(node, workspace, node.input(index), node.output(index));
    THIMBLE_TRY(receive(node.output(index), node.input(index)));
  }
  for (;;) {
    THIMBLE_TRY(run_on_loop_values(node, condition));
    const Tensor& goes_on = condition.output(0);
    THIMBLE_REQUIRE(goes_on.type == DType::kBool && goes_on.elements() == 1,
                    "the condition must be one bool, not {} {}", goes_on.type, goes_on.shape);
    if (load_int(goes_on, 0) == 0) return {};
    // The body owns the old values, so that the new ones, which may be views of them, have somewhere else to go.
    for (size_t index = 0; index < node.outputs.size(); ++index) {
      std::swap(node.output(index).storage, body.input(index).storage);
    }
    THIMBLE_TRY(run_on_loop_values(node, body));
    THIMBLE_TRY(take_results(node, body));
  }
}

Status infer_variable(const Node& /*node*/) { return {}; }

Status evaluate_read_variable(const Node& node, Workspace& workspace) {
  Variable* variable = nullptr;
  THIMBLE_TRY(find_variable(node, workspace, node.output(), variable));
  THIMBLE_TRY(node.output().assign(variable->value));
  if (variable->value.type != DType::kString) return {};
  // A later write frees the variable's bytes, and handles to them may be copied anywhere.
  for (String& string : std::span(node.output().as<String>(), static_cast<size_t>(variable->value.elements()))) {
    char* copy = nullptr;
    THIMBLE_TRY(workspace.strings.make(copy, string.size));
    copy_bytes(copy, std::exchange(string.data, copy), string.size);
  }
  return {};
}

Status evaluate_write_variable(const Node& node, Workspace& workspace) {
  Variable* variable = nullptr;
  THIMBLE_TRY(find_variable(node, workspace, node.input(0), variable));
  return variable->write(node.input(0));
}

}  // namespace thimble
