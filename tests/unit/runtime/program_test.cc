// Opening .thimble files that are not what they should be.
#include <doctest/doctest.h>

#include "graph/writer.h"
#include "ops/conv.h"
#include "ops/pool.h"
#include "optimize/optimize.h"
#include "runtime/format.h"
#include "support/guarded.h"
#include "support/runner.h"

namespace thimble::test {
namespace {

Data image() { return {DType::kFloat32, {1, 4, 4, 2}, std::vector(32, 1.0)}; }

// Sums 18 ones for each of 8 channels.
std::vector<std::byte> small_program() {
  Module module = make_module({image()}, [](Builder& builder, const Values& inputs) {
    const Value filter = Data(DType::kFloat32, {8, 3, 3, 2}, std::vector(144, 1.0)).as_constant(builder);
    const Value sums = builder.emit(Op::kConv, ConvAttrs{}, {inputs[0], filter});
    const Value pooled = builder.emit(Op::kPool, PoolAttrs{.height = 2, .width = 2}, {sums});
    return Values{builder.cast(builder.reshape(pooled, Dims{-1}), {DType::kInt8, 0.5F, 1})};
  });
  module.inputs = {{{"image"}}};
  module.outputs = {{{"sums"}}};
  optimize(module);
  const Buffer file = write_program(module);
  return {file.data(), file.data() + file.capacity()};
}

std::string opening_error(std::span<const std::byte> file) {
  return error_of([&] { const Runner runner(file, {}); });
}

}  // namespace

TEST_CASE("a program's weights are used where they lie") {
  const std::vector<std::byte> bytes = small_program();
  const Guarded file(bytes.size(), false);
  std::copy(bytes.begin(), bytes.end(), file.data());
  Runner runner({file.data(), bytes.size()}, {});
  CHECK(runner.run({image()})[0].values() == std::vector(8, 37.0));
  CHECK(runner.model().derived_count() == 0);
  const auto* weights = runner.session().frames()[0].nodes()[0].input(1).as<std::byte>();
  CHECK((weights > file.data() && weights < file.data() + bytes.size()));
}

TEST_CASE("a program cut at any length is refused") {
  const std::vector<std::byte> file = small_program();
  for (size_t size = sizeof(format::kMagic); size < file.size(); ++size) {
    CAPTURE(size);
    REQUIRE(opening_error(std::span(file).first(size)).find("cut short") != std::string::npos);
  }
}

TEST_CASE("a newer format version and an unknown operator are refused by name") {
  std::vector<std::byte> file = small_program();
  const std::string_view text(reinterpret_cast<const char*>(file.data()), file.size());
  file[text.find("Conv")] = std::byte{'Z'};
  file[text.find("Pool")] = std::byte{'Q'};
  CHECK(opening_error(file).find(R"(lacks the operators "Zonv", "Qool")") != std::string::npos);
  file[offsetof(format::Header, version)] = std::byte{99};
  CHECK(opening_error(file).find("format version 99") != std::string::npos);
}

TEST_CASE("a program with any one word changed is refused or runs within its memory") {
  const std::vector<std::byte> whole = small_program();
  format::Header header = {};
  copy_bytes(&header, whole.data(), sizeof(header));
  const size_t size = round_up<size_t>(whole.size(), format::kDataUnit);
  const Guarded file(size, true);
  int refused = 0;
  for (size_t at = sizeof(header); at < sizeof(header) + size_t{4} * header.description_words; at += 4) {
    for (const uint32_t word : {0U, 1U, 3U, 200U, 0x80000000U, 0xFFFFFFFFU}) {
      std::copy(whole.begin(), whole.end(), file.data());
      copy_bytes(file.data() + at, &word, sizeof(word));
      refused += error_of([&] { Runner({file.data(), size}, {}).run({image()}); }).empty() ? 0 : 1;
    }
  }
  CHECK(refused > header.description_words);
}

}  // namespace thimble::test
