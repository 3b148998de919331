#include "import/tflite/table_draft.h"

#include <flatbuffers/flatbuffers.h>

#include <algorithm>

#include "base/memory.h"

namespace thimble::tflite {

class TableWriter {
 public:
  std::vector<std::byte> write(const TableDraft& root) {
    builder_.Finish(add_table(root));
    const Bytes bytes = std::as_bytes(std::span(builder_.GetBufferPointer(), builder_.GetSize()));
    return {bytes.begin(), bytes.end()};
  }

 private:
  using Offset = flatbuffers::Offset<void>;
  using Kind = TableDraft::Kind;

  // A table is written after all that it points to.
  Offset add_table(const TableDraft& table) {
    std::vector<Offset> targets;
    for (const TableDraft::Entry& entry : table.entries_) targets.push_back(add_target(entry));
    const flatbuffers::uoffset_t start = builder_.StartTable();
    for (size_t index = 0; index < targets.size(); ++index) {
      const TableDraft::Entry& entry = table.entries_[index];
      const auto field = flatbuffers::FieldIndexToOffset(static_cast<flatbuffers::voffset_t>(entry.slot));
      entry.kind == Kind::kNumber ? add_number(field, entry.bytes) : builder_.AddOffset(field, targets[index]);
    }
    return builder_.EndTable(start);
  }

  // A Table reads only a field's own bytes, which are the first of these.
  void add_number(flatbuffers::voffset_t field, Bytes bytes) {
    uint64_t number = 0;
    copy_bytes(&number, bytes.data(), bytes.size());
    builder_.TrackField(field, builder_.PushElement(number));
  }

  Offset add_target(const TableDraft::Entry& entry) {
    if (entry.kind == Kind::kNumber) return {};
    if (entry.kind == Kind::kList) {
      uint8_t* room = nullptr;
      const Offset list =
          builder_.CreateUninitializedVector(entry.bytes.size() / entry.element_size, entry.element_size, &room);
      copy_bytes(room, entry.bytes.data(), entry.bytes.size());
      return list;
    }
    std::vector<Offset> tables;
    for (const TableDraft& table : entry.tables) tables.push_back(add_table(table));
    return entry.kind == Kind::kTable ? tables[0] : builder_.CreateVector(tables).Union();
  }

  flatbuffers::FlatBufferBuilder builder_;
};

void TableDraft::add(int slot, Kind kind, size_t element_size, Bytes bytes) {
  entries_.push_back({slot, kind, element_size, {bytes.begin(), bytes.end()}});
}

void TableDraft::set(TableField field, TableDraft table) {
  entries_.push_back({.slot = static_cast<int>(field), .kind = Kind::kTable, .tables = {std::move(table)}});
}

void TableDraft::set(TablesField field, std::vector<TableDraft> tables) {
  entries_.push_back({.slot = static_cast<int>(field), .kind = Kind::kTables, .tables = std::move(tables)});
}

std::vector<std::byte> TableDraft::write() const { return TableWriter().write(*this); }

}  // namespace thimble::tflite
