#include "base/status.h"

#include <new>

#include "base/os.h"

namespace thimble {
namespace {

constinit thimble_status no_memory = {THIMBLE_OUT_OF_MEMORY, "out of memory"};

Status from_text(thimble_code code, const Text& text) {
  auto* block = static_cast<char*>(os::allocate(sizeof(thimble_status) + text.size() + 1));
  if (block == nullptr) return Status::out_of_memory();
  char* message = block + sizeof(thimble_status);
  std::copy_n(text.c_str(), text.size() + 1, message);
  return Status(new (block) thimble_status{code, message});
}

}  // namespace

Status Status::make(thimble_code code, const char* pattern, std::initializer_list<TextArg> args) {
  Text text;
  text.format(pattern, args);
  return from_text(code, text);
}

Status Status::out_of_memory() { return Status(&no_memory); }

void Status::destroy(thimble_status* error) {
  if (error != &no_memory) os::release(error);
}

Status Status::prefixed(const char* pattern, std::initializer_list<TextArg> args) const {
  Text text;
  text.format(pattern, args);
  text.format(": {}", {message()});
  return from_text(code(), text);
}

}  // namespace thimble
