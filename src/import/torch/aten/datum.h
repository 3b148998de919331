// What a variable of a PyTorch program holds while the program is lowered.
#pragma once

#include <variant>

#include "import/torch/aten/tensor.h"

namespace thimble::torch {

class Datum;
using Data = std::vector<Datum>;
// In the order of insertion.
using Dict = std::vector<std::pair<Datum, Datum>>;

// A module or another instance of a class: each reader derives its own.
struct Object {
  virtual ~Object() = default;
};

// As in TorchScript, an element type is an int (see types.h) and a device is a string. Copies of a list, dict or object
// are the same one. Asking for the wrong kind throws.
class Datum {
 public:
  enum class Kind { kNone, kBool, kInt, kFloat, kString, kTensor, kList, kTuple, kDict, kObject };

  Datum() = default;
  Datum(Tensor tensor) : kind_(Kind::kTensor), held_(std::move(tensor)) {}
  static Datum boolean(bool value) { return {Kind::kBool, int64_t{value}}; }
  static Datum integer(int64_t value) { return {Kind::kInt, value}; }
  static Datum real(double value) { return {Kind::kFloat, value}; }
  // The bool, int or float in a tensor of one element. It is known if that is a constant.
  static Datum number(Scope& scope, Value value);
  static Datum string(std::string text) { return {Kind::kString, std::move(text)}; }
  static Datum list(Data items) { return {Kind::kList, std::make_shared<Data>(std::move(items))}; }
  static Datum integers(const Dims& values);
  static Datum tuple(Data items) { return {Kind::kTuple, std::make_shared<Data>(std::move(items))}; }
  static Datum dict(Dict entries) { return {Kind::kDict, std::make_shared<Dict>(std::move(entries))}; }
  static Datum object(std::shared_ptr<Object> object) { return {Kind::kObject, std::move(object)}; }

  // Python's `is`, but numbers and strings compare by value.
  bool operator==(const Datum& other) const = default;
  Kind kind() const { return kind_; }
  // As Python spells it.
  const char* kind_name() const;
  bool is_none() const { return kind_ == Kind::kNone; }
  bool is_number() const { return kind_ >= Kind::kBool && kind_ <= Kind::kFloat; }
  bool is_tensor() const { return kind_ == Kind::kTensor; }
  bool is_sequence() const { return kind_ == Kind::kList || kind_ == Kind::kTuple; }
  // False only for a number that is computed as the model runs.
  bool is_known() const { return !std::holds_alternative<Symbol>(held_); }

  // These three take any known number, but a float is no int. One that is not known is refused as unsupported.
  bool as_bool() const { return as_real() != 0; }
  int64_t as_int() const;
  double as_real() const;
  const std::string& as_string() const;
  const Tensor& as_tensor() const;
  // Of a list or tuple.
  Data& items() const;
  Dict& entries() const;
  const std::shared_ptr<Object>& as_object() const;

  // A tensor's present elements, or a number as a bool, int64 or float64 of rank 0.
  Value value(Scope& scope) const;

 private:
  using Held = std::variant<std::monostate, int64_t, double, Symbol, std::string, Tensor, std::shared_ptr<Data>,
                            std::shared_ptr<Dict>, std::shared_ptr<Object>>;
  Datum(Kind kind, Held held) : kind_(kind), held_(std::move(held)) {}
  template <class T>
  const T& get(const char* wanted) const;

  Kind kind_ = Kind::kNone;
  Held held_;
};

}  // namespace thimble::torch
