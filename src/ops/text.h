// Operators on strings. Rows of different lengths are their elements end to end, and `splits`: an integer vector that
// says where each row starts, and then where the last one ends.
//
// DecodeText(x): (units, splits, offsets): each string's bytes or code points, and the byte that each starts at. What
// is
//   not UTF-8 is -1, once for each longest run that could have started a character.
// EncodeText(units, splits): the reverse, as a vector.
// JoinText(x [N], splits, separator): each row as one string.
// SplitText(x, separator): (pieces, splits).
// HashText(x, key?): uint64. The key is two 64-bit integers.
// FormatNumber(x): as printf does. ParseNumber(x): decimal, with spaces around it allowed, in the output's type.
#pragma once

#include "base/function_ref.h"
#include "ops/op.h"

namespace thimble {

// For DecodeText and EncodeText.
struct TextUnitAttrs {
  int32_t is_utf8 = 0;
};

enum class Separator : int32_t {
  kWhole,    // an empty one is any run of white space, which does not count at either end
  kAnyByte,  // an empty one makes each byte a piece; an empty string has no pieces
  kCount
};

struct SplitTextAttrs {
  Separator separator = Separator::kWhole;
  int32_t skips_empty = 0;
  int32_t max_splits = 0;  // no limit unless positive
};

enum class HashFn : int32_t {
  kFingerprint,  // FarmHash's Fingerprint64
  kMurmur,       // MurmurHash64A, seeded with the first half of the key
  kSipHash,      // SipHash-2-4
  kCount
};

struct HashTextAttrs {
  HashFn function = HashFn::kFingerprint;
};

enum class Notation : int32_t { kFixed, kScientific, kShortest, kCount };

struct FormatNumberAttrs {
  Notation notation = Notation::kFixed;
  int32_t precision = 6;
  int32_t width = 0;
  int32_t pads_with_zeros = 0;
};

inline std::string_view text_at(const Tensor& strings, int64_t index) {
  return {strings.as<String>()[index].data, strings.as<String>()[index].size};
}

// Unlike substr, has no way to throw.
inline std::string_view part_of(std::string_view text, size_t first, size_t end) {
  return {text.data() + first, end - first};
}

inline bool is_space(char byte) { return byte == ' ' || (byte >= '\t' && byte <= '\r'); }

Status require_strings(const Tensor& tensor, const char* what);
Status require_one_string(const Tensor& tensor, const char* what);

// The code point that starts at `at`, which moves past it.
int32_t take_utf8(std::string_view text, size_t& at);

// Counts bytes, and stores them too if it has somewhere to.
struct TextSink {
  void put(std::string_view piece) {
    if (to != nullptr) copy_bytes(to + size, piece.data(), piece.size());
    size += piece.size();
  }
  void put(char byte) { put({&byte, 1}); }

  char* to = nullptr;
  uint64_t size = 0;
};

// Makes each string of the output by calling `write` twice with its index: to measure it, and to fill it.
Status write_strings(const Tensor& output, Workspace& workspace, FunctionRef<Status(int64_t, TextSink&)> write);

}  // namespace thimble
