// The operators on strings, which are all known before the model runs, and on errors.
#include <locale>
#include <sstream>

#include "import/torch/script/builtins.h"
#include "ops/movement.h"

namespace thimble::torch::script {
namespace {

using Kind = Datum::Kind;

// Builds a string, or a Message if only a run could tell some part of it.
class Writer {
 public:
  explicit Writer(Budget& budget) : budget_(budget) { stream_.imbue(std::locale::classic()); }

  void write_text(std::string_view text) {
    budget_.spend(text.size() / 8);
    stream_ << text;
  }

  void write(const Datum& datum) {
    const Budget::Level level(budget_);
    if (datum.kind() == Kind::kString) return write_text(datum.as_string());
    if (datum.is_none()) return write_text("None");
    if (datum.is_sequence() && runtime_list(datum) == nullptr) return write_items(datum);
    if (datum.is_number() && datum.is_known()) return write_number(datum);
    const Message* message = held<Message>(datum);
    write_text(message != nullptr ? std::string_view(message->text) : "?");
    is_whole_ = false;
    has_unknown_ |= held<Unknown>(datum) != nullptr;
  }

  Datum result() const {
    if (is_whole_) return Datum::string(stream_.str());
    if (has_unknown_) return wrap(Unknown());
    Message message;
    message.text = stream_.str();
    return wrap(std::move(message));
  }

  std::string text() const { return stream_.str(); }

 private:
  void write_items(const Datum& sequence) {
    const bool is_list = sequence.kind() == Kind::kList;
    write_text(is_list ? "[" : "(");
    for (const Datum& item : sequence.items()) {
      if (&item != sequence.items().data()) write_text(", ");
      write(item);
    }
    write_text(is_list ? "]" : ")");
  }

  void write_number(const Datum& number) {
    if (number.kind() == Kind::kBool) return write_text(number.as_bool() ? "True" : "False");
    number.kind() == Kind::kInt ? stream_ << number.as_int() : stream_ << number.as_real();
  }

  Budget& budget_;
  std::ostringstream stream_;
  bool is_whole_ = true;
  bool has_unknown_ = false;
};

Datum concatenate(Flow& flow, const Data& arguments) {
  Writer writer(flow.budget());
  for (const Datum& argument : arguments) writer.write(argument);
  return writer.result();
}

Datum format(Flow& flow, const Data& arguments) {
  Writer writer(flow.budget());
  std::string_view rest = arguments[0].as_string();
  for (size_t next = 1, gap = 0; (gap = rest.find("{}")) != std::string_view::npos; ++next) {
    expect(next < arguments.size(), "a format has too few arguments");
    writer.write_text(rest.substr(0, gap));
    writer.write(arguments[next]);
    rest.remove_prefix(gap + 2);
  }
  writer.write_text(rest);
  return writer.result();
}

Datum join_text(Flow& flow, const Data& arguments) {
  Writer writer(flow.budget());
  for (const Datum& item : arguments[1].items()) {
    if (&item != arguments[1].items().data()) writer.write(arguments[0]);
    writer.write(item);
  }
  return writer.result();
}

Datum slice(Flow& flow, const Data& arguments) {
  const std::string& text = arguments[0].as_string();
  const auto given = [&](size_t index, int64_t fallback) {
    return index < arguments.size() && !arguments[index].is_none() ? arguments[index].as_int() : fallback;
  };
  const int64_t step = given(3, 1);
  expect(step != 0, "the step of a slice must not be zero");
  const int64_t far = step > 0 ? INT32_MAX : INT32_MIN;
  const SliceRange range(std::ssize(text), given(1, -far), given(2, far), step);
  flow.budget().spend(text.size() / 8);
  std::string part;
  for (int64_t index = 0; index < range.count; ++index)
    part += text[static_cast<size_t>(range.first + index * range.step)];
  return Datum::string(part);
}

template <char kFirst, char kLast>
Datum change_case(Flow& flow, const Data& arguments) {
  std::string text = arguments[0].as_string();
  flow.budget().spend(text.size() / 8);
  for (char& letter : text) letter = letter >= kFirst && letter <= kLast ? static_cast<char>(letter ^ ' ') : letter;
  return Datum::string(text);
}

Datum raise_exception(Flow& flow, const Data& arguments) {
  Writer writer(flow.budget());
  writer.write(arguments[0]);
  const bool has_class = arguments.size() > 1 && arguments[1].kind() == Kind::kString;
  std::string name = has_class ? arguments[1].as_string() : "an exception";
  name.erase(0, name.rfind('.') + 1);
  throw Error(invalid_argument("the model raises {}{}{}", name, writer.text().empty() ? "" : ": ", writer.text()));
}

template <bool kWanted>
Datum compare(Flow& /*flow*/, const Data& arguments) {
  if (held<Message>(arguments[0]) != nullptr || held<Message>(arguments[1]) != nullptr) {
    throw Error(unsupported("text must be known before the model runs"));
  }
  return Datum::boolean((arguments[0] == arguments[1]) == kWanted);
}

Datum nothing(Flow& /*flow*/, const Data& /*arguments*/) { return {}; }

const std::string& text(const Data& arguments, size_t index) { return arguments[index].as_string(); }

constexpr Builtin kBuiltins[] = {
    {"aten.str", 1, concatenate},
    {"str.add", 2, concatenate},
    {"object.add", 2, concatenate},
    {"str.format", 1, format, 1},
    {"str.join", 2, join_text},
    {"str.slice", 1, slice},
    {"str.lower", 1, change_case<'A', 'Z'>},
    {"str.upper", 1, change_case<'a', 'z'>},
    {"str.len", 1, [](Flow&, const Data& a) { return Datum::integer(std::ssize(text(a, 0))); }},
    {"str.startswith", 2, [](Flow&, const Data& a) { return Datum::boolean(text(a, 0).starts_with(text(a, 1))); }},
    {"str.endswith", 2, [](Flow&, const Data& a) { return Datum::boolean(text(a, 0).ends_with(text(a, 1))); }},
    {"str.find", 2,
     [](Flow&, const Data& a) { return Datum::integer(static_cast<ptrdiff_t>(text(a, 0).find(text(a, 1)))); }},
    {"str.eq", 2, compare<true>},
    {"str.ne", 2, compare<false>},
    {"object.eq", 2, compare<true>},
    {"object.ne", 2, compare<false>},
    {"None.eq", 2, compare<true>},
    {"None.ne", 2, compare<false>},
    {"aten.__is__", 2, compare<true>},
    {"aten.__isnot__", 2, compare<false>},
    {"prim.RaiseException", 1, raise_exception, 0},
    {"thimble.refuse", 1, [](Flow&, const Data& a) -> Datum { throw Error(unsupported("{}", text(a, 0))); }},
    {"aten.warn", 0, nothing, 0},
    {"prim.Print", 0, nothing, 0},
    {"aten.set_grad_enabled", 0, nothing, 0},
};

}  // namespace

std::span<const Builtin> text_builtins() { return kBuiltins; }

}  // namespace thimble::torch::script
