// Makes a Table of what an interpreter has already parsed, so that the lowering reads it as it would a file's.
#pragma once

#include "import/tflite/table.h"

namespace thimble::tflite {

class TableDraft {
 public:
  template <class T>
  void set(Field<T> field, std::type_identity_t<T> value) {
    add(field.slot, Kind::kNumber, sizeof(T), std::as_bytes(std::span(&value, 1)));
  }
  template <class T>
  void set(ListField<T> field, std::type_identity_t<std::span<const T>> values) {
    add(field.slot, Kind::kList, sizeof(T), std::as_bytes(values));
  }
  void set(TableField field, TableDraft table);
  void set(TablesField field, std::vector<TableDraft> tables);

  // For Table::root.
  std::vector<std::byte> write() const;

 private:
  friend class TableWriter;
  enum class Kind : uint8_t { kNumber, kList, kTable, kTables };

  struct Entry {
    int slot;
    Kind kind;
    size_t element_size = 0;
    std::vector<std::byte> bytes = {};
    std::vector<TableDraft> tables = {};
  };

  void add(int slot, Kind kind, size_t element_size, Bytes bytes);

  std::vector<Entry> entries_;
};

}  // namespace thimble::tflite
