#include "import/torch/aten/datum.h"

namespace thimble::torch {

Datum Datum::number(Scope& scope, Value value) {
  Builder& b = scope.builder();
  const DType type = b.type(value);
  expect(is_real(type), "a {} is not a real number", type);
  const bool is_fraction = is_float(type) || b.encoding(value).is_quantized();
  const Kind kind = is_fraction ? Kind::kFloat : type == DType::kBool ? Kind::kBool : Kind::kInt;
  if (b.info(value).dims != Dims()) value = b.reshape(value, Dims());
  value = b.cast(value, is_fraction ? DType::kFloat64 : kind == Kind::kInt ? DType::kInt64 : DType::kBool);
  if (!b.is_constant(value)) return {kind, scope.symbol(value)};
  return is_fraction ? real(b.known_reals(value)->front()) : Datum(kind, b.known_ints(value)->front());
}

Datum Datum::integers(const Dims& values) {
  Data items;
  for (const int64_t value : values) items.push_back(integer(value));
  return list(std::move(items));
}

const char* Datum::kind_name() const {
  static constexpr const char* kNames[] = {"None",   "bool", "int",   "float", "str",
                                           "Tensor", "list", "tuple", "dict",  "object"};
  return kNames[static_cast<size_t>(kind_)];
}

template <class T>
const T& Datum::get(const char* wanted) const {
  if (const T* held = std::get_if<T>(&held_)) return *held;
  if (!is_known()) throw Error(unsupported("{} is needed that is known before the model runs", wanted));
  throw Error(invalid_model("{} is needed, not {}", wanted, kind_name()));
}

int64_t Datum::as_int() const { return get<int64_t>("an int"); }

double Datum::as_real() const {
  return std::holds_alternative<int64_t>(held_) ? static_cast<double>(as_int()) : get<double>("a number");
}

const std::string& Datum::as_string() const { return get<std::string>("a str"); }

const Tensor& Datum::as_tensor() const { return get<Tensor>("a Tensor"); }

Data& Datum::items() const { return *get<std::shared_ptr<Data>>("a list or tuple"); }

Dict& Datum::entries() const { return *get<std::shared_ptr<Dict>>("a dict"); }

const std::shared_ptr<Object>& Datum::as_object() const { return get<std::shared_ptr<Object>>("an object"); }

Value Datum::value(Scope& scope) const {
  Builder& b = scope.builder();
  if (!is_known()) return scope.use(std::get<Symbol>(held_));
  if (kind_ == Kind::kBool) return b.scalar(as_real(), DType::kBool);
  if (kind_ == Kind::kInt) return b.constant(DType::kInt64, {}, Constant::own(Dims{as_int()}));
  if (kind_ == Kind::kFloat) return b.scalar(as_real(), DType::kFloat64);
  return as_tensor().read(scope);
}

}  // namespace thimble::torch
