// Hashes, and a table of entries that are found by them.
#pragma once

#include <cstdint>
#include <span>
#include <utility>

namespace thimble::opencl {

using ByteSpan = std::span<const std::byte>;

template <class T>
ByteSpan bytes_of(const T& object) {
  return std::as_bytes(std::span(&object, 1));
}

// FNV-1a. A change to any one byte changes the result.
inline uint64_t hash(ByteSpan bytes, uint64_t seed = 0xCBF29CE484222325) {
  for (const std::byte byte : bytes) seed = (seed ^ static_cast<uint8_t>(byte)) * 0x100000001B3;
  return seed;
}

// An Entry has `uint64_t key` and `Entry* chained`. The table does not own it.
template <class Entry>
class HashTable {
 public:
  void add(Entry& entry) { entry.chained = std::exchange(chains_[chain_of(entry.key)], &entry); }

  // The latest with this key that `matches`, or null.
  template <class Predicate>
  Entry* find(uint64_t key, const Predicate& matches) const {
    Entry* entry = chains_[chain_of(key)];
    while (entry != nullptr && (entry->key != key || !matches(*entry))) entry = entry->chained;
    return entry;
  }
  Entry* find(uint64_t key) const {
    return find(key, [](const Entry& /*entry*/) { return true; });
  }

  template <class Visitor>
  void for_each(const Visitor& visit) const {
    for (Entry* entry : chains_) {
      for (; entry != nullptr; entry = entry->chained) visit(*entry);
    }
  }

 private:
  // Keys may be addresses, whose low bits are all alike.
  static size_t chain_of(uint64_t key) { return static_cast<size_t>(key * 0x9E3779B97F4A7C15 >> 56); }

  Entry* chains_[256] = {};
};

}  // namespace thimble::opencl
