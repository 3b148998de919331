// How the command's parts fail.
#pragma once

#include "graph/error.h"

namespace thimble::cli {

template <class... Args>
[[noreturn]] void fail(const char* pattern, const Args&... args) {
  throw Error(invalid_argument(pattern, args...));
}

template <class... Args>
void require(bool condition, const char* pattern, const Args&... args) {
  if (!condition) fail(pattern, args...);
}

// Calls `work`, and puts "CONTEXT: " before the message of an Error that it throws.
template <class Work>
auto within(const std::string& context, const Work& work) {
  try {
    return work();
  } catch (const Error& error) {
    throw Error(error.status().within("{}", context));
  }
}

}  // namespace thimble::cli
