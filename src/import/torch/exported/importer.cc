// Imports what torch.export.save writes.
#include "import/importer.h"

#include <set>

#include "import/torch/exported/inputs.h"
#include "import/torch/exported/walker.h"
#include "ops/control.h"

namespace thimble::torch::exported {
namespace {

// For each kind of input that the archive holds, the field with its name in the module.
const std::map<std::string_view, const char*>& stored_kinds() {
  static const std::map<std::string_view, const char*> kinds = {
      {"buffer", "buffer_name"}, {"parameter", "parameter_name"}, {"tensor_constant", "tensor_constant_name"}};
  return kinds;
}

// One pass over a program. Those of the module's tensors that `state` names are variables, and the rest constants.
class Reader {
 public:
  Reader(Package& package, const ImportRequest& request, const std::set<std::string>& state, Imported& imported)
      : package_(package),
        request_(request),
        state_(state),
        imported_(imported),
        signature_(package.program().at("graph_module").at("signature")),
        scope_(imported.module),
        b_(scope_.builder()),
        within_(scope_, package.program().at("graph_module").at("graph")) {}

  // Gives the names of the module's tensors that a call changes.
  std::set<std::string> read() {
    bind_stored();
    bind_inputs();
    require_exported_sizes(package_.program(), within_);
    Walker walker(gaps_, imported_.operators);
    for (const Json& node : list_of(within_.graph().at("nodes"))) {
      for (const std::string& name : walker.lower(within_, node)) offer(name);
    }
    std::set<std::string> changed = write_state();
    settle_outputs();
    settle_inputs();
    report_gaps();
    return changed;
  }

 private:
  struct Port {
    Value value;
    PortSpec spec;
  };
  struct Stored {
    Tensor tensor;
    Value first;
    std::optional<VariableAttrs> variable;
  };

  static bool is_among(const std::vector<std::string>& names, const std::string& name) {
    return std::ranges::find(names, name) != names.end();
  }

  void feed(const std::string& value, const std::string& name) {
    const ValueInfo info = within_.declared(value);
    const Value input = b_.input(info.encoding, info.dims);
    inputs_.emplace(name, Port{input, {{name}, info.dims, within_.example_dims(value)}});
    within_.bind(value, Tensor(scope_, input));
  }

  // Any value may be fed in place of what the program makes, or be fetched as it is when it is made.
  void offer(const std::string& name) {
    if (is_among(request_.inputs, name) && !inputs_.contains(name)) feed(name, name);
    if (is_among(request_.outputs, name)) fetched_.emplace(name, within_[name].value(scope_));
  }

  void bind_stored() {
    for (const Json& entry : list_of(signature_.at("input_specs"))) {
      const Variant spec(entry);
      if (spec.tag == "custom_obj" || spec.tag == "token") {
        throw Error(unsupported("programs with custom objects or side effects are not supported"));
      }
      if (!stored_kinds().contains(spec.tag)) continue;
      const auto name = spec.value.at(stored_kinds().at(spec.tag)).get<std::string>();
      b_.set_name(name);
      Value value = package_.tensor(b_, name);
      std::optional<VariableAttrs> variable;
      if (state_.contains(name)) {
        variable = VariableAttrs{b_.variable(value)};
        value = b_.emit(Op::kReadVariable, *variable, {}, b_.encoding(value));
      }
      const Stored& stored = stored_.emplace(name, Stored{Tensor(scope_, value), value, variable}).first->second;
      const auto in_graph = spec.value.at("arg").at("name").get<std::string>();
      within_.bind(in_graph, stored.tensor);
      offer(in_graph);
    }
  }

  void bind_inputs() {
    for (const auto& [value, name] : user_inputs(package_.program())) {
      own_inputs_.push_back(name);
      if (request_.inputs.empty() || is_among(request_.inputs, name)) {
        feed(value, name);
      } else {
        within_.bind(value, Tensor(scope_, gaps_.add(b_, {"", name}, {}, {within_.declared(value)})[0]));
      }
      offer(value);
    }
  }

  // A program changes a tensor in place or, once it has been made functional, by an output.
  std::set<std::string> write_state() {
    std::map<std::string, Value> updates;
    for (const Json& entry : list_of(signature_.at("output_specs"))) {
      const Variant spec(entry);
      if (spec.tag != "buffer_mutation" && spec.tag != "parameter_mutation") continue;
      const auto name =
          spec.value.at(spec.tag == "buffer_mutation" ? "buffer_name" : "parameter_name").get<std::string>();
      const Stored& stored = stored_.at(name);
      const Value next = within_[spec.value.at("arg").at("name").get<std::string>()].value(scope_);
      updates[name] = b_.cast(next, b_.encoding(stored.first));
    }
    std::set<std::string> changed;
    for (const auto& [name, stored] : stored_) {
      const Value last = updates.contains(name) ? updates.at(name) : stored.tensor.read(scope_);
      if (last == stored.first) continue;
      changed.insert(name);
      b_.set_name(name);
      if (stored.variable) b_.emit_many(Op::kWriteVariable, encode_attrs(*stored.variable), {last}, {});
    }
    return changed;
  }

