#include "import/torch/script/loader.h"

#include "import/torch/script/pickled_tensor.h"

namespace thimble::torch::script {
namespace {

using Kind = Pickled::Kind;

class Loader {
 public:
  Loader(Interpreter& interpreter, std::string name)
      : interpreter_(interpreter),
        flow_(interpreter.flow()),
        name_(std::move(name)),
        pickle_(*interpreter.package().pickle(name_)) {}

  Datum load_root() { return load(pickle_.root(), ""); }

 private:
  // A value that holds itself is never finished, so it runs into the limit on depth.
  Datum load(const Pickled& value, const std::string& path) {
    const Budget::Level level(flow_.budget());
    if (const auto found = loaded_.find(&value); found != loaded_.end()) return found->second;
    Datum made = flow_.keep(make(untagged(pickle_, value), path));
    if (made.kind() >= Datum::Kind::kTensor) loaded_[&value] = made;
    return made;
  }

  Data load_parts(const Pickled& whole, const std::string& path) {
    Data parts;
    for (const uint32_t part : whole.parts) parts.push_back(load(pickle_.at(part), path));
    return parts;
  }

  Datum make(const Pickled& value, const std::string& path) {
    flow_.budget().spend(value.text.size() / 8);
    switch (value.kind) {
      case Kind::kNone:
        return {};
      case Kind::kBool:
        return Datum::boolean(value.integer != 0);
      case Kind::kInt:
        return Datum::integer(value.integer);
      case Kind::kFloat:
        return Datum::real(value.real);
      case Kind::kString:
        return Datum::string(value.text);
      case Kind::kList:
        return Datum::list(load_parts(value, path));
      case Kind::kTuple:
        return Datum::tuple(load_parts(value, path));
      case Kind::kDict: {
        const Data parts = load_parts(value, path);
        Dict entries;
        for (size_t key = 0; key < parts.size(); key += 2) entries.emplace_back(parts[key], parts[key + 1]);
        return Datum::dict(std::move(entries));
      }
      case Kind::kCall:
        return make_called(value, path);
      default:
        throw Error(invalid_model("{}.pkl holds a class or a storage where a value belongs", name_));
    }
  }

  Datum make_called(const Pickled& call, const std::string& path) {
    if (const std::optional<PickledTensor> tensor = as_tensor(pickle_, call)) return make_tensor(*tensor);
    const std::string_view callee = pickle_.callee(call);
    const Pickled& arguments = pickle_.part(call, 1);
    if (callee == "torch.device") return Datum::string("cpu");
    if (callee == "builtins.complex") {
      return complex_number(flow_.scope(), pickle_.part(arguments, 0).real, pickle_.part(arguments, 1).real);
    }
    if (!callee.starts_with("__torch__.")) {
      throw Error(unsupported("{}.pkl calls {}, and Thimble runs no Python", name_, std::string(callee)));
    }
    const Class* type = interpreter_.package().find_class(callee);
    if (type != nullptr && type->base == "Enum") return find_member(*type, load(arguments, path));
    Datum object = interpreter_.new_instance(callee, path);
    if (call.parts.size() > 2) set_state(object, pickle_.part(call, 2), path);
    return object;
  }

  Datum find_member(const Class& type, const Datum& value) {
    for (const Parameter& field : type.fields) {
      Datum member = interpreter_.enum_member(type, field);
      if (held<Instance>(member)->attributes["value"] == value) return member;
    }
    throw Error(invalid_model("{}.pkl holds a value that {} does not have", name_, type.name));
  }

  void set_state(const Datum& object, const Pickled& state, const std::string& path) {
    Instance& instance = *held<Instance>(object);
    if (instance.type->methods.contains("__setstate__")) {
      interpreter_.call_method(object, "__setstate__", {{load(state, path)}});
      return;
    }
    expect(state.kind == Kind::kDict, "{}.pkl gives no attributes to a {}", name_, instance.type->name);
    for (size_t key = 0; key < state.parts.size(); key += 2) {
      const std::string& name = pickle_.part(state, key).text;
      flow_.budget().spend((path.size() + name.size()) / 8);
      instance.attributes[name] = load(pickle_.part(state, key + 1), path.empty() ? name : path + '.' + name);
    }
  }

  Datum make_tensor(const PickledTensor& pickled) {
    Builder& b = flow_.builder();
    Encoding encoding = pickled.type;
    const auto setting = [&](size_t index) { return load(pickle_.part(*pickled.quantizer, index), ""); };
    const std::string scheme = pickled.quantizer != nullptr ? pickle_.part(*pickled.quantizer, 0).text : "";
    // Only the tables of embeddings have zero points that are not whole.
    const bool is_table = scheme == "torch.per_channel_affine_float_qparams";
    if (scheme.starts_with("torch.per_tensor")) {
      encoding = {pickled.type, static_cast<float>(setting(1).as_real()), static_cast<int32_t>(setting(2).as_int())};
    } else if (!scheme.empty() && !is_table) {
      encoding = per_channel_encoding(b, pickled.type, setting(1).value(flow_.scope()), setting(2).value(flow_.scope()),
                                      setting(3).as_int());
    }
    const Constant& storage = interpreter_.package().entry(name_ + '/' + pickled.storage);
    Datum tensor =
        Tensor(flow_.scope(), strided_constant(b, encoding, storage, pickled.offset, pickled.sizes, pickled.strides));

    // A write to one would have to reach the others.
    const auto [first, is_new] = by_storage_.try_emplace(pickled.storage, tensor);
    if (!is_new) flow_.aliases().link(flow_.scope(), tensor, first->second);
    return is_table ? Datum::tuple({tensor, setting(1), setting(2)}) : tensor;
  }

  Interpreter& interpreter_;
  Flow& flow_;
  std::string name_;
  const Pickle& pickle_;
  std::map<const Pickled*, Datum> loaded_;
  std::map<std::string, Datum> by_storage_;
};

}  // namespace

Datum load_module(Interpreter& interpreter) {
  interpreter.constants = Loader(interpreter, "constants").load_root();
  expect(interpreter.constants.is_sequence(), "constants.pkl does not hold a tuple");
  // PyTorch takes every constant of rank 0 for a number that was traced.
  Scope& scope = interpreter.flow().scope();
  for (const Datum& constant : interpreter.constants.items()) {
    if (constant.is_tensor() && scope.builder().info(constant.value(scope)).dims == Dims())
      constant.as_tensor().mark_as_number();
  }
  return Loader(interpreter, "data").load_root();
}

}  // namespace thimble::torch::script
