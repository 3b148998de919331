// What the tests of the public headers share.
#pragma once

#include <doctest/doctest.h>

#include "api/models.h"
#include "thimble/thimble.hpp"

namespace api_test {

using Floats = std::vector<float>;

template <class T>
std::vector<T> copy_of(std::span<const T> elements) {
  return {elements.begin(), elements.end()};
}

inline Floats floats(const thimble::Session& session, thimble::Key output) {
  return copy_of(session.output(output).as<float>());
}

// Checks that `action` throws this code, with `part` in the message.
inline void check_throws(const std::function<void()>& action, thimble_code code, std::string_view part) {
  try {
    action();
    FAIL_CHECK("no error, where one should say: ", std::string(part));
  } catch (const thimble::Error& error) {
    INFO(std::string(error.what()));
    CHECK(error.code() == code);
    CHECK(std::string_view(error.what()).find(part) != std::string_view::npos);
  }
}

inline void check_fails(thimble_status* status, std::string_view part, thimble_code code = THIMBLE_INVALID_ARGUMENT) {
  check_throws([&] { thimble::check(status); }, code, part);
}

// A session that keeps its file.
struct Opened {
  explicit Opened(File bytes) : file(std::move(bytes)), session(thimble::Model::from_memory(file)) {}

  File file;
  thimble::Session session;
};

}  // namespace api_test
