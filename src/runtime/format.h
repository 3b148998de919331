// The bytes of a .thimble file: a Header, a description in 32-bit words, then the constants. All is little-endian.
//
//   list<T>   a count, then that many T
//   text      a count of bytes, then the bytes and a NUL, padded to whole words
//   program   operator names: list<text>, variables: list<tensor>, list<subgraph>, inputs: list<port>, outputs likewise
//   subgraph  list<tensor>, inputs: list<index>, list<node>, outputs: list<index>
//   tensor    type, layout, quantized axis, scales: list<float>, zero points: list<int>, where its data starts (in
//             units of kDataUnit from the start of the file, or 0 if it is not a constant), dims: list<int>
//   node      index of its operator's name, name: text, attributes: list<word>, inputs and outputs: list<index>
//   port      names: list<text>, PortFlags, dims: list<int>, usual dims: list<int>
//
// Subgraph 0 is the model, and nodes are in the order that they run. The data of a string tensor is each element's
// length as a word, then all the bytes.
#pragma once

#include <bit>
#include <cstdint>

namespace thimble::format {

static_assert(std::endian::native == std::endian::little);

inline constexpr char kMagic[8] = {'T', 'H', 'I', 'M', 'B', 'L', 'E', '\x1A'};
inline constexpr uint32_t kVersion = 2;  // version 1 is the same, without Layout::kBytePanels
inline constexpr uint32_t kDataUnit = 16;
inline constexpr uint32_t kAbsent = UINT32_MAX;  // in place of an optional input
inline constexpr uint32_t kMaxNesting = 64;      // of subgraphs

struct Header {
  char magic[8];
  uint32_t version;
  uint32_t description_words;
  uint64_t file_bytes;
};

enum PortFlags : uint32_t {
  kHasRank = 1,
  kResizable = 2,  // any dimensions will do, whatever are declared
};

}  // namespace thimble::format
