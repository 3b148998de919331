// The Interpreter's statements and calls.
#include "import/torch/script/interpreter.h"

namespace thimble::torch::script {
namespace {

bool raises(const Statement& statement) {
  const Expression& value = statement.value;
  return value.kind == Expression::Kind::kCall && value.parts[0].text == "ops.prim.RaiseException";
}

}  // namespace

void Interpreter::run(const Block& block) {
  const Budget::Level level(flow_.budget());
  for (const Statement& statement : block) run(statement);
}

// A block that only some runs reach. If it fails without having meant to, the inputs may be to blame.
void Interpreter::run_branch(const Block& block) {
  try {
    run(block);
  } catch (const Error&) {
    if (!is_in_operator_ && std::ranges::none_of(block, raises)) findings_.doubt();
    throw;
  }
}

void Interpreter::run_loop(const Statement& statement) {
  Flow::Loop loop;
  loop.body = [&](const Datum& count) {
    if (statement.target) assign(*statement.target, count);
    run_branch(statement.body);
  };
  loop.goes_on = [&](const Datum& /*count*/) { return evaluate(statement.value); };
  if (statement.kind == Statement::Kind::kFor) {
    const Datum limit = evaluate(statement.value);
    if (limit.is_number() && limit.is_known()) loop.count = limit.as_int();
    loop.goes_on = [&, limit](const Datum& count) {
      if (loop.count && count.is_known()) return Datum::boolean(count.as_int() < *loop.count);
      return apply("aten.lt", {{count, limit}});
    };
  }
  flow_.loop(loop);
}

void Interpreter::assign(const Expression& target, const Datum& value) {
  if (target.kind == Expression::Kind::kName) {
    variables()[target.text] = value;
  } else if (target.kind == Expression::Kind::kAttribute) {
    flow_.resolve(evaluate(target.parts[0]), [&](const Datum& object) {
      flow_.is_derailed |= held<Unknown>(object) != nullptr;
      if (held<Unknown>(object) != nullptr) return Datum();
      expect(held<Instance>(object) != nullptr, "a {} has no attribute {} to set", object.kind_name(), target.text);
      flow_.note_write(object);
      held<Instance>(object)->attributes[target.text] = value;
      return Datum();
    });
  } else {
    expect(target.kind == Expression::Kind::kTuple, "only variables and attributes can be assigned");
    const auto count = std::ssize(target.parts);
    const Datum items = flow_.resolve(value, [&](const Datum& sequence) {
      const Datum length = apply("aten.len", {{sequence}});
      if (length.is_number()) {
        flow_.require(apply("aten.eq", {{length, Datum::integer(count)}}),
                      "the number of values to unpack is not " + std::to_string(count));
      }
      Data taken;
      for (int64_t index = 0; index < count; ++index) {
        taken.push_back(apply("aten.__getitem__", {{sequence, Datum::integer(index)}}));
      }
      return Datum::tuple(std::move(taken));
    });
    for (size_t index = 0; index < target.parts.size(); ++index) assign(target.parts[index], items.items()[index]);
  }
}

void Interpreter::run(const Statement& statement) {
  using Kind = Statement::Kind;
  if (!is_in_operator_) ++findings_.statements;
  if (statement.kind == Kind::kFor || statement.kind == Kind::kWhile) return run_loop(statement);
  if (statement.kind == Kind::kDefine) {
    Callable inner;
    inner.function = statement.function.get();
    inner.surroundings = flow_.keep(flow_.frame);
    variables()[inner.function->name] = wrap(inner);
    return;
  }

  const Datum value = evaluate(statement.value);
  if (statement.kind == Kind::kAssign) {
    if (statement.target) assign(*statement.target, value);
  } else if (statement.kind == Kind::kWith) {
    const Datum entered = call_method(value, "__enter__", {});
    if (statement.target) assign(*statement.target, entered);
    run(statement.body);
    call_method(value, "__exit__", {Data(3)});
  } else if (value.kind() == Datum::Kind::kBool && value.is_known()) {
    run(value.as_bool() ? statement.body : statement.otherwise);
  } else {
    flow_.branch(
        value, [&] { return run_branch(statement.body), Datum(); },
        [&] { return run_branch(statement.otherwise), Datum(); });
  }
}

Datum Interpreter::call(const Function& function, const Arguments& arguments, const Datum& surroundings) {
  const std::vector<Parameter>& parameters = function.parameters;
  expect(arguments.positional.size() <= parameters.size(), "{} takes at most {} arguments", function.name,
         parameters.size());
  const Setting frame(flow_.frame, surroundings.is_none() ? wrap(Instance()) : shallow_copy(surroundings));
  flow_.budget().spend(parameters.size() + variables().size());
  for (size_t index = 0; index < parameters.size(); ++index) {
    const Parameter& parameter = parameters[index];
    const auto keyword =
        std::ranges::find_if(arguments.keywords, [&](auto& one) { return one.first == parameter.name; });
    const bool is_positional = index < arguments.positional.size();
    expect(is_positional || keyword != arguments.keywords.end() || parameter.fallback.has_value(),
           "{} lacks its argument {}", function.name, parameter.name);
    variables()[parameter.name] = is_positional                         ? arguments.positional[index]
                                  : keyword != arguments.keywords.end() ? keyword->second
                                                                        : evaluate(*parameter.fallback);
  }
  for (const auto& [name, value] : arguments.keywords) {
    if (!variables().contains(name)) throw Error(unsupported("the argument {}", name));
  }
  run(function.body);
  return evaluate(function.result);
}

Datum Interpreter::call_method(const Datum& object, const std::string& name, Arguments arguments) {
  arguments.positional.insert(arguments.positional.begin(), Datum());
  return flow_.resolve(object, [&](const Datum& self) {
    flow_.is_derailed |= held<Unknown>(self) != nullptr;
    if (held<Unknown>(self) != nullptr) return self;
    const Instance* instance = held<Instance>(self);
    const bool is_there = instance != nullptr && instance->type != nullptr && instance->type->methods.contains(name);
    expect(is_there, "a {} has no method {}", self.kind_name(), name);
    arguments.positional[0] = self;
    const Setting path(module_path_, instance->path.empty() || is_in_operator_ ? module_path_ : instance->path);
    return call(instance->type->methods.find(name)->second, arguments);
  });
}

Datum Interpreter::new_instance(std::string_view class_name, std::string path) {
  // The two hold the same things.
  if (class_name == "__torch__.torch.classes.quantized.Conv3dPackedParamsBase") {
    class_name = "__torch__.torch.classes.quantized.Conv2dPackedParamsBase";
  }
  const bool is_native = class_name.starts_with("__torch__.torch.classes.");
  Instance instance;
  instance.type = package_.find_class(class_name);
  if (instance.type == nullptr && is_native) {
    throw Error(unsupported("the model holds a {}, which is a C++ class that Thimble lacks", std::string(class_name)));
  }
  expect(instance.type != nullptr, "the file has no code for class {}", std::string(class_name));
  instance.is_singular = is_native || instance.type->base == "Module";
  if (instance.type->base == "Module") instance.path = std::move(path);
  return flow_.keep(wrap(std::move(instance)));
}

Datum Interpreter::enum_member(const Class& type, const Parameter& field) {
  if (!enum_members_.contains(&field)) {
    expect(field.fallback.has_value(), "{}.{} has no value", type.name, field.name);
    Instance member;
    member.is_singular = true;
    member.attributes = {{"name", Datum::string(field.name)}, {"value", evaluate(*field.fallback)}};
    enum_members_[&field] = wrap(std::move(member));
  }
  return enum_members_[&field];
}

}  // namespace thimble::torch::script
