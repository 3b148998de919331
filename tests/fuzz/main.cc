// libFuzzer's entry points. It passes over --reader=NAME, which chooses the target.
#include <cstdio>
#include <cstdlib>
#include <utility>

#include "fuzz/targets.h"

extern "C" size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t max_size);

namespace {

using thimble::test::FuzzTarget;

const FuzzTarget* target = nullptr;

void scramble(std::string& bytes) {
  const size_t size = bytes.size();
  bytes.resize(size + 32);
  bytes.resize(LLVMFuzzerMutate(reinterpret_cast<uint8_t*>(bytes.data()), size, bytes.size()));
}

}  // namespace

extern "C" int LLVMFuzzerInitialize(int* count, char*** arguments) {
  for (const FuzzTarget& known : thimble::test::fuzz_targets()) {
    for (const char* argument : std::span(*arguments, static_cast<size_t>(*count))) {
      if (argument == std::string("--reader=") + known.name) target = &known;
    }
  }
  if (target != nullptr) return 0;
  std::fputs("give one of:", stderr);
  for (const FuzzTarget& known : thimble::test::fuzz_targets()) std::fprintf(stderr, " --reader=%s", known.name);
  std::fputs("\n", stderr);
  std::exit(2);
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  target->exercise({reinterpret_cast<const char*>(data), size});
  return 0;
}

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t max_size, unsigned seed) {
  // The last file to come by is the donor.
  static std::string donor;
  thimble::test::Mutator mutator(seed, scramble);
  std::string file(reinterpret_cast<const char*>(data), size);
  const std::string before = file;
  (mutator.*target->mutate)(file, donor);
  if (mutator.below(8) == 0) donor = before;
  return file.copy(reinterpret_cast<char*>(data), max_size);
}
