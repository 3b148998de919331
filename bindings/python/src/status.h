// The C ABI's failures as exceptions, which may be thrown without the GIL.
#pragma once

#include <thimble/thimble.h>

#include <memory>
#include <stdexcept>

namespace thimble::python {

template <auto kFree>
struct FreeWith {
  template <class T>
  void operator()(T* object) const {
    kFree(object);
  }
};

using Status = std::unique_ptr<thimble_status, FreeWith<thimble_status_free>>;

// Python sees it as thimble.Error.
struct Failure : std::runtime_error {
  Failure(thimble_code own_code, const char* message) : std::runtime_error(message), code(own_code) {}

  thimble_code code;
};

inline void check(thimble_status* returned) {
  const Status status(returned);
  if (status) throw Failure(thimble_status_code(returned), thimble_status_message(returned));
}

}  // namespace thimble::python
