// Taking strings apart and putting them together.
#include "ops/text.h"

#include "ops/checks.h"

namespace thimble {
namespace {

constexpr int32_t kNotUtf8 = -1;

// One string for each row that input 1 marks off in input 0.
Status infer_rows(const Node& node) {
  THIMBLE_TRY(require_rank(node.input(0), 1, "the input"));
  THIMBLE_TRY(require_rank(node.input(1), 1, "the splits"));
  THIMBLE_TRY(require_indices(node.input(1), "the splits"));
  node.output().shape = {node.input(1).shape[0] - 1};
  return require_strings(node.output(), "the output");
}

Status find_row(const Node& node, int64_t row, int64_t& first, int64_t& end) {
  first = load_int(node.input(1), row);
  end = load_int(node.input(1), row + 1);
  THIMBLE_REQUIRE(first >= 0 && first <= end && end <= node.input(0).elements(), "a row from {} to {} is out of range",
                  first, end);
  return {};
}

void put_utf8(TextSink& sink, uint32_t code) {
  const int more = (code >= 0x80 ? 1 : 0) + (code >= 0x800 ? 1 : 0) + (code >= 0x10000 ? 1 : 0);
  sink.put(static_cast<char>(more == 0 ? code : (0xFF80 >> more) | (code >> (6 * more))));
  for (int left = more - 1; left >= 0; --left) sink.put(static_cast<char>(0x80 | ((code >> (6 * left)) & 0x3F)));
}

// How many bytes of separator start here.
size_t separator_at(std::string_view text, size_t at, std::string_view separator, Separator kind) {
  if (kind == Separator::kAnyByte) return std::count(separator.begin(), separator.end(), text[at]) != 0 ? 1 : 0;
  if (separator.empty()) return std::find_if_not(text.begin() + at, text.end(), is_space) - (text.begin() + at);
  const bool matches = separator.size() <= text.size() - at && part_of(text, at, at + separator.size()) == separator;
  return matches ? separator.size() : 0;
}

void split(std::string_view text, std::string_view separator, const SplitTextAttrs& attrs,
           FunctionRef<void(std::string_view)> add) {
  const bool is_any = attrs.separator == Separator::kAnyByte;
  if (is_any && (separator.empty() || text.empty())) {
    for (size_t at = 0; at < text.size(); ++at) add(part_of(text, at, at + 1));
    return;
  }
  const bool skips_empty = attrs.skips_empty != 0 || separator.empty();
  size_t start = 0;
  int64_t pieces = 0;
  for (size_t at = 0; at < text.size() && (attrs.max_splits <= 0 || pieces < attrs.max_splits);) {
    const size_t size = separator_at(text, at, separator, attrs.separator);
    if (size != 0 && (at > start || !skips_empty)) {
      add(part_of(text, start, at));
      ++pieces;
    }
    at += std::max<size_t>(size, 1);
    if (size != 0) start = at;
  }
  const bool has_last = start < text.size() || !skips_empty;
  if (has_last) add(part_of(text, start, text.size()));
  // With white space, TensorFlow always gives what follows the last piece allowed, even if that is nothing.
  if (separator.empty() && attrs.max_splits > 0 && pieces + (has_last ? 1 : 0) == attrs.max_splits) add({});
}

}  // namespace

Status require_strings(const Tensor& tensor, const char* what) {
  THIMBLE_REQUIRE(tensor.type == DType::kString, "{} must be strings, not {}", what, tensor.type);
  return {};
}

Status require_one_string(const Tensor& tensor, const char* what) {
  THIMBLE_REQUIRE(tensor.type == DType::kString && tensor.elements() == 1, "{} must be one string, not {} {}", what,
                  tensor.type, tensor.shape);
  return {};
}

int32_t take_utf8(std::string_view text, size_t& at) {
  const auto lead = static_cast<uint8_t>(text[at++]);
  if (lead < 0x80) return lead;
  if (lead < 0xC2 || lead > 0xF4) return kNotUtf8;
  const int more = lead < 0xE0 ? 1 : lead < 0xF0 ? 2 : 3;
  // The second byte's range rules out needlessly long forms, surrogates and what is past U+10FFFF.
  int low = lead == 0xE0 ? 0xA0 : lead == 0xF0 ? 0x90 : 0x80;
  int high = lead == 0xED ? 0x9F : lead == 0xF4 ? 0x8F : 0xBF;
  int32_t code = lead & (0x3F >> more);
  for (int taken = 0; taken < more; ++taken, low = 0x80, high = 0xBF) {
    const int next = at < text.size() ? static_cast<uint8_t>(text[at]) : 0;
    if (next < low || next > high) return kNotUtf8;
    code = code << 6 | (next & 0x3F);
    ++at;
  }
  return code;
}

Status write_strings(const Tensor& output, Workspace& workspace, FunctionRef<Status(int64_t, TextSink&)> write) {
  for (int64_t index = 0; index < output.elements(); ++index) {
    TextSink measure;
    THIMBLE_TRY(write(index, measure));
    THIMBLE_TRY(workspace.spend(measure.size));
    TextSink fill;
    THIMBLE_TRY(workspace.strings.make(fill.to, measure.size));
    THIMBLE_TRY(write(index, fill));
    output.as<String>()[index] = {fill.to, static_cast<size_t>(fill.size)};
  }
  return {};
}

Status infer_decode_text(const Node& node) {
  for (const Tensor* output : node.outputs) THIMBLE_TRY(require_indices(*output, "the outputs"));
  return require_strings(node.input(0), "the input");
}

Status evaluate_decode_text(const Node& node, Workspace& workspace) {
  const Tensor& x = node.input(0);
  const bool is_utf8 = node.attrs<TextUnitAttrs>().is_utf8 != 0;
  THIMBLE_TRY(node.output(1).allocate({x.elements() + 1}));
  store_int(node.output(1), 0, 0);
  for (const bool stores : {false, true}) {
    int64_t count = 0;
    for (int64_t index = 0; index < x.elements(); ++index) {
      const std::string_view text = text_at(x, index);
      THIMBLE_TRY(workspace.spend(text.size()));
      for (size_t at = 0; at < text.size(); ++count) {
        if (stores) store_int(node.output(2), count, static_cast<int64_t>(at));
        const int32_t unit = is_utf8 ? take_utf8(text, at) : static_cast<uint8_t>(text[at++]);
        if (stores) store_int(node.output(0), count, unit);
      }
      store_int(node.output(1), index + 1, count);
    }
    if (stores) break;
    THIMBLE_TRY(node.output(0).allocate({count}));
    THIMBLE_TRY(node.output(2).allocate({count}));
  }
  return {};
}

Status infer_encode_text(const Node& node) {
  THIMBLE_TRY(require_indices(node.input(0), "the units"));
  return infer_rows(node);
}

Status evaluate_encode_text(const Node& node, Workspace& workspace) {
  const bool is_utf8 = node.attrs<TextUnitAttrs>().is_utf8 != 0;
  return write_strings(node.output(), workspace, [&](int64_t row, TextSink& sink) -> Status {
    int64_t at = 0;
    int64_t end = 0;
    THIMBLE_TRY(find_row(node, row, at, end));
    for (; at < end; ++at) {
      const int64_t unit = load_int(node.input(0), at);
      THIMBLE_REQUIRE(!is_utf8 || (unit >= 0 && unit <= 0x10FFFF && unit >> 11 != 0xD800 >> 11),
                      "{} is not a code point", unit);
      is_utf8 ? put_utf8(sink, static_cast<uint32_t>(unit)) : sink.put(static_cast<char>(unit));
    }
    return {};
  });
}

Status infer_join_text(const Node& node) {
  THIMBLE_TRY(require_strings(node.input(0), "the input"));
  THIMBLE_TRY(require_one_string(node.input(2), "the separator"));
  return infer_rows(node);
}

Status evaluate_join_text(const Node& node, Workspace& workspace) {
  return write_strings(node.output(), workspace, [&](int64_t row, TextSink& sink) -> Status {
    int64_t first = 0;
    int64_t end = 0;
    THIMBLE_TRY(find_row(node, row, first, end));
    for (int64_t at = first; at < end; ++at) {
      if (at != first) sink.put(text_at(node.input(2), 0));
      sink.put(text_at(node.input(0), at));
    }
    return {};
  });
}

Status infer_split_text(const Node& node) {
  THIMBLE_TRY(require_known(node.attrs<SplitTextAttrs>().separator));
  THIMBLE_TRY(require_strings(node.input(0), "the input"));
  THIMBLE_TRY(require_one_string(node.input(1), "the separator"));
  THIMBLE_TRY(require_strings(node.output(), "the output"));
  return require_indices(node.output(1), "the splits");
}

Status evaluate_split_text(const Node& node, Workspace& workspace) {
  const Tensor& x = node.input(0);
  THIMBLE_TRY(node.output(1).allocate({x.elements() + 1}));
  store_int(node.output(1), 0, 0);
  for (const bool stores : {false, true}) {
    int64_t count = 0;
    for (int64_t index = 0; index < x.elements(); ++index) {
      THIMBLE_TRY(workspace.spend(text_at(x, index).size() * (uint64_t{1} + text_at(node.input(1), 0).size())));
      split(text_at(x, index), text_at(node.input(1), 0), node.attrs<SplitTextAttrs>(), [&](std::string_view piece) {
        if (stores) node.output().as<String>()[count] = {piece.data(), piece.size()};
        ++count;
      });
      store_int(node.output(1), index + 1, count);
    }
    if (!stores) THIMBLE_TRY(node.output().allocate({count}));
  }
  return {};
}

}  // namespace thimble
