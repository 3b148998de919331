#include "cli/drawing.h"

#include <map>

#include "cli/commands.h"
#include "cli/formats/unicode.h"
#include "cli/platform.h"
#include "cli/print.h"

namespace thimble::cli {
namespace {

// In pixels.
constexpr int kBoxWidth = 230;
constexpr int kBoxHeight = 54;
constexpr int kLineHeight = 15;
constexpr int kRowHeight = kBoxHeight + 30;
constexpr int kGap = 16;
// Of a line's bytes. A box shows the whole of it when the pointer is over it.
constexpr size_t kLongestLine = 34;

// Puts each box in the row below its lowest source. An arrow that crosses a row is given room of its own there.
class Layout {
 public:
  // A box, or a place where the arrows from one pass.
  struct Spot {
    size_t row;
    int width;
    std::vector<size_t> above;  // spots in the row before
    int x = 0;                  // of its middle
  };

  explicit Layout(const Diagram& diagram) : spots(diagram.boxes.size()) {
    size_t first_row = 0;
    for (size_t index = 0; index < diagram.boxes.size(); ++index) {
      const Diagram::Box& box = diagram.boxes[index];
      if (index != 0 && box.subgraph != diagram.boxes[index - 1].subgraph) first_row = rows.size() + 1;
      Spot spot = {first_row, kBoxWidth, {}};
      for (const size_t source : box.sources) spot.row = std::max(spot.row, spots[source].row + 1);
      for (const size_t source : box.sources) spot.above.push_back(reach(source, spot.row - 1));
      rows.resize(std::max(rows.size(), spot.row + 1));
      rows[spot.row].push_back(index);
      spots[index] = std::move(spot);
    }
    for (std::vector<size_t>& row : rows) spread(row);
  }

  std::vector<Spot> spots;  // the boxes' come first
  std::vector<std::vector<size_t>> rows;

 private:
  // The spot in this row that a box's arrows leave from.
  size_t reach(size_t box, size_t row) {
    std::vector<size_t>& trail = trails_.try_emplace(box, 1, box).first->second;
    while (spots[trail.back()].row < row) {
      spots.push_back({spots[trail.back()].row + 1, 0, {trail.back()}});
      rows[spots.back().row].push_back(trail.emplace_back(spots.size() - 1));
    }
    return trail[row - spots[box].row];
  }

  // Each goes as near to the middle of its sources as the others let it.
  void spread(std::vector<size_t>& row) {
    for (const size_t index : row) {
      int64_t sum = 0;
      for (const size_t source : spots[index].above) sum += spots[source].x;
      spots[index].x = static_cast<int>(sum / std::max<int64_t>(std::ssize(spots[index].above), 1));
    }
    std::ranges::sort(row, {}, [&](size_t index) { return std::pair(spots[index].x, index); });
    int64_t pushed = 0;
    for (size_t place = 1; place < row.size(); ++place) {
      const Spot& left = spots[row[place - 1]];
      Spot& spot = spots[row[place]];
      const int push = std::max(0, left.x + (left.width + spot.width) / 2 + kGap - spot.x);
      spot.x += push;
      pushed += push;
    }
    for (const size_t index : row) spots[index].x -= static_cast<int>(pushed / std::ssize(row));
  }

  std::map<size_t, std::vector<size_t>> trails_;
};

std::string xml_text(std::string_view line) {
  std::string escaped;
  for (size_t at = 0; at < line.size(); ++at) {
    // XML cannot hold U+FFFE or U+FFFF in any spelling, so they become U+FFFD.
    const bool is_barred = at >= 2 && line.substr(at - 2, 2) == "\xEF\xBF" && static_cast<uint8_t>(line[at]) >= 0xBE;
    const char letter = is_barred ? '\xBD' : line[at];
    escaped += letter == '<' || letter == '>' || letter == '&' ? text("&#{};", int{letter}) : std::string(1, letter);
  }
  return escaped;
}

int top_of(const Layout::Spot& spot) { return static_cast<int>(spot.row) * kRowHeight; }

std::string arrows_to(const Layout& layout, const Layout::Spot& spot) {
  std::string paths;
  const int top = top_of(spot);
  const int bottom = top - kRowHeight + kBoxHeight;
  const int middle = (top + bottom) / 2;
  for (const size_t source : spot.above) {
    const int from = layout.spots[source].x;
    paths += text("<path d=\"M{} {}C{} {} {} {} {} {}{}/>\n", from, bottom, from, middle, spot.x, middle, spot.x, top,
                  spot.width == 0 ? text("v{}\"", kBoxHeight) : "\" marker-end=\"url(#tip)\"");
  }
  return paths;
}

std::string box_at(const Diagram::Box& box, const Layout::Spot& spot) {
  std::string group =
      text("<g><title>{}</title><rect x=\"{}\" y=\"{}\" width=\"{}\" height=\"{}\" rx=\"6\" fill=\"{}\"/>",
           xml_text(joined(box.lines, "\n")), spot.x - kBoxWidth / 2, top_of(spot), kBoxWidth, kBoxHeight, box.colour);
  int y = top_of(spot) + 1;
  for (const std::string& line : box.lines) {
    group += text("<text x=\"{}\" y=\"{}\"{}>{}</text>", spot.x, y += kLineHeight,
                  &line == box.lines.data() ? " font-weight=\"bold\"" : "", xml_text(tail_of(line, kLongestLine)));
  }
  return group + "</g>\n";
}

std::string to_svg(const Diagram& diagram) {
  const Layout layout(diagram);
  int left = 0;
  int right = 0;
  for (const Layout::Spot& spot : layout.spots) {
    left = std::min(left, spot.x - spot.width / 2 - kGap);
    right = std::max(right, spot.x + spot.width / 2 + kGap);
  }
  const size_t height = layout.rows.size() * kRowHeight;
  std::string svg = text(
      "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{}\" height=\"{}\" viewBox=\"{} -{} {} {}\" "
      "font-family=\"sans-serif\" font-size=\"11\" text-anchor=\"middle\" style=\"background:#fff\">\n",
      right - left, height, left, kGap, right - left, height);
  svg +=
      "<style>rect{stroke:#555}path{stroke:#555;fill:none}</style>\n"
      "<marker id=\"tip\" markerWidth=\"8\" markerHeight=\"6\" refX=\"4\" refY=\"6\"><polygon points=\"0,0 8,0 4,6\" "
      "fill=\"#555\"/></marker>\n";
  for (const Layout::Spot& spot : layout.spots) svg += arrows_to(layout, spot);
  for (size_t index = 0; index < diagram.boxes.size(); ++index)
    svg += box_at(diagram.boxes[index], layout.spots[index]);
  return svg + "</svg>\n";
}

}  // namespace

void require_drawing_path(const std::string& path) {
  if (path.ends_with(".svg") || path.ends_with(".dot") || path.ends_with(".gv")) return;
  throw WrongCall(text("--plot takes a file that ends in .svg, or in .dot for Graphviz, not \"{}\"", path));
}

void write_drawing(Diagram diagram, const std::string& path) {
  for (Diagram::Box& box : diagram.boxes) std::ranges::transform(box.lines, box.lines.begin(), printable);
  StagedFile(path, path.ends_with(".svg") ? to_svg(diagram) : to_dot(diagram)).commit();
}

}  // namespace thimble::cli
