// Each reader, as the fuzzer drives it.
#pragma once

#include <span>

#include "fuzz/mutator.h"

namespace thimble::test {

enum class Reached : uint8_t { kRefusal, kOpen, kRun };

struct FuzzTarget {
  const char* name;
  // Reads the file and, if it is a model, plans and runs it within bounds. A fault shows as a crash, a sanitizer's
  // report or a hang.
  Reached (*exercise)(std::string_view file);
  void (Mutator::*mutate)(std::string& file, std::string_view donor);
};

std::span<const FuzzTarget> fuzz_targets();

}  // namespace thimble::test
