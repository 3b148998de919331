// Lowers a node whose operator the user has registered, whatever its format.
#pragma once

#include "graph/builder.h"

namespace thimble::lower {

// Whether there is one of this name. It then takes the place of any mapping.
bool is_registered(CustomOperators operators, std::string_view op);
// Of a registered operator: thimble_operator's lists. The first has at least one name, which may be "".
std::vector<std::string_view> output_names(CustomOperators operators, std::string_view op);
std::vector<std::string_view> argument_names(CustomOperators operators, std::string_view op);

class CustomLowering {
 public:
  // The operator is registered.
  CustomLowering(Builder& builder, std::string_view op) : b_(builder), names_{std::string(op)} {}

  // It may be absent.
  void add_input(Value input);

  void set_constant(std::string_view name, Value constant);
  // T is int64_t, double or std::string.
  template <class T>
  void set(std::string_view name, T value) {
    set_constant(name, b_.constant(type_of<T>(), {}, Constant::own(std::vector{std::move(value)})));
  }
  template <class T>
  void set_list(std::string_view name, std::vector<T> values) {
    const Dims dims = {std::ssize(values)};
    set_constant(name, b_.constant(type_of<T>(), dims, Constant::own(std::move(values))));
  }
  void set_list(std::string_view name, const std::vector<float>& values) {
    set_list(name, std::vector<double>(values.begin(), values.end()));
  }

  // Asks the shape function what the outputs are, and adds the node. `declared` is what the file says of them, if any.
  Values emit(std::vector<Encoding> declared = {});

 private:
  void require_room() const;
  template <class T>
  static constexpr DType type_of() {
    static_assert(std::is_same_v<T, int64_t> || std::is_same_v<T, double> || std::is_same_v<T, std::string>);
    return std::is_same_v<T, int64_t> ? DType::kInt64 : std::is_same_v<T, double> ? DType::kFloat64 : DType::kString;
  }

  Builder& b_;
  std::vector<std::string> names_;  // the operator's, then the attributes'
  Values inputs_;
  Values attributes_;
};

}  // namespace thimble::lower
