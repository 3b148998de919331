// Lowerings onto the runtime's operators for strings.
#pragma once

#include "import/common/rows.h"
#include "ops/text.h"

namespace thimble::lower {

// A string scalar, and a vector of them.
Value text_constant(Builder& b, std::string_view text);
Value text_vector(Builder& b, std::vector<std::string> texts);
// The elements of a string constant, or nothing if it is not one.
std::optional<std::vector<std::string>> known_texts(const Builder& b, Value value);

// The bytes or code points of a tensor's strings.
struct Units {
  Expr values;
  Rows rows;
  Expr offsets;
};

Units decode_text(Builder& b, Value strings, bool is_utf8, DType type = DType::kInt32);
// A vector with a string for each row.
Expr encode_text(Value units, const Rows& rows, bool is_utf8);
Expr join_rows(Value strings, const Rows& rows, Value separator);
// Element by element; the parts broadcast.
Value join_each(Builder& b, const Values& parts, Value separator);
// Any operator that gives one element for each of its first input's.
Expr map_elements(Builder& b, Op op, AttrWords attrs, const Values& inputs, DType type);
Value shaped_like(Builder& b, Value values, Value model);

// The int32 program of ops/regex.h for a pattern in RE2's syntax. Throws Refusal for what it cannot do.
Value compile_regex(Builder& b, std::string_view pattern, bool is_anchored);

}  // namespace thimble::lower
