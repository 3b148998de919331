// Which kernels this library holds. Only the files with the tables include this, so that nothing else is compiled again
// for another model.
#pragma once

#include <string_view>

#ifdef THIMBLE_TAILORED
#include "tailored_selection.h"
#else
#define THIMBLE_HOLDS_ALL
#endif

namespace thimble {

// Whether the selection has "rule:Op", "reference:Op" or "cpu:kernel".
consteval bool holds([[maybe_unused]] std::string_view part) {
#ifdef THIMBLE_HOLDS_ALL
  return true;
#else
  for (const std::string_view held : {THIMBLE_HELD_PARTS ""}) {
    if (held == part) return true;
  }
  return false;
#endif
}

}  // namespace thimble
