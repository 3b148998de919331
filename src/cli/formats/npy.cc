#include "cli/formats/npy.h"

#include <charconv>
#include <vector>

#include "cli/convert.h"
#include "cli/errors.h"
#include "cli/formats/bytes.h"
#include "cli/formats/unicode.h"

namespace thimble::cli {
namespace {

constexpr std::string_view kMagic = "\x93NUMPY";
constexpr const char* kBadHeader = "the .npy header is damaged";

// By DType. The ml_dtypes package saves bfloat16 as V2.
constexpr std::string_view kCodes[] = {"f4", "f2", "f8", "V2", "i1", "i2", "i4",
                                       "i8", "u1", "u2", "u4", "u8", "b1", "c8"};
static_assert(std::size(kCodes) == static_cast<size_t>(DType::kString));

struct Header {
  std::string code;  // such as "f4"
  bool is_big_endian = false;
  bool is_fortran = false;
  Shape shape;
  DType type = DType::kString;
  uint64_t item_bytes = 0;
  size_t word_bytes = 1;  // the unit that has a byte order
};

std::string_view skip(std::string_view text, std::string_view these) {
  return text.substr(std::min(text.find_first_not_of(these), text.size()));
}

// The header, which is a Python dict, from the start of this key's value.
std::string_view value_of(std::string_view header, std::string_view key) {
  const size_t place = header.find(key);
  require(place != std::string_view::npos, kBadHeader);
  return skip(header.substr(place + key.size()).substr(std::min<size_t>(1, header.size() - place - key.size())), ": ");
}

int64_t take_number(std::string_view& text) {
  int64_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  require(error == std::errc() && number >= 0, kBadHeader);
  text.remove_prefix(end - text.data());
  return number;
}

Shape parse_shape(std::string_view text) {
  require(text.starts_with('('), kBadHeader);
  Shape shape;
  // Python 2 wrote an L after each number.
  for (text = skip(text.substr(1), " "); !text.starts_with(')'); text = skip(text, "L, ")) {
    shape.push_back(take_number(text));
  }
  require(shape.is_valid(), "the array has more than {} dimensions or {} elements", kMaxRank, kMaxElements);
  return shape;
}

void parse_type(std::string_view text, Header& header) {
  require(!text.starts_with('['), "the array holds records; save one field of it");
  text = skip(text, "'\"");
  header.is_big_endian = text.starts_with('>');
  text = skip(text, "<>|=");
  header.code = text.substr(0, std::min<size_t>(text.find_first_of("'\""), 16));
  require(!text.starts_with('O'), "the array holds Python objects; save it with a numeric dtype, or with dtype S or U");
  if (text.starts_with('S') || text.starts_with('U')) {
    header.word_bytes = text[0] == 'U' ? 4 : 1;
    text.remove_prefix(1);
    const int64_t length = take_number(text);
    require(length <= INT32_MAX, kBadHeader);
    header.item_bytes = length * header.word_bytes;
    return;
  }
  const bool is_wide = header.code == "c16";
  const auto* known = std::ranges::find(kCodes, is_wide ? "c8" : std::string_view(header.code));
  require(known != std::end(kCodes), "the array's dtype, {}, is not one that a model can take", header.code);
  header.type = static_cast<DType>(known - kCodes);
  header.item_bytes = is_wide ? 16 : element_size(header.type);
  header.word_bytes = static_cast<size_t>(header.item_bytes / (header.type == DType::kComplex64 ? 2 : 1));
}

// Leaves `bytes` at the data.
Header take_header(std::string_view& bytes) {
  require(bytes.size() >= 12, "the .npy file is cut short");
  const int version = static_cast<uint8_t>(bytes[6]);
  require(version >= 1 && version <= 3, "version {} of the .npy format is not supported", version);
  const size_t length_bytes = version == 1 ? 2 : 4;
  const uint32_t length = number_at(bytes, 8, length_bytes);
  bytes.remove_prefix(8 + length_bytes);
  require(length <= bytes.size(), "the .npy file is cut short");
  const std::string_view text = bytes.substr(0, length);
  bytes.remove_prefix(length);

  Header header;
  parse_type(value_of(text, "descr"), header);
  header.is_fortran = value_of(text, "fortran_order").starts_with("True");
  header.shape = parse_shape(value_of(text, "shape"));
  return header;
}

// Writes the items row-major and little-endian.
void arrange(const Header& header, std::string_view data, char* to) {
  const auto size = static_cast<size_t>(header.item_bytes);
  const Shape& shape = header.shape;
  if (!header.is_fortran) copy_bytes(to, data.data(), data.size());
  for (int64_t item = 0; header.is_fortran && item < shape.elements(); ++item) {
    int64_t place = 0;
    int64_t rest = item;
    for (const int64_t dim : shape) {
      place = place * dim + rest % dim;
      rest /= dim;
    }
    copy_bytes(to + place * size, data.data() + item * size, size);
  }
  for (size_t word = 0; header.is_big_endian && word < data.size(); word += header.word_bytes) {
    std::reverse(to + word, to + word + header.word_bytes);
  }
}

Tensor read_strings(const Header& header, std::string_view data) {
  require(header.item_bytes != 0 || header.shape.elements() <= 1 << 20, kBadHeader);
  std::string items(data.size(), '\0');
  arrange(header, data, items.data());
  std::vector<std::string> strings(static_cast<size_t>(header.shape.elements()));
  const auto size = static_cast<size_t>(header.item_bytes);
  for (size_t index = 0; index < strings.size(); ++index) {
    const std::string_view item = std::string_view(items).substr(index * size, size);
    std::string& text = strings[index];
    if (header.word_bytes == 1) text = item;
    for (size_t word = 0; header.word_bytes == 4 && word < size; word += 4) append_utf8(text, number_at(item, word, 4));
    text.erase(text.find_last_not_of('\0') + 1);
  }
  return string_tensor(header.shape, strings);
}

Tensor read_numbers(const Header& header, std::string_view data) {
  Tensor tensor = make_tensor(header.type, header.shape);
  if (header.code == "c16") {
    Tensor parts = make_tensor(DType::kFloat64, {2 * tensor.elements()});
    arrange(header, data, parts.as<char>());
    copy_bytes(tensor.data, to_type(std::move(parts), DType::kFloat32).data, static_cast<size_t>(tensor.bytes()));
  } else {
    arrange(header, data, tensor.as<char>());
  }
  for (uint8_t& truth : std::span(tensor.as<uint8_t>(), header.type == DType::kBool ? data.size() : 0)) {
    truth = truth != 0 ? 1 : 0;
  }
  return tensor;
}

std::string write_header(const std::string& descr, const Shape& shape) {
  std::string dims;
  for (const int64_t dim : shape) dims += std::to_string(dim) + ", ";
  std::string text = "{'descr': '" + descr + "', 'fortran_order': False, 'shape': (" + dims + "), }";
  constexpr size_t kPrefixBytes = 10;
  text.resize(round_up<size_t>(kPrefixBytes + text.size() + 1, 64) - kPrefixBytes - 1, ' ');
  text += '\n';
  const char version_and_length[] = {1, 0, static_cast<char>(text.size() & 255), static_cast<char>(text.size() >> 8)};
  return std::string(kMagic).append(version_and_length, 4) + text;
}

std::string write_strings(const Tensor& tensor) {
  const std::span<const String> strings(tensor.as<String>(), static_cast<size_t>(tensor.elements()));
  size_t width = 1;
  for (const String& text : strings) width = std::max(width, text.size);
  std::string file = write_header("|S" + std::to_string(width), tensor.shape);
  for (const String& text : strings) file.append(view_of(text)).append(width - text.size, '\0');
  return file;
}

}  // namespace

bool is_npy(std::string_view bytes) { return bytes.starts_with(kMagic); }

Tensor read_npy(std::string_view bytes) {
  const Header header = take_header(bytes);
  const uint64_t needed = header.item_bytes * header.shape.elements();
  require(needed <= bytes.size(), "the .npy file is cut short: shape {} takes {} bytes, and {} are there", header.shape,
          needed, bytes.size());
  const std::string_view data = bytes.substr(0, static_cast<size_t>(needed));
  return header.type == DType::kString ? read_strings(header, data) : read_numbers(header, data);
}

std::string write_npy(const Tensor& tensor) {
  if (tensor.type == DType::kString) return write_strings(tensor);
  if (tensor.type == DType::kBFloat16) return write_npy(cast(tensor, DType::kFloat32));
  const std::string order = element_size(tensor.type) == 1 ? "|" : "<";
  std::string file = write_header(order + std::string(kCodes[static_cast<size_t>(tensor.type)]), tensor.shape);
  if (tensor.bytes() != 0) file.append(tensor.as<char>(), static_cast<size_t>(tensor.bytes()));
  return file;
}

}  // namespace thimble::cli
