// Label files as people save them, and text that is safe to print.
#include "cli/formats/labels.h"

#include "cli/files.h"
#include "cli/formats/unicode.h"

namespace thimble::cli {
namespace {

using Names = std::map<int64_t, std::string>;

Names names_of(const std::string& file, int64_t classes, std::optional<int> offset = {}) {
  return Labels(file).for_classes(classes, offset).by_class;
}

TEST_CASE("labels: each way of saving gives the same names") {
  const std::vector<int64_t> utf16 = {0xFEFF, 'a', '\r', '\n', 0xE9, ' ', 'b', '\r', '\n', 0xD83D, 0xDC31};
  for (const std::string& file : std::vector<std::string>{
           "a\né b\n🐱", "\uFEFFa\r\né b\r\n🐱\r\n\r\n", "a \ré b\t\r🐱\r", "\na\n\né b\n\n🐱\n", packed(utf16, 2),
           packed(utf16, 2, true), "0 a\n1  é b\n2\t🐱\n", "2: 🐱\n0: a\n1: é b\n", "1. a\n2. é b\n3. 🐱\n",
           "a\né b\n🐱\n\nand a note\n", "index,name\n0,a\n1,é b\n2,🐱\n"}) {
    CAPTURE(file);
    CHECK(names_of(file, 3) == Names{{0, "a"}, {1, "é b"}, {2, "🐱"}});
  }
}

TEST_CASE("labels: numbers that are part of the names stay") {
  CHECK(names_of("0\n1\n", 2) == Names{{0, "0"}, {1, "1"}});
  CHECK(names_of("50 mph\n30 km\n", 2) == Names{{0, "50 mph"}, {1, "30 km"}});
  CHECK(names_of("1 star\n2 stars\n3 stars\n", 3).at(2) == "3 stars");
  CHECK(names_of("0.5\n1.0\n", 2) == Names{{0, "0.5"}, {1, "1.0"}});
  CHECK(names_of("0-9\n1-2\n", 2).at(1) == "1-2");
}

TEST_CASE("labels: a count that is off by one never shifts them silently") {
  const ClassNames skipped = Labels("Background\ncat\ndog\n").for_classes(2, {});
  CHECK(skipped.by_class.at(0) == "cat");
  CHECK_FALSE(skipped.remark.empty());
  std::string thousand = "tench\n";
  for (int line = 1; line < 1000; ++line) thousand += "other\n";
  const ClassNames imagenet = Labels(thousand).for_classes(1001, {});
  CHECK(imagenet.by_class.at(1) == "tench");
  CHECK_FALSE(imagenet.remark.empty());

  check_fails("--label-offset: 1", [] { names_of("cat\ndog\n", 3); });
  check_fails("--label-offset: 1", [] { names_of("0 cat\n1 dog\n", 3); });
  check_fails("--label-offset: -1", [] { names_of("ant\ncat\ndog\n", 2); });
  CHECK(names_of("cat\ndog\n", 3, 1) == Names{{1, "cat"}, {2, "dog"}});
  CHECK(names_of("1 cat\n2 dog\n", 3) == Names{{1, "cat"}, {2, "dog"}});
  CHECK(names_of("0 cat\n4 dog\n", 5) == Names{{0, "cat"}, {4, "dog"}});
}

TEST_CASE("labels: a file that is empty or not text is refused") {
  check_fails("no labels", [] { names_of("\r\n", 1); });
  check_fails("not a text file", [] { names_of(packed({'a', '\n'}, 2), 1); });
  check_fails("not valid Unicode", [] { names_of(packed({0xFEFF, 0xD83D, 'a'}, 2), 1); });
}

TEST_CASE("printable: only whole, visible characters pass") {
  CHECK(printable("a/b:0 é猫🐱") == "a/b:0 é猫🐱");
  CHECK(printable("\x1B[2J\n\x7F") == R"(\x1b[2J\x0a\x7f)");
  CHECK(printable("\xC2\x9B \xFF \xC0\xAF \xED\xA0\x80 \xE7\x8C") == R"(\xc2\x9b \xff \xc0\xaf \xed\xa0\x80 \xe7\x8c)");
  CHECK(printable(packed({0xE2, 0x80, 0xAE}, 1)) == R"(\xe2\x80\xae)");
}

}  // namespace
}  // namespace thimble::cli
