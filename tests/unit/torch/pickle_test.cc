// The pickle reader.
#include "import/torch/script/pickle.h"

#include <doctest/doctest.h>

#include "import/torch/script/pickled_tensor.h"
#include "support/runner.h"

namespace thimble::test {
namespace {

using namespace std::string_literals;
using torch::script::Pickle;
using torch::script::Pickled;

Pickle read(const std::string& bytes) { return Pickle(std::as_bytes(std::span(bytes))); }

std::string error_reading(const std::string& bytes) {
  return error_of([&] { read(bytes); });
}

// {"k": [1, 300, -2, -2**40, 1.5, None, True], "t": <float32 [2, 3] at offset 1 of storage "7">}
std::string sample() {
  return "\x80\x02}(X\x01\0\0\0k](K\x01M\x2C\x01J\xFE\xFF\xFF\xFF\x8A\x06\0\0\0\0\0\xFFG\x3F\xF8\0\0\0\0\0\0N\x88"
         "eU\x01tctorch._utils\n_rebuild_tensor_v2\n((U\x07storagectorch\nFloatStorage\nU\x01"
         "7U\x03"
         "cpuK\x07tQK\x01K\x02K\x03\x86K\x03K\x01\x86\x89tRu."s;
}

TEST_CASE("a pickle's values are read") {
  const Pickle pickle = read(sample());
  REQUIRE(pickle.root().kind == Pickled::Kind::kDict);
  CHECK(pickle.part(pickle.root(), 0).text == "k");
  const Pickled& list = pickle.part(pickle.root(), 1);
  const Dims integers = {1, 300, -2, -(int64_t{1} << 40)};
  for (size_t index = 0; index < integers.size(); ++index) CHECK(pickle.part(list, index).integer == integers[index]);
  CHECK(pickle.part(list, 4).real == 1.5);
  CHECK(pickle.part(list, 5).kind == Pickled::Kind::kNone);
  CHECK(pickle.part(list, 6).kind == Pickled::Kind::kBool);
  CHECK(error_of([&] { pickle.part(list, 7); }).find("too few") != std::string::npos);

  const auto tensor = as_tensor(pickle, pickle.part(pickle.root(), 3));
  REQUIRE(tensor.has_value());
  CHECK(tensor->storage == "7");
  CHECK(tensor->offset == 1);
  CHECK(tensor->sizes == Dims{2, 3});
  CHECK(tensor->strides == Dims{3, 1});
}

TEST_CASE("a call in a pickle is only recorded") {
  const Pickle pickle = read("cshop\nBasket\nK\x02\x85R}b.");
  CHECK(pickle.callee(pickle.root()) == "shop.Basket");
  CHECK(pickle.part(pickle.part(pickle.root(), 1), 0).integer == 2);
  CHECK(pickle.part(pickle.root(), 2).kind == Pickled::Kind::kDict);
}

TEST_CASE("a pickle that is cut anywhere is an error") {
  const std::string whole = sample();
  for (size_t length = 0; length < whole.size(); ++length) {
    CHECK(error_reading(whole.substr(0, length)) == "the pickle is cut short");
  }
}

TEST_CASE("a pickle with any byte changed is read or refused") {
  int refusals = 0;
  for (size_t place = 0; place < sample().size(); ++place) {
    for (int byte = 0; byte < 256; ++byte) {
      std::string damaged = sample();
      damaged[place] = static_cast<char>(byte);
      refusals += error_reading(damaged).empty() ? 0 : 1;
    }
  }
  CHECK(refusals > 1000);
}

TEST_CASE("a pickle may nest deeply and hold itself") {
  CHECK(read("N" + std::string(200'000, '\x85') + ".").root().parts.size() == 1);
  const Pickle pickle = read("]q\x05h\x05"s + "a.");
  CHECK(&pickle.part(pickle.root(), 0) == &pickle.root());
}

TEST_CASE("a malformed pickle's error names the fault") {
  const std::pair<std::string, const char*> cases[] = {{".", "has not made"},
                                                       {"Nt.", "has not begun"},
                                                       {"h\x01.", "has not stored"},
                                                       {"NNa.", "cannot hold"},
                                                       {"}(Nu.", "cannot hold"},
                                                       {"]Nb.", "no new object"},
                                                       {"\x8A\x09...........", "64 bits"},
                                                       {"X\xFF\xFF\xFF\xFF.", "cut short"},
                                                       {"i.", "opcode 105"}};
  for (const auto& [bytes, message] : cases) CHECK(error_reading(bytes).find(message) != std::string::npos);
}

}  // namespace
}  // namespace thimble::test
