// A small, seeded sample of what the fuzzer does. It finds most in the sanitize build.
#include <doctest/doctest.h>

#include <filesystem>
#include <fstream>
#include <set>

#include "fuzz/targets.h"

namespace thimble::test {
namespace {

namespace fs = std::filesystem;

constexpr uint32_t kChangesOfEach = 12;

std::vector<std::string> read_files(const fs::path& folder) {
  std::vector<std::string> files;
  if (!fs::exists(folder)) return files;
  for (const fs::path& path : std::set<fs::path>(fs::directory_iterator(folder), {})) {
    std::string& file = files.emplace_back(fs::file_size(path), '\0');
    std::ifstream(path, std::ios::binary).read(file.data(), std::ssize(file));
  }
  return files;
}

// From a block of just its size, so that the sanitizer sees any reading past the end.
Reached exercise(const FuzzTarget& target, std::string_view file) {
  const std::vector<char> block(file.begin(), file.end());
  return target.exercise({block.data(), block.size()});
}

}  // namespace

TEST_CASE("each reader's seeds open, and survive being changed and cut") {
  for (const FuzzTarget& target : fuzz_targets()) {
    const std::vector<std::string> seeds = read_files(fs::path("tests/fuzz/seeds") / target.name);
    size_t runs = 0;
    for (size_t index = 0; index < seeds.size(); ++index) {
      INFO(std::string(target.name), " seed ", index);
      CHECK(exercise(target, seeds[index]) != Reached::kRefusal);
      for (uint32_t change = 0; change < kChangesOfEach; ++change) {
        CAPTURE(change);
        Mutator mutator(static_cast<uint32_t>(index) * kChangesOfEach + change);
        std::string file = seeds[index];
        (mutator.*target.mutate)(file, seeds[mutator.below(seeds.size())]);
        runs += exercise(target, file) == Reached::kRun ? 1 : 0;
        exercise(target, file.substr(0, mutator.below(file.size())));
      }
    }
    INFO(std::string(target.name));
    CHECK(runs > 0);
  }
}

TEST_CASE("no file with which the fuzzer once found a fault does harm") {
  for (const FuzzTarget& target : fuzz_targets()) {
    for (const std::string& file : read_files(fs::path("tests/fuzz/found") / target.name)) {
      CHECK_NOTHROW(exercise(target, file));
    }
  }
}

}  // namespace thimble::test
