// The zip file that torch.jit.save, torch.export.save and torch.save all write.
#pragma once

#include <map>
#include <string_view>

#include "graph/graph.h"

namespace thimble::torch {

// Entries are named without the folder that holds them all, as in "data.pkl".
class Archive {
 public:
  // Whether the bytes start like a zip file, damaged or not.
  static bool is_zip(std::span<const std::byte> bytes);
  // The bytes must outlast this and all that is read from it.
  explicit Archive(std::span<const std::byte> bytes);
  // For an archive within an archive. What is read from it keeps the bytes alive.
  explicit Archive(Constant bytes);

  bool has(std::string_view name) const { return entries_.contains(name); }
  // In sorted order.
  std::vector<std::string> names() const;
  // A stored entry is used where it lies, and a compressed one is inflated at each call.
  Constant read(std::string_view name) const;
  std::string read_text(std::string_view name) const;

 private:
  struct Entry {
    uint64_t method = 0;
    uint64_t packed_size = 0;
    uint64_t size = 0;
    uint64_t header = 0;
  };

  Constant file_;
  std::map<std::string, Entry, std::less<>> entries_;
};

}  // namespace thimble::torch
