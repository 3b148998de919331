#include "import/tflite/mappings/custom.h"

#include <bit>
#include <cstring>
#include <protozero/pbf_writer.hpp>

#include "import/common/matrices.h"
#include "import/tflite/mappings/custom_options.h"
#include "ops/detection.h"

namespace thimble::tflite {
namespace {

Values lower_tensorflow_node(Lowering& node, std::string_view node_def) {
  Context& context = node.scope.context;
  if (!context.flex) context.flex = std::make_shared<tf::FlexLowerer>(node.b.module());
  Values inputs;
  for (size_t index = 0; index < node.op.inputs.size(); ++index) inputs.push_back(node.plain_input(index));
  tf::FlexLowerer::Result result = context.flex->lower(node.b, node_def, inputs);
  if (result.unsupported.empty()) return std::move(result.outputs);
  const size_t reason = result.unsupported.find(" [");
  if (reason != std::string::npos) throw Refusal{"these inputs" + result.unsupported.substr(reason)};
  const size_t use = result.unsupported.find(" with ");
  throw Refusal{use == std::string::npos ? "" : result.unsupported.substr(use + std::strlen(" with "))};
}

// The fields of TensorFlow's AttrValue.
enum class AttrKind : uint8_t { kInteger = 3, kReal = 4, kFlag = 5 };

// For an operator that is TensorFlow's under the same name, with these of its attributes as options.
Values as_tensorflow_node(Lowering& node, std::initializer_list<std::pair<const char*, AttrKind>> attrs) {
  enum Tag : uint8_t { kKey = 1, kValue = 2, kOperator = 2, kAttr = 5 };
  const flexbuffers::Map options = custom_options(node).AsMap();
  std::string& node_def = node.scope.context.node_defs.emplace_back();
  protozero::pbf_writer writer(node_def);
  writer.add_string(kOperator, std::string(node.op.custom_name));
  for (const auto& [name, kind] : attrs) {
    protozero::pbf_writer entry(writer, kAttr);
    entry.add_string(kKey, name);
    protozero::pbf_writer value(entry, kValue);
    // LiteRT reads even the real ones as integers.
    const int64_t number = options[name].AsInt64();
    const auto tag = static_cast<protozero::pbf_tag_type>(kind);
    kind == AttrKind::kReal ? value.add_float(tag, static_cast<float>(number)) : value.add_int64(tag, number);
  }
  return lower_tensorflow_node(node, node_def);
}

// Scaled so that it keeps lengths.
Value hadamard_matrix(Builder& b, uint32_t size) {
  const float entry = 1 / std::sqrt(static_cast<float>(size));
  std::vector<float> entries;
  for (uint32_t index = 0; index < size * size; ++index) {
    entries.push_back(std::popcount((index / size) & (index % size)) % 2 == 0 ? entry : -entry);
  }
  return b.constant(DType::kFloat32, {size, size}, Constant::own(std::move(entries)));
}

}  // namespace

Values detection_post_process(Lowering& node) {
  constexpr int32_t kDefaultLimitPerClass = 100;
  const flexbuffers::Map options = custom_options(node).AsMap();
  DetectObjectsAttrs attrs = {.classes = options["num_classes"].AsInt32(),
                              .limit = options["max_detections"].AsInt32(),
                              .classes_per_box = options["max_classes_per_detection"].AsInt32(),
                              .least_score = options["nms_score_threshold"].AsFloat(),
                              .most_overlap = options["nms_iou_threshold"].AsFloat(),
                              .scales = {options["y_scale"].AsFloat(), options["x_scale"].AsFloat(),
                                         options["h_scale"].AsFloat(), options["w_scale"].AsFloat()}};
  if (options["use_regular_nms"].AsBool()) {
    const flexbuffers::Reference limit = options["detections_per_class"];
    attrs.limit_per_class = limit.IsNull() ? kDefaultLimitPerClass : limit.AsInt32();
    expect(attrs.limit_per_class > 0, "detections_per_class must be positive");
  }
  return node.b.emit_many(Op::kDetectObjects, encode_attrs(attrs), node.inputs(), std::vector<Encoding>(4));
}

// The options are the operator's name, and then its NodeDef.
Values flex(Lowering& node) {
  const flexbuffers::String node_def = custom_options(node).AsVector()[1].AsString();
  return lower_tensorflow_node(node, {node_def.c_str(), node_def.size()});
}

Values audio_spectrogram(Lowering& node) {
  return as_tensorflow_node(
      node,
      {{"window_size", AttrKind::kInteger}, {"stride", AttrKind::kInteger}, {"magnitude_squared", AttrKind::kFlag}});
}

Values mfcc(Lowering& node) {
  return as_tensorflow_node(node, {{"upper_frequency_limit", AttrKind::kReal},
                                   {"lower_frequency_limit", AttrKind::kReal},
                                   {"filterbank_channel_count", AttrKind::kInteger},
                                   {"dct_coefficient_count", AttrKind::kInteger}});
}

// The quantization debugger's measure of an error.
Values numeric_verify(Lowering& node) {
  return {node.b.subtract(node.b.cast(node.input(0), DType::kFloat32), node.input(1))};
}

// A large Hadamard matrix is the Kronecker product of small ones.
Values hadamard_rotation(Lowering& node) {
  constexpr uint32_t kMaxFactor = 64;
  Builder& b = node.b;
  const uint32_t size = custom_options(node).AsMap()["hadamard_size"].AsUInt32();
  expect(std::has_single_bit(size) && size <= kMaxElements, "a size of {} is not a power of two", size);
  uint32_t done = std::min(size, kMaxFactor);
  Value x = lower::matmul(b, b.reshape(node.input(0), Dims{-1, done}), hadamard_matrix(b, done), false, false);
  while (done < size) {
    const uint32_t factor = std::min(size / done, kMaxFactor);
    x = lower::matmul(b, hadamard_matrix(b, factor), b.reshape(x, Dims{-1, factor, done}), false, false);
    done *= factor;
  }
  return {b.reshape(x, b.shape(node.input(0)))};
}

}  // namespace thimble::tflite
