// Tensors and a Session's services in the form of thimble/node.h, for custom operators and plug-ins.
#pragma once

#include "runtime/backend.h"
#include "thimble/node.h"

namespace thimble {

// All of it, with the data only if it is a constant.
void describe_operand(const Tensor& tensor, thimble_operand& operand);

// For one call of a kernel.
struct KernelContext : thimble_context {
  explicit KernelContext(Context& session);

  Context& context;
};

// From what a user's function returns.
inline Status status_of(const char* message, thimble_code code) {
  return message == nullptr ? Status() : Status::make(code, "{}", {message});
}

// With a NUL after it.
Status copy_text(std::string_view text, Pool& memory, const char*& copy);

}  // namespace thimble
