// A FlatBuffers table, read by field slot, with every access verified.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "graph/error.h"

namespace thimble::tflite {

using Bytes = std::span<const std::byte>;

// A number or a bool, and what it is if the file leaves it out.
template <class T>
struct Field {
  int slot;
  T fallback = {};
};

// A vector; strings and tables have fields of their own.
template <class T>
struct ListField {
  int slot;
};
enum class TextField : uint8_t {};
enum class TableField : uint8_t {};
enum class TablesField : uint8_t {};

// Throws the one error for a file whose structure leads outside itself.
void expect_intact(bool condition);

// An absent table, list or text reads as an empty one.
class Table {
 public:
  Table() = default;
  // The buffer is aligned to 4 bytes, and outlasts all that is read from it.
  static Table root(Bytes buffer);

  explicit operator bool() const { return start_ != nullptr; }

  template <class T>
  T operator[](Field<T> field) const {
    const std::byte* place = find(field.slot, sizeof(T));
    if (place == nullptr) return field.fallback;
    if constexpr (std::is_same_v<T, bool>) return *place != std::byte{0};
    T value;
    __builtin_memcpy(&value, place, sizeof(T));
    return value;
  }

  template <class T>
    requires(sizeof(T) <= 4)
  std::span<const T> operator[](ListField<T> field) const {
    const Bytes bytes = list(field.slot, sizeof(T));
    return {reinterpret_cast<const T*>(bytes.data()), bytes.size() / sizeof(T)};
  }
  // A copy, since files do not always align these.
  std::vector<int64_t> operator[](ListField<int64_t> field) const;
  std::string_view operator[](TextField field) const;
  Table operator[](TableField field) const;
  std::vector<Table> operator[](TablesField field) const;

 private:
  Table(Bytes buffer, const std::byte* start);

  const std::byte* find(int slot, size_t size) const;
  // Where the offset that is stored at `place` leads.
  const std::byte* follow(const std::byte* place) const;
  Bytes list(int slot, size_t element_size) const;

  Bytes buffer_;
  const std::byte* start_ = nullptr;
};

}  // namespace thimble::tflite
