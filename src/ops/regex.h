// Regular expressions over UTF-8, compiled ahead of time and matched without backtracking.
//
// MatchText(x, program [N, 3], rewrite?): whether each string has a match or, given `rewrite`, the string with its
//   matches replaced. In `rewrite`, \0 to \9 stand for groups and \\ for a backslash.
#pragma once

#include <cstdint>

namespace thimble {

// Stored in Programs: add at the end. Jumps count from the instruction itself.
enum class RegexOp : int32_t {
  kRanges,  // the next character is in one of the `first` kRange instructions that follow
  kRange,   // code points `first` to `second`
  kFork,    // prefers a jump by `first` to one by `second`
  kMark,    // group first / 2 starts here, or ends if `first` is odd
  kTextStart,
  kTextEnd,
  kLineStart,
  kLineEnd,
  kWordEdge,
  kNoWordEdge,
  kMatch,
};

struct RegexInstruction {
  RegexOp op = RegexOp::kMatch;
  int32_t first = 0;
  int32_t second = 0;
};

struct MatchTextAttrs {
  int32_t replaces_all = 1;
};

}  // namespace thimble
