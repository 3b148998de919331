// Files that earlier versions of Thimble wrote still open, and give their answers. Never write these files again.
#include <doctest/doctest.h>

#include "api/models.h"
#include "runtime/format.h"
#include "support/runner.h"

namespace thimble::test {
namespace {

using Numbers = std::vector<double>;

api_test::File kept(const std::string& name) { return api_test::read_file(("tests/models/" + name).c_str()); }

uint32_t version_of(const api_test::File& file) {
  format::Header header = {};
  copy_bytes(&header, file.data(), sizeof(header));
  return header.version;
}

}  // namespace

TEST_CASE("a file of each format version gives its answers") {
  // Channel c holds c % 3 in all nine places.
  Numbers x;
  Numbers summed;
  Numbers mixed;
  for (int channel = 0; channel < 8; ++channel) {
    x.insert(x.end(), 9, channel % 3);
    summed.push_back(9 * (channel % 3));
  }
  for (int output = 0; output < 17; ++output) mixed.insert(mixed.end(), 9, 7 * output - 26);

  for (uint32_t version = 1; version <= format::kVersion; ++version) {
    const api_test::File file = kept("version_" + std::to_string(version) + ".thimble");
    CHECK(version_of(file) == version);
    for (const Setup& setup : all_setups()) {
      INFO("version ", version, " on ", setup.name());
      const std::vector<Data> outputs = Runner(file, setup).run({{DType::kFloat32, {1, 8, 3, 3}, x}});
      CHECK(outputs.at(0).values() == mixed);
      CHECK(outputs.at(1).values() == mixed);
      CHECK(outputs.at(2).values() == summed);
    }
  }
}

TEST_CASE("a version 1 file with branches and strings gives its answers") {
  const api_test::File file = kept("version_1_control.thimble");
  Runner runner(file, {});
  for (const bool doubles : {true, false}) {
    const std::vector<Data> outputs = runner.run({{DType::kFloat32, {1, 4, 4, 4, 2}, Numbers(128, 3)},
                                                  {DType::kBool, {}, {doubles ? 1.0 : 0.0}},
                                                  {{3}, std::vector<std::string>{"fig", "plum", "pear"}}});
    CHECK(outputs.at(0).values() == Numbers(16, doubles ? 6 : 4));
    CHECK(outputs.at(1).values() == Numbers{2, -1, 0});
  }
}

TEST_CASE("the next format version is refused by its number") {
  api_test::File file = kept("version_1.thimble");
  file[offsetof(format::Header, version)] = std::byte{format::kVersion + 1};
  const std::string message = error_of([&] { const Runner runner(file, {}); });
  CHECK(message.find("format version " + std::to_string(format::kVersion + 1)) != std::string::npos);
}

}  // namespace thimble::test
