// Constants, copies and assertions.
#include "import/common/checks.h"
#include "import/common/shapes.h"
#include "import/common/text.h"
#include "import/tensorflow/mappings.h"
#include "import/tensorflow/tensor_proto.h"

namespace thimble::tf {
namespace {

Values constant(Lowering& node) { return {node.tensor("value")}; }
Values nothing(Lowering& /*node*/) { return {}; }
Values copy_first(Lowering& node) { return {node.input(0)}; }
Values copy_all(Lowering& node) { return node.inputs(); }

// Stands in for a value of a branch that is not taken.
Values fake_param(Lowering& node) {
  const DType type = node.type("dtype");
  return {type == DType::kString ? lower::text_vector(node.b, {}) : node.b.constant(type, {0}, {})};
}

// Keras's recurrent layers once chose their cuDNN form with this.
Values device_index(Lowering& node) {
  const std::vector<std::string> devices = node.texts("device_names");
  return {lower::index_scalar(node.b, std::find(devices.begin(), devices.end(), "CPU") - devices.begin())};
}

Values ensure_shape(Lowering& node) {
  Builder& b = node.b;
  const Value x = node.input(0);
  const std::optional<Dims> wanted = node.shape("shape");
  if (!wanted) return {x};
  const Value sizes = b.ints(*wanted);
  const Value own = b.reshape(b.shape(x), Dims{std::ssize(*wanted)});
  const Value result = b.reshape(x, b.select(b.compare(CompareFn::kLess, sizes, b.ints({0})), own, sizes));
  b.assume_dims(result, *wanted);
  return {result};
}

Values check_numerics(Lowering& node) {
  lower::require(node.b, node.b.unary(UnaryFn::kIsFinite, node.input(0)),
                 node.text("message", "") + ": a value is NaN or infinite");
  return {node.input(0)};
}

// The message has those of the strings that are constants.
Values assertion(Lowering& node) {
  std::string message = "an assertion failed:";
  for (size_t index = 1; index < node.input_count(); ++index) {
    for (const std::string& text : lower::known_texts(node.b, node.input(index)).value_or(std::vector<std::string>())) {
      message += " " + text;
    }
  }
  lower::require(node.b, node.input(0), message);
  return {};
}

Values abort_run(Lowering& node) {
  lower::require(node.b, node.b.scalar(0, DType::kBool), "the model stopped the run: " + node.text("error_msg", ""));
  return {};
}

constexpr Mapping kMappings[] = {
    {"Abort", abort_run},
    {"Assert", assertion},
    {"CheckNumerics", check_numerics},
    {"CheckNumericsV2", check_numerics},
    {"Const", constant},
    {"DeepCopy", copy_first},
    {"DeviceIndex", device_index},
    {"EnsureShape", ensure_shape},
    {"FakeParam", fake_param},
    {"GuaranteeConst", copy_first},
    {"Identity", copy_first},
    {"IdentityN", copy_all},
    {"NoOp", nothing},
    {"PlaceholderWithDefault", copy_first},
    {"PreventGradient", copy_first},
    {"Print", copy_first},
    {"PrintV2", nothing},
    {"RefIdentity", copy_first},
    {"Snapshot", copy_first},
    {"StopGradient", copy_first},
    {"_ArrayToList", copy_all},
    {"_ListToArray", copy_all},
};

}  // namespace

Mappings basic_mappings() { return kMappings; }

}  // namespace thimble::tf
