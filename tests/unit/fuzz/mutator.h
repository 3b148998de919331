// Changes a file in ways that keep most of its structure, so that a reader gets past its first checks.
#pragma once

#include <functional>
#include <random>
#include <string>

namespace thimble::test {

// Each method makes one change. Parts may be taken from `donor`, which is another file of the same format.
class Mutator {
 public:
  // Changes bytes with no regard to their meaning.
  using Scramble = std::function<void(std::string& bytes)>;

  explicit Mutator(uint32_t seed, Scramble scramble = {}) : random_(seed), scramble_(std::move(scramble)) {}

  void bytes(std::string& file, std::string_view donor);
  // For FlatBuffers and Programs, whose numbers are aligned words.
  void words(std::string& file, std::string_view donor);
  // A field at any depth, with the lengths of those around it put right.
  void message(std::string& file, std::string_view donor);
  // A word, a bracketed group or a line of JSON or Python.
  void text(std::string& file, std::string_view donor);
  // One entry, by the method that suits it, with any checksum put right.
  void zip(std::string& file, std::string_view donor);

  size_t below(size_t count) { return count == 0 ? 0 : random_() % count; }

 private:
  int64_t awkward_number();
  void checkpoint_index(std::string& file);

  std::mt19937 random_;
  Scramble scramble_;
};

// Empty if it is not a sound zip file.
std::vector<std::pair<std::string, std::string>> unzipped(std::string_view file);

}  // namespace thimble::test
