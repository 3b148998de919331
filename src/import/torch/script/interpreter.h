// Follows TorchScript code, adding to a Graph whatever cannot be worked out before the model runs.
#pragma once

#include "import/torch/script/builtins.h"
#include "import/torch/script/package.h"

namespace thimble::torch::script {

// What following the code has shown.
struct Findings {
  // A call in the code, and the module that made it.
  using Sites = std::set<std::pair<std::string, const void*>>;
  std::map<std::string, Sites> operators;
  std::map<std::string, Sites> unsupported;
  bool lacks_operator = false;  // rather than just some use of one
  uint64_t statements = 0;
  // How many had been followed at the first sign that the inputs are not what the model was written for.
  std::optional<uint64_t> first_doubt;

  void doubt() { first_doubt = first_doubt.value_or(statements); }
};

class Interpreter {
 public:
  Interpreter(Package& package, Scope& root) : package_(package), flow_(root) {}

  Package& package() const { return package_; }
  Flow& flow() { return flow_; }
  Findings& findings() { return findings_; }

  Datum evaluate(const Expression& expression);
  // `surroundings` is None, or an Instance whose attributes the function sees as variables.
  Datum call(const Function& function, const Arguments& arguments, const Datum& surroundings = {});
  Datum call_method(const Datum& object, const std::string& name, Arguments arguments);
  // With no attributes yet.
  Datum new_instance(std::string_view class_name, std::string path = {});
  Datum enum_member(const Class& type, const Parameter& field);

  // The values of CONSTANTS.c0 and so on.
  Datum constants = Datum::tuple({});
  // Ints that are not known and may serve as axes: the model's own arguments, ranks, and what is added to them.
  Data axes;

 private:
  // statements.cc
  void run(const Block& block);
  void run(const Statement& statement);
  void run_branch(const Block& block);
  void run_loop(const Statement& statement);
  void assign(const Expression& target, const Datum& value);
  Attributes& variables() const { return held<Instance>(flow_.frame)->attributes; }

  // expressions.cc
  Datum variable(const std::string& name);
  Datum global(const std::string& name);
  Datum attribute(const Datum& object, const std::string& name);
  Datum evaluate_call(const Expression& call);
  Arguments evaluate_arguments(const Expression& call);
  Datum call_value(const Datum& callee, const Arguments& arguments);
  Datum narrow(const Datum& value, const Expression& type);
  Datum convert(const Expression& site, const Datum& value, const Expression& type);
  bool is_instance(const Datum& value, const Expression& type);

  // operators.cc. A name is as in "aten.add".
  Datum use_operator(const Expression& site, const std::string& name, const Arguments& arguments);
  Datum apply(const std::string& name, const Arguments& arguments);
  Datum apply_builtin(const Builtin& builtin, const std::string& name, const Arguments& arguments);
  Datum apply_aten(const std::string& name, Arguments arguments);
  Datum apply_with(const std::string& name, Arguments arguments, const Datum& open, const Datum& value);
  std::optional<Datum> apply_to_each_value(const std::string& name, const Arguments& arguments);
  Datum split(const Datum& choice, const std::string& name, const Arguments& arguments);
  Datum pass_unknown(const std::string& name, const Arguments& arguments);
  bool is_defined(const std::string& name);

  Package& package_;
  Flow flow_;
  Findings findings_;
  std::string module_path_;      // of the innermost module whose method is running
  bool is_in_operator_ = false;  // following the prelude
  std::map<const Parameter*, Datum> enum_members_;
};

// Gives a variable a value until the end of the block.
template <class T>
class Setting {
 public:
  Setting(T& variable, T value) : variable_(variable), before_(std::exchange(variable, std::move(value))) {}
  Setting(const Setting&) = delete;
  Setting& operator=(const Setting&) = delete;
  ~Setting() { variable_ = std::move(before_); }

 private:
  T& variable_;
  T before_;
};

}  // namespace thimble::torch::script
