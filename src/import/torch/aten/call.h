// One call of an ATen operator, with its arguments bound to names: what a mapping is written against.
#pragma once

#include "import/common/expression.h"
#include "import/torch/aten/lowering.h"

namespace thimble::torch {

using lower::Expr;

// What a signature's parameters were given. The names are parts of the signature.
using Bindings = std::vector<std::pair<std::string_view, Datum>>;

// A signature is its parameters in order, each NAME[:KINDS][?|=DEFAULT], as in "self dim:il? keepdim=0".
//
// "?" is a default of None, and any other default is a number or a word. KINDS tell overloads apart: b(ool), i(nt),
// f(loat), s(tr), t(ensor) and l(ist). "..." at the end takes any further arguments, which must change nothing.
// Keywords that speak only of devices and memory are dropped.
std::optional<Bindings> bind(std::string_view signature, const Arguments& arguments);

class Call {
 public:
  Call(Scope& within, Bindings bindings) : scope(within), b(within.builder()), bindings_(std::move(bindings)) {}

  // None if the signature has no such parameter.
  const Datum& operator[](std::string_view name) const;
  bool has(std::string_view name) const { return !(*this)[name].is_none(); }
  // Whether this is Python's arithmetic rather than PyTorch's.
  bool is_on_numbers() const;
  // What to keep for lowering a view again: all but `self`, and with lists as they are now.
  Bindings snapshot() const;

  // A tensor or a number.
  Expr value(std::string_view name) const { return {b, (*this)[name].value(scope)}; }
  Expr value(std::string_view name, const Encoding& encoding) const;
  Expr self() const { return value("self"); }
  // Absent for None.
  Value optional(std::string_view name) const { return has(name) ? Value(value(name)) : Value::kAbsent; }
  Values values(std::string_view name) const;
  // A list of ints, or one, as an int64 vector. They may be computed.
  Expr vector(std::string_view name) const { return vector_of(listed(name)); }
  Expr vector_of(const Data& items) const;
  // A list's items; one thing as a list of one; None as empty.
  Data listed(std::string_view name) const;

  // These must be known before the model runs.
  bool flag(std::string_view name) const { return has(name) && number(name).as_bool(); }
  int64_t integer(std::string_view name) const { return number(name).as_int(); }
  double real(std::string_view name) const { return number(name).as_real(); }
  float single(std::string_view name) const { return static_cast<float>(real(name)); }
  const std::string& text(std::string_view name) const { return (*this)[name].as_string(); }
  Dims integers(std::string_view name) const;
  // One stands for all, and none gives none.
  Dims integers(std::string_view name, size_t count) const;
  // The `dtype` argument, if there is one.
  DType dtype(DType otherwise) const;
  // The place of a string argument among these words.
  size_t choice(std::string_view name, std::initializer_list<std::string_view> words) const;

  // An axis of x, or with `added` of a tensor that has more. It counts from the start if the rank is known. A tensor of
  // rank 0 has the axis 0.
  int axis(int64_t given, Value x, int added = 0) const;
  int axis(std::string_view name, Value x, int added = 0) const { return axis(integer(name), x, added); }
  Dims axes(std::string_view name, Value x) const;

  Expr expr(Value value) const { return {b, value}; }
  Datum tensor(Value value) const { return Tensor(scope, value); }
  Datum tuple(const Values& values) const;
  // An int, known if it can be.
  Datum size(Value x, int axis) const;
  // Another operator of the aten namespace.
  Datum aten(std::string_view name, Data arguments) const;

  Scope& scope;
  Builder& b;

 private:
  // A tensor of one element serves as a number.
  Datum number(std::string_view name) const { return as_number((*this)[name]); }
  Datum as_number(const Datum& datum) const;

  Bindings bindings_;
};

// The type of the indices and counts that operators give.
inline constexpr DType kIndex = DType::kInt64;

// One overload of the operators that `names` lists. Those of the aten namespace go without it. A Value comes back as a
// new tensor or, in Python's arithmetic, as a number.
struct Mapping {
  constexpr Mapping(const char* all_names, const char* parameters, Value (*lowering)(Call&))
      : names(all_names), signature(parameters), to_value(lowering) {}
  constexpr Mapping(const char* all_names, const char* parameters, Datum (*lowering)(Call&))
      : names(all_names), signature(parameters), to_datum(lowering) {}

  const char* names;
  const char* signature;
  Value (*to_value)(Call&) = nullptr;
  Datum (*to_datum)(Call&) = nullptr;
};

// The words of a text.
std::vector<std::string_view> words_of(std::string_view text);

}  // namespace thimble::torch
