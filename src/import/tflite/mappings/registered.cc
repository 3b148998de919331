#include "import/tflite/mappings/registered.h"

#include "import/common/custom.h"
#include "import/tflite/mappings/custom_options.h"

namespace thimble::tflite {
namespace {

bool is_whole(flexbuffers::Reference value) { return value.IsIntOrUint() || value.IsBool(); }

std::string text_of(flexbuffers::Reference value) { return value.IsKey() ? value.AsKey() : value.AsString().str(); }

template <class Vector>
void set_items(lower::CustomLowering& custom, const char* name, const Vector& items) {
  std::vector<int64_t> integers;
  std::vector<double> reals;
  std::vector<std::string> texts;
  for (size_t index = 0; index < items.size(); ++index) {
    const flexbuffers::Reference item = items[index];
    if (is_whole(item)) integers.push_back(item.AsInt64());
    if (is_whole(item) || item.IsFloat()) reals.push_back(item.AsDouble());
    if (item.IsString() || item.IsKey()) texts.push_back(text_of(item));
  }
  if (integers.size() == items.size()) return custom.set_list(name, integers);
  if (reals.size() == items.size()) return custom.set_list(name, reals);
  if (texts.size() == items.size()) return custom.set_list(name, texts);
}

void set_option(lower::CustomLowering& custom, const char* name, flexbuffers::Reference value) {
  if (is_whole(value)) return custom.set(name, value.AsInt64());
  if (value.IsFloat()) return custom.set(name, value.AsDouble());
  if (value.IsString()) return custom.set(name, text_of(value));
  if (value.IsUntypedVector()) return set_items(custom, name, value.AsVector());
  if (value.IsTypedVector()) return set_items(custom, name, value.AsTypedVector());
  if (value.IsFixedTypedVector()) return set_items(custom, name, value.AsFixedTypedVector());
}

// The options are any bytes, though the converter and most tools write a FlexBuffers map.
void set_options(lower::CustomLowering& custom, const Lowering& node) {
  const Bytes bytes = node.op.custom_options;
  custom.set_constant("custom_options", node.b.constant(DType::kUInt8, {std::ssize(bytes)},
                                                        Constant::own(std::vector(bytes.begin(), bytes.end()))));
  if (!has_flexbuffer_options(node)) return;
  const flexbuffers::Map options = custom_options(node).AsMap();
  for (size_t index = 0; index < options.size(); ++index) {
    set_option(custom, options.Keys()[index].AsKey(), options.Values()[index]);
  }
}

Values lower_registered(Lowering& node) {
  lower::CustomLowering custom(node.b, node.op.custom_name);
  for (size_t index = 0; index < node.op.inputs.size(); ++index) custom.add_input(node.optional_input(index));
  set_options(custom, node);
  std::vector<Encoding> declared = {node.output()};
  while (std::ssize(declared) < node.output_count()) declared.push_back(node.output(declared.size()));
  return custom.emit(declared);
}

}  // namespace

Lower find_registered(const Module& module, const SourceOperator& op) {
  return op.code == kCustomCode && lower::is_registered(module.custom_operators, op.custom_name) ? lower_registered
                                                                                                 : nullptr;
}

}  // namespace thimble::tflite
