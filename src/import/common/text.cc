#include "import/common/text.h"

#include "import/common/shapes.h"

namespace thimble::lower {

Value text_constant(Builder& b, std::string_view text) {
  return b.constant(DType::kString, {}, Constant::own(std::vector<std::string>{std::string(text)}));
}

Value text_vector(Builder& b, std::vector<std::string> texts) {
  const Dims dims = {std::ssize(texts)};
  return b.constant(DType::kString, dims, Constant::own(std::move(texts)));
}

std::optional<std::vector<std::string>> known_texts(const Builder& b, Value value) {
  const std::optional<Constant>& constant = b.info(value).constant;
  if (!constant || b.type(value) != DType::kString) return std::nullopt;
  std::vector<std::string> texts;
  for (const String& string : constant->as<String>()) texts.emplace_back(std::string_view(string.data, string.size));
  return texts;
}

Units decode_text(Builder& b, Value strings, bool is_utf8, DType type) {
  const AttrWords attrs = encode_attrs(TextUnitAttrs{is_utf8 ? 1 : 0});
  const Values made = b.emit_many(Op::kDecodeText, attrs, {strings}, {type, DType::kInt32, DType::kInt32});
  for (const Value vector : made) b.assume_dims(vector, {kUnknownDim});
  return {{b, made[0]}, Rows::from_splits(b, made[1]), {b, made[2]}};
}

Expr encode_text(Value units, const Rows& rows, bool is_utf8) {
  const Value strings =
      rows.b.emit(Op::kEncodeText, TextUnitAttrs{is_utf8 ? 1 : 0}, {units, rows.splits}, DType::kString);
  rows.b.assume_dims(strings, {kUnknownDim});
  return {rows.b, strings};
}

Expr join_rows(Value strings, const Rows& rows, Value separator) {
  const Value joined = rows.b.emit(Op::kJoinText, {}, {strings, rows.splits, separator});
  rows.b.assume_dims(joined, {kUnknownDim});
  return {rows.b, joined};
}

Value join_each(Builder& b, const Values& parts, Value separator) {
  Value model = parts.at(0);
  for (size_t index = 1; index < parts.size(); ++index) model = b.broadcast(model, b.shape(parts[index]));
  Values columns;
  for (const Value part : parts) columns.push_back(b.reshape(b.broadcast(part, b.shape(model)), Dims{-1, 1}));
  const Rows rows = Rows::regular(b, element_count(b, model), index_scalar(b, std::ssize(parts)));
  return shaped_like(b, join_rows(b.reshape(b.concat(columns, 1), Dims{-1}), rows, separator), model);
}

Expr map_elements(Builder& b, Op op, AttrWords attrs, const Values& inputs, DType type) {
  const Value mapped = b.emit(op, std::move(attrs), inputs, type);
  if (const std::optional<Dims> dims = b.info(inputs[0]).dims) b.assume_dims(mapped, *dims);
  return {b, mapped};
}

Value shaped_like(Builder& b, Value values, Value model) { return b.reshape(values, b.shape(model)); }

}  // namespace thimble::lower
