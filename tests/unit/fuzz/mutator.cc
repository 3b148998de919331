#include "fuzz/mutator.h"

#include <bit>
#include <protozero/pbf_reader.hpp>

#include "import/torch/archive.h"
#include "support/zip.h"

namespace thimble::test {
namespace {

constexpr size_t kNone = SIZE_MAX;

// A part of a file. Two with the same context can stand in for each other.
struct Piece {
  std::string_view in(std::string_view file) const { return file.substr(start, end - start); }

  size_t start = 0;
  size_t end = 0;
  size_t context = 0;
  // For a field: where its value starts, past any length, and the field that holds it.
  size_t value = 0;
  size_t parent = kNone;
};
using Pieces = std::vector<Piece>;

// Adds nothing unless all of file[start, end) is a message.
void find_fields(std::string_view file, size_t start, size_t end, size_t parent, int depth, Pieces& fields) {
  const size_t first = fields.size();
  try {
    protozero::pbf_reader reader(file.data() + start, end - start);
    const auto place = [&] { return end - reader.length(); };
    for (size_t at = start; reader.next(); at = place()) {
      const size_t context = (parent != kNone ? fields[parent].context * 1009 : 0) + reader.tag_and_type();
      Piece field = {at, 0, context, place(), parent};
      if (reader.wire_type() == protozero::pbf_wire_type::length_delimited) {
        field.value = static_cast<size_t>(reader.get_view().data() - file.data());
      } else {
        reader.skip();
      }
      field.end = place();
      fields.push_back(field);
    }
  } catch (const protozero::exception&) {
    fields.resize(first);
  }
  for (size_t index = first, last = fields.size(); index < last && depth < 16; ++index) {
    // Trying a name as a message would mostly throw, which is slow.
    const Piece field = fields[index];
    const bool may_nest = (file[field.start] & 7) == 2 && field.value < field.end && (file[field.value] & 0xE5) <= 0x60;
    const std::string_view value = file.substr(field.value, field.end - field.value);
    const bool is_name = std::ranges::all_of(value, [](char byte) { return byte >= ' '; });
    if (may_nest && !is_name) find_fields(file, field.value, field.end, index, depth + 1, fields);
  }
}

Pieces fields_of(std::string_view file) {
  Pieces fields;
  find_fields(file, 0, file.size(), kNone, 0, fields);
  return fields;
}

std::string varint(uint64_t number) {
  std::string bytes;
  for (; number > 127; number >>= 7) bytes += static_cast<char>(number | 128);
  return bytes + static_cast<char>(number);
}

// The field with another value.
std::string refilled(std::string_view file, const Piece& field, const std::string& value) {
  size_t tag_end = field.start;
  while ((file[tag_end++] & 0x80) != 0) {
  }
  const std::string tag(file.substr(field.start, tag_end - field.start));
  return tag + (field.value != tag_end ? varint(value.size()) : "") + value;
}

// A piece's context is the word before it, or for a line its indentation.
Pieces pieces_of_text(std::string_view file) {
  const auto is_in_word = [](char byte) { return std::isalnum(byte & 127) != 0 || byte == '_' || byte == '-'; };
  Pieces pieces;
  Pieces open;
  size_t word = 0;
  for (size_t at = 0, end = 1, line = 0; at < file.size(); at = end++) {
    if (is_in_word(file[at])) {
      while (end < file.size() && is_in_word(file[end])) ++end;
      pieces.push_back({at, end, std::exchange(word, std::hash<std::string_view>()(file.substr(at, end - at)))});
    } else if (file[at] == '(' || file[at] == '[' || file[at] == '{') {
      open.push_back({at, 0, (!open.empty() && file[open.back().start] == '[' ? open.back().context : word) + 1});
    } else if ((file[at] == ')' || file[at] == ']' || file[at] == '}') && !open.empty()) {
      pieces.push_back({open.back().start, end, open.back().context});
      open.pop_back();
    } else if (file[at] == '\n') {
      pieces.push_back({line, end, file.find_first_not_of(' ', line) - line});
      line = end;
    }
  }
  return pieces;
}

// One of the donor's that could stand in for `piece`; if there is none, that piece itself.
std::string stand_in(Mutator& mutator, std::string_view file, const Piece& piece, std::string_view donor,
                     Pieces (*split)(std::string_view)) {
  const std::string_view source = mutator.below(2) == 0 ? file : donor;
  Pieces others = split(source);
  std::erase_if(others, [&](const Piece& other) { return other.context != piece.context; });
  return std::string(others.empty() ? piece.in(file) : others[mutator.below(others.size())].in(source));
}

uint32_t continue_crc32c(uint32_t state, char byte) {
  state ^= static_cast<uint8_t>(byte);
  for (int bit = 0; bit < 8; ++bit) state = (state >> 1) ^ ((state & 1) * 0x82F63B78);
  return state;
}

std::string stored_checksum(uint32_t state) { return little_endian(std::rotr(~state, 15) + 0xA282EAD8, 4); }

}  // namespace

ZipEntries unzipped(std::string_view file) try {
  const torch::Archive archive(std::as_bytes(std::span(file)));
  ZipEntries entries;
  for (const std::string& name : archive.names()) entries.emplace_back(name, archive.read_text(name));
  return entries;
} catch (const Error&) {
  return {};
}

int64_t Mutator::awkward_number() {
  if (below(2) == 0) return static_cast<int64_t>(below(14)) - 4;
  constexpr int kPowers[] = {4, 5, 6, 7, 8, 10, 15, 16, 20, 30, 31, 31, 32, 62, 63, 63};
  const uint64_t near_power = (uint64_t{1} << kPowers[below(std::size(kPowers))]) - below(2);
  return static_cast<int64_t>(below(4) == 0 ? 0 - near_power : near_power);
}

void Mutator::bytes(std::string& file, std::string_view donor) {
  if (scramble_ && below(2) == 0) return scramble_(file);
  const size_t at = below(file.size());
  if (below(4) == 0) {
    const size_t length = below(8);
    const std::string_view taken = donor.substr(below(donor.size()));
    file.replace(at, length, taken.substr(0, below(16)));
  } else if (!file.empty()) {
    file[at] = static_cast<char>(awkward_number());
  }
}

void Mutator::words(std::string& file, std::string_view donor) {
  if (file.size() < 4 || below(4) == 0) return bytes(file, donor);
  int32_t word = INT32_MAX;
  size_t at = 0;
  // Counts, sizes and choices are small, where weights and names are not.
  for (int tries = 0; tries < 16 && (word < -64 || word > 256); ++tries) {
    at = 4 * below(file.size() / 4);
    copy_bytes(&word, &file[at], 4);
  }
  const int64_t number = below(3) == 0 ? word + static_cast<int64_t>(below(5)) - 2 : awkward_number();
  file.replace(at, 4, little_endian(static_cast<uint32_t>(number), 4));
}

void Mutator::message(std::string& file, std::string_view donor) {
  const Pieces fields = fields_of(file);
  if (fields.empty() || below(16) == 0) return bytes(file, donor);
  const Piece* field = &fields[below(fields.size())];
  const std::string same(field->in(file));
  std::string changed;
  if (const size_t way = below(8); way < 3) {
    changed = (way == 0 ? same : "") + stand_in(*this, file, *field, donor, fields_of);
  } else if (way < 7) {
    std::string value = file.substr(field->value, field->end - field->value);
    if ((same[0] & 7) == 0) {
      value = varint(static_cast<uint64_t>(awkward_number()));
    } else {
      value.size() % 4 == 0 ? words(value, donor) : bytes(value, donor);
    }
    changed = refilled(file, *field, value);
  }
  for (; field->parent != kNone; field = &fields[field->parent]) {
    const Piece& parent = fields[field->parent];
    changed = refilled(file, parent,
                       file.substr(parent.value, field->start - parent.value) + changed +
                           file.substr(field->end, parent.end - field->end));
  }
  file.replace(field->start, field->end - field->start, changed);
}

void Mutator::text(std::string& file, std::string_view donor) {
  Pieces pieces = pieces_of_text(file);
  const size_t way = below(8);
  if (way < 3)
    std::erase_if(pieces, [&](const Piece& piece) { return file[piece.start] > '9' || file[piece.start] < '-'; });
  if (pieces.empty() || below(16) == 0) return bytes(file, donor);
  Piece piece = pieces[below(pieces.size())];
  const bool is_line = file[piece.end - 1] == '\n';
  std::string changed;
  if (way < 3) {
    changed = std::to_string(awkward_number());
  } else if (way < 7) {
    changed = way == 3 ? std::string(piece.in(file)) + (is_line ? "" : ",") : "";
    changed += stand_in(*this, file, piece, donor, pieces_of_text);
  } else if (!is_line && file[piece.end] == ',') {
    ++piece.end;
  } else if (!is_line && piece.start > 0 && file[piece.start - 1] == ',') {
    --piece.start;
  }
  file.replace(piece.start, piece.end - piece.start, changed);
}

// Changes the first block, which ends where the checksum of all before it follows.
void Mutator::checkpoint_index(std::string& file) {
  size_t end = 0;
  for (uint32_t state = UINT32_MAX; end + 4 < file.size() && file.substr(end, 4) != stored_checksum(state); ++end) {
    state = continue_crc32c(state, file[end]);
  }
  if (end == 0) return;
  file[below(end)] = static_cast<char>(awkward_number());
  uint32_t state = UINT32_MAX;
  for (const char byte : file.substr(0, end)) state = continue_crc32c(state, byte);
  file.replace(end, 4, stored_checksum(state));
}

void Mutator::zip(std::string& file, std::string_view donor) {
  ZipEntries entries = unzipped(file);
  if (entries.empty() || below(32) == 0) return bytes(file, donor);
  const auto is_code = [](std::string_view name) {
    return name.ends_with(".py") || name.starts_with("models/") || name.ends_with(".pb") || name.ends_with(".index");
  };
  size_t chosen = below(entries.size());
  for (size_t tries = below(4) * entries.size(); tries > 0 && !is_code(entries[chosen].first); --tries) {
    chosen = below(entries.size());
  }
  auto& [name, content] = entries[chosen];
  std::string kin;
  for (const auto& [other, others_content] : unzipped(donor)) {
    if (other == name || (kin.empty() && other.ends_with(".py") && name.ends_with(".py"))) kin = others_content;
  }
  if (name.ends_with(".py") || name.ends_with(".json")) {
    text(content, kin);
  } else if (name.ends_with(".index") && below(4) != 0) {
    checkpoint_index(content);
  } else {
    name.ends_with(".pb") ? message(content, kin) : bytes(content, kin);
  }
  file = zipped(entries);
}

}  // namespace thimble::test
