#include "import/tflite/table.h"

#include <flatbuffers/flatbuffers.h>

#include <bit>

#include "base/memory.h"
#include "graph/quota.h"

namespace thimble::tflite {
namespace {

static_assert(std::endian::native == std::endian::little, "lists are used where they lie");
constexpr size_t kOffsetSize = sizeof(flatbuffers::uoffset_t);

const uint8_t* raw(const std::byte* place) { return reinterpret_cast<const uint8_t*>(place); }

const flatbuffers::Table& as_table(const std::byte* start) {
  return *reinterpret_cast<const flatbuffers::Table*>(start);
}

// A larger file keeps its weights after the flatbuffer.
flatbuffers::Verifier verifier(Bytes buffer) {
  return {raw(buffer.data()), std::min<size_t>(buffer.size(), FLATBUFFERS_MAX_BUFFER_SIZE - 1)};
}

}  // namespace

void expect_intact(bool condition) { expect(condition, "this TFLite file is cut short or damaged"); }

Table::Table(Bytes buffer, const std::byte* start) : buffer_(buffer), start_(start) {
  flatbuffers::Verifier checker = verifier(buffer);
  expect_intact(as_table(start).VerifyTableStart(checker));
}

Table Table::root(Bytes buffer) {
  Table whole;
  whole.buffer_ = buffer;
  return {buffer, whole.follow(buffer.data())};
}

const std::byte* Table::find(int slot, size_t size) const {
  if (start_ == nullptr) return nullptr;
  const auto field = flatbuffers::FieldIndexToOffset(static_cast<flatbuffers::voffset_t>(slot));
  const flatbuffers::voffset_t offset = as_table(start_).GetOptionalFieldOffset(field);
  if (offset == 0) return nullptr;
  expect_intact(verifier(buffer_).VerifyFieldStruct(raw(start_), offset, size, 1));
  return start_ + offset;
}

const std::byte* Table::follow(const std::byte* place) const {
  const flatbuffers::uoffset_t offset = verifier(buffer_).VerifyOffset(static_cast<size_t>(place - buffer_.data()));
  expect_intact(offset != 0);
  return place + offset;
}

Bytes Table::list(int slot, size_t element_size) const {
  const std::byte* place = find(slot, kOffsetSize);
  if (place == nullptr) return {};
  const std::byte* count = follow(place);
  expect_intact(verifier(buffer_).VerifyVectorOrString(raw(count), element_size));
  const size_t bytes = flatbuffers::ReadScalar<flatbuffers::uoffset_t>(count) * element_size;
  // Any number of tables may share one long list.
  Quota::spend(bytes / 8);
  return {count + kOffsetSize, bytes};
}

std::vector<int64_t> Table::operator[](ListField<int64_t> field) const {
  const Bytes bytes = list(field.slot, sizeof(int64_t));
  std::vector<int64_t> values(bytes.size() / sizeof(int64_t));
  copy_bytes(values.data(), bytes.data(), bytes.size());
  return values;
}

std::string_view Table::operator[](TextField field) const {
  const Bytes bytes = list(static_cast<int>(field), 1);
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

Table Table::operator[](TableField field) const {
  const std::byte* place = find(static_cast<int>(field), kOffsetSize);
  return place != nullptr ? Table(buffer_, follow(place)) : Table();
}

std::vector<Table> Table::operator[](TablesField field) const {
  const Bytes offsets = list(static_cast<int>(field), kOffsetSize);
  std::vector<Table> tables;
  tables.reserve(offsets.size() / kOffsetSize);
  for (size_t at = 0; at < offsets.size(); at += kOffsetSize) tables.push_back(Table(buffer_, follow(&offsets[at])));
  return tables;
}

}  // namespace thimble::tflite
