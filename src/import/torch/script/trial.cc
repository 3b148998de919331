#include "import/torch/script/trial.h"

#include "import/common/expression.h"
#include "import/common/shapes.h"
#include "import/torch/script/loader.h"
#include "import/torch/script/results.h"
#include "import/torch/script/runtime_lists.h"

namespace thimble::torch::script {
namespace {

// A list of numbers that is no longer than this has a known length, if its input has.
constexpr int64_t kLongestKnownList = 64;

class Attempt {
 public:
  Attempt(Package& package, const Signature& signature, const std::vector<Guess>& guesses, Module& module)
      : signature_(signature),
        guesses_(guesses),
        root_(module),
        interpreter_(package, root_),
        flow_(interpreter_.flow()) {}

  // Tells whether the Module is right: it is not if the method has state that it was not to look for.
  bool run(bool looks_for_state) {
    self_ = load_module(interpreter_);
    // What __setstate__ does is no part of the model.
    interpreter_.findings().operators.clear();
    held<Instance>(flow_.frame)->attributes = {{"self", self_}, {"constants", interpreter_.constants}};
    for (size_t index = 0; index < guesses_[0].size(); ++index) {
      const InputType& input = guesses_[0][index];
      root_.builder().input(input.type, varies(index) ? std::nullopt : input.dims);
    }
    const auto call = [&] {
      const Data tensors = guesses_.size() == 1 ? call_method(guesses_[0]) : joined_tensors(dispatch(0));
      outputs_.clear();
      for (const Datum& tensor : tensors)
        outputs_.push_back(tensor.is_tensor() ? tensor.value(flow_.scope()) : Value::kAbsent);
    };
    if (!looks_for_state) return flow_.run_stateless(call);
    flow_.run_with_state(call);
    return true;
  }

  void add_outputs(const std::vector<std::string>& wanted, Module& module) {
    std::vector<PortSpec> ports;
    for (size_t index = 0; index < outputs_.size(); ++index) {
      PortSpec& port = ports.emplace_back(PortSpec{{"output_" + std::to_string(index)}});
      const std::string key = index < keys_.size() ? keys_[index] : "";
      if (!key.empty() && std::ranges::count(keys_, key) == 1) port.names.push_back(key);
    }
    Graph& graph = module.graphs[0];
    for (size_t place = 0; place < (wanted.empty() ? ports.size() : wanted.size()); ++place) {
      const size_t index = wanted.empty() ? place : find_output(ports, wanted[place]);
      flow_.is_derailed |= outputs_[index] == Value::kAbsent;
      graph.outputs.push_back(outputs_[index] == Value::kAbsent ? graph.add({}) : outputs_[index]);
      module.outputs.push_back({ports[index].names, graph[graph.outputs.back()].dims});
    }
  }

  void report(Trial& trial) {
    const Findings& findings = interpreter_.findings();
    trial.statements = findings.statements;
    trial.first_doubt = findings.first_doubt;
    trial.lacks_operator = findings.lacks_operator;
    for (const auto& [name, sites] : findings.operators)
      trial.imported.operators[name] = static_cast<int>(sites.size());
    for (const auto& [use, sites] : findings.unsupported) {
      // An operator that no output depends on does no harm.
      if (!flow_.is_derailed && !trial.failure) {
        trial.imported.operators.erase(use);
        continue;
      }
      for (const auto& [node, call] : sites) trial.imported.unsupported[use].push_back(node);
    }
  }

 private:
  static size_t find_output(const std::vector<PortSpec>& ports, const std::string& name) {
    for (const size_t alias : {0, 1}) {
      const auto is_it = [&](const PortSpec& port) { return alias < port.names.size() && port.names[alias] == name; };
      const auto found = std::ranges::find_if(ports, is_it);
      if (found != ports.end()) return static_cast<size_t>(found - ports.begin());
    }
    throw Fatal{
        Error(invalid_argument("the model has no output \"{}\"; it has {}, from output_0 on", name, ports.size()))};
  }

  bool varies(size_t index) const {
    return std::ranges::any_of(guesses_, [&](const Guess& guess) { return guess[index] != guesses_[0][index]; });
  }

  Value port(size_t index) { return flow_.scope().use(root_.symbol(root_.builder().graph().inputs[index])); }

  Datum value_of(size_t index, const InputType& guess) {
    Scope& scope = flow_.scope();
    Builder& b = scope.builder();
    const Input& input = signature_.inputs()[index];
    if (input.kind == Input::Kind::kTensor) {
      return Tensor(scope, varies(index) ? with_dims(port(index), *guess.dims) : port(index));
    }
    const Value numbers = b.cast(port(index), input.number_type.value_or(guess.type));
    if (input.kind == Input::Kind::kNumber) return Datum::number(scope, numbers);
    const int64_t length = b.static_dim(numbers, 0);
    if (length < 0 || length > kLongestKnownList) return Datum::list({wrap(to_runtime_list(scope, numbers))});
    Data items;
    for (int32_t at = 0; at < length; ++at) items.push_back(Datum::number(scope, lower::Expr(b, numbers).at(at)));
    return Datum::list(std::move(items));
  }

  Value with_dims(Value x, const Dims& dims) {
    const Value view = flow_.builder().emit(Op::kReinterpret, {}, {x});
    flow_.builder().assume_dims(view, dims);
    return view;
  }

  Data call_method(const Guess& guess) {
    Data values;
    for (size_t index = 0; index < guess.size(); ++index) values.push_back(value_of(index, guess[index]));
    interpreter_.axes = values;
    std::erase_if(interpreter_.axes, [](const Datum& value) { return value.kind() != Datum::Kind::kInt; });
    const Results results = flatten(flow_, interpreter_.call(signature_.method(), signature_.arguments(self_, values)));
    keys_ = results.keys;
    return results.tensors;
  }

  // Among the guesses from this one on.
  Datum dispatch(size_t first) {
    if (first == guesses_.size()) throw Error(invalid_argument("the model was not compiled for inputs of these ranks"));
    Builder& b = flow_.builder();
    lower::Expr fits(b, b.scalar(1, DType::kBool));
    for (size_t index = 0; index < guesses_[first].size(); ++index) {
      if (!varies(index)) continue;
      fits = fits &
             fits.with(lower::rank_of(b, port(index))).equals(static_cast<double>(guesses_[first][index].dims->size()));
    }
    return flow_.branch(
        Datum::number(flow_.scope(), fits), [&] { return without_ranks(flow_, call_method(guesses_[first])); },
        [&] { return dispatch(first + 1); });
  }

  const Signature& signature_;
  const std::vector<Guess>& guesses_;
  Scope root_;
  Interpreter interpreter_;
  Flow& flow_;
  Datum self_;
  Values outputs_;  // absent for an Unknown
  std::vector<std::string> keys_;
};

}  // namespace

Trial try_import(Package& package, const Signature& signature, const ImportRequest& request,
                 const std::vector<Guess>& guesses) {
  // Most models have no state, and are followed just once.
  for (bool looks_for_state = false;; looks_for_state = true) {
    Trial trial;
    trial.imported.module.custom_operators = request.custom_operators;
    Attempt attempt(package, signature, guesses, trial.imported.module);
    try {
      if (!attempt.run(looks_for_state)) continue;
      attempt.add_outputs(request.outputs, trial.imported.module);
    } catch (const Error& error) {
      trial.failure = error;
    }
    attempt.report(trial);
    return trial;
  }
}

}  // namespace thimble::torch::script