  // Nested results are numbered in order, leaving out those that are None.
  void settle_outputs() {
    std::vector<std::string> own;
    for (const Json& entry : list_of(signature_.at("output_specs"))) {
      const Datum result = entry.contains("user_output") ? within_.read(entry.at("user_output").at("arg")) : Datum();
      if (!result.is_tensor() && !result.is_number()) continue;
      own.push_back("output_" + std::to_string(own.size()));
      fetched_[own.back()] = result.value(scope_);
    }
    for (const std::string& name : request_.outputs.empty() ? own : request_.outputs) {
      if (!fetched_.contains(name))
        throw Error(invalid_argument("there is no tensor \"{}\" to give as an output", name));
      b_.graph().outputs.push_back(fetched_.at(name));
      imported_.module.outputs.push_back({{name}, b_.info(fetched_.at(name)).dims});
    }
  }

  void settle_inputs() {
    b_.graph().inputs.clear();
    for (const std::string& name : request_.inputs.empty() ? own_inputs_ : request_.inputs) {
      auto port = inputs_.extract(name);
      if (port.empty())
        throw Error(invalid_argument("there is no tensor \"{}\" to take as an input, or it is named twice", name));
      b_.graph().inputs.push_back(port.mapped().value);
      imported_.module.inputs.push_back(std::move(port.mapped().spec));
    }
  }

  void report_gaps() {
    const bool is_whole = request_.outputs.empty() &&
                          (request_.inputs.empty() || std::ranges::is_permutation(request_.inputs, own_inputs_));
    for (const Gap& gap : gaps_.settle(b_.graph(), is_whole)) {
      if (gap.use.empty()) throw Error(invalid_argument("the outputs also need the input \"{}\"", gap.name));
      imported_.unsupported[gap.use].push_back(gap.name);
    }
  }

  Package& package_;
  const ImportRequest& request_;
  const std::set<std::string>& state_;
  Imported& imported_;
  const Json& signature_;
  Scope scope_;
  Builder& b_;
  Environment within_;
  Gaps gaps_;
  std::map<std::string, Stored> stored_;
  std::vector<std::string> own_inputs_;
  std::map<std::string, Port> inputs_;
  std::map<std::string, Value> fetched_;
};

std::string choose_program(const std::vector<std::string>& names, const std::string& wanted) {
  if (names.empty()) {
    throw Error(
        unsupported("this archive holds no exported program, only compiled code. Save one with torch.export.save"));
  }
  if (wanted.empty() && names.size() == 1) return names[0];
  std::string known;
  for (const std::string& name : names) {
    if (name == (wanted.empty() ? kDefaultProgram : wanted)) return name;
    known += (known.empty() ? "" : ", ") + name;
  }
  throw Error(invalid_argument("there is no signature \"{}\". The model has {}",
                               wanted.empty() ? kDefaultProgram : wanted.c_str(), known));
}

}  // namespace
}  // namespace thimble::torch::exported

namespace thimble {

bool is_exported(const ImportRequest& request) try {
  return torch::Archive::is_zip(request.bytes) && torch::exported::Package::is_in(torch::Archive(request.bytes));
} catch (const Error&) {
  return false;
}

Imported import_exported(const ImportRequest& request) try {
  using namespace torch::exported;
  const torch::Archive archive(request.bytes);
  const std::vector<std::string> programs = Package::programs(archive);
  Package package(archive, choose_program(programs, request.signature));
  // Which tensors are state shows only once the program has been read.
  for (std::set<std::string> state;;) {
    Imported imported = {.format = "torch.export", .signatures = programs};
    imported.module.custom_operators = request.custom_operators;
    std::set<std::string> changed = Reader(package, request, state, imported).read();
    if (std::ranges::includes(state, changed)) return imported;
    state.merge(changed);
  }
} catch (const torch::exported::Json::exception& error) {
  throw Error(invalid_model("the exported program is damaged ({})", error.what()));
} catch (const std::out_of_range&) {
  throw Error(invalid_model("the exported program is damaged: it refers to something that is not there"));
}

}  // namespace thimble
