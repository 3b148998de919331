#include "cli/drawing.h"

#include <doctest/doctest.h>

#include <filesystem>

#include "cli/platform.h"

namespace thimble::cli {

TEST_CASE("names stay text in a drawing, and an arrow that skips a row goes round it") {
  const std::string path =
      (std::filesystem::temp_directory_path() / (std::to_string(os::now_nanoseconds()) + ".svg")).string();
  write_drawing({{{0, {"</text><script>&\x01\xFF\xEF\xBF\xBF"}, "#ffffff", {}},
                  {0, {"b"}, "#ffffff", {0}},
                  {0, {"c"}, "#ffffff", {0, 1}}}},
                path);
  const std::string svg = read_file(path);
  std::filesystem::remove(path);
  CHECK(svg.find("<title>&#60;/text&#62;&#60;script&#62;&#38;\\x01\\xff\xEF\xBF\xBD</title>") != std::string::npos);
  CHECK(svg.find("<script") == std::string::npos);
  // Box "b" spans 230 about -65, and the arrow passes its row at 66.
  CHECK(svg.find("<rect x=\"-180\" y=\"84\"") != std::string::npos);
  CHECK(svg.find(" 66 84v54\"") != std::string::npos);
}

}  // namespace thimble::cli
