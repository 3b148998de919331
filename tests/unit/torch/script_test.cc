// Whole TorchScript files, sound and not.
#include <doctest/doctest.h>

#include "import/importer.h"
#include "support/runner.h"
#include "support/small_stack.h"
#include "support/zip.h"

namespace thimble::test {
namespace {

using namespace std::string_literals;

// Two floats of storage "0".
std::string pickled_vector(char offset = 0) {
  return "ctorch._utils\n_rebuild_tensor_v2\n((U\x07storagectorch\nFloatStorage\nU\x01"s + "0NK\x02tQK" + offset +
         "K\x02\x85K\x01\x85tR";
}

// Its attribute w is by default [1, 2].
std::string script_file(const std::string& body, const std::string& attribute = pickled_vector()) {
  return zipped({{"data/0", "\0\0\x80\x3F\0\0\0\x40"s},
                 {"data.pkl", "c__torch__\nNet\n)\x81q\x01}(U\x01w" + attribute + "ub."},
                 {"code/__torch__.py", "class Net(Module):\n  def forward(self, x: Tensor):\n" + body},
                 {"constants.pkl", ")."},
                 {"version", "10\n"}});
}

std::string import_error(const std::string& file) {
  return error_of([&] { compile(import_model({"", std::as_bytes(std::span(file)), "", {"x:float32[2]"}})); });
}

bool has(const std::string& text, const char* part) { return text.find(part) != std::string::npos; }

constexpr const char* kAccumulates = R"(
    w = self.w
    while bool(torch.lt(torch.sum(x), 7)):
      x = torch.add(x, w)
    _0 = torch.mul_(w, 2)
    return x
)";

TEST_CASE("a TorchScript file loops and keeps state") {
  const std::string file = script_file(kAccumulates);
  Runner runner(std::as_bytes(std::span(file)), {});
  const Data zeros(DType::kFloat32, {2}, {0, 0});
  CHECK(runner.run({zeros}).at(0).values() == std::vector<double>{3, 6});
  CHECK(runner.run({zeros}).at(0).values() == std::vector<double>{4, 8});
}

TEST_CASE("a TorchScript file that is cut anywhere is an error") {
  const std::string file = script_file(kAccumulates);
  for (size_t length = 0; length < file.size(); ++length) CHECK(!import_error(file.substr(0, length)).empty());
}

TEST_CASE("a TorchScript file with a byte changed is imported or refused") {
  const std::string file = script_file(kAccumulates);
  size_t refusals = 0;
  constexpr int kChanges[] = {1, 0x20, 0x80};
  for (size_t place = 0; place < file.size(); place += 2) {
    std::string damaged = file;
    damaged[place] = static_cast<char>(damaged[place] ^ kChanges[place % 3]);
    refusals += import_error(damaged).empty() ? 0 : 1;
  }
  CHECK(refusals > file.size() / 6);
}

TEST_CASE("bad data in a TorchScript pickle is refused") {
  const std::string body = "    return x\n";
  CHECK(has(import_error(script_file(body, pickled_vector(1))), "outside its storage"));
  CHECK(has(import_error(script_file(body, "cshop\nBasket\n)R")), "calls shop.Basket, and Thimble runs no Python"));
  CHECK(has(import_error(script_file(body, "h\x01")), "hold themselves"));
  CHECK(has(import_error(script_file(body, "N" + std::string(100'000, '\x85'))), "nest too deeply"));
}

TEST_CASE("TorchScript that recurses or builds endless data is refused") {
  CHECK(has(import_error(script_file("    return (self).forward(x, )\n")), "nest too deeply"));
  CHECK(has(import_error(script_file("    a = [x]\n    torch.append(a, a)\n    return a\n")), "hold themselves"));
  const std::string nests = "    a = [1]\n    for i in range(20000):\n      a = [a]\n    return a\n";
  CHECK(has(import_error(script_file(nests)), "nest too deeply"));
  const std::string doubles = "    a = \"a\"\n    for i in range(32):\n      a = torch.add(a, a)\n    return x\n";
  CHECK(has(import_error(script_file(doubles)), "too many steps"));
}

TEST_CASE("TorchScript that nests to any limit is safe on a small stack") {
  const auto repeated = [](const std::string& text, int count) {
    std::string all;
    while (count-- > 0) all += text;
    return all;
  };
  const auto error = [](const std::string& file) { return on_small_stack([&] { return import_error(file); }); };
  CHECK(error(script_file(kAccumulates)).empty());
  std::string branches;
  for (int depth = 0; depth < 250; ++depth) branches += std::string(4 + depth, ' ') + "if bool(torch.sum(x)):\n";
  for (const std::string& file : {
           script_file("    return (self).forward(x, )\n"),
           script_file("    if bool(torch.sum(x)):\n      x = (self).forward(x, )\n    return x\n"),
           script_file("    while bool(torch.sum(x)):\n      x = (self).forward(x, )\n    return x\n"),
           script_file("    return " + repeated("torch.neg(", 1000) + "x" + repeated(")", 1000) + "\n"),
           script_file(branches + std::string(254, ' ') + "pass\n    return x\n"),
           script_file(repeated("    x = torch.t(x)\n", 1001) + "    return x\n"),
           script_file(repeated("    x = (x,)\n", 20'000) + "    return x\n"),
           script_file("    return x\n", "N" + std::string(100'000, '\x85')),
       }) {
    CHECK(has(error(file), "nest"));
  }
}

}  // namespace
}  // namespace thimble::test
