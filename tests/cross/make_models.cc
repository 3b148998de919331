// Writes the models that the cross tests tailor to, with seeded weights, into the working folder.
#include <cmath>
#include <fstream>
#include <random>

#include "graph/builder.h"
#include "import/importer.h"
#include "ops/audio.h"
#include "ops/conv.h"

namespace thimble {
namespace {

class Network {
 public:
  explicit Network(bool is_int8 = false) : is_int8_(is_int8) {}

  Builder& builder() { return builder_; }

  Value input(const std::string& name, const Dims& dims, DType type = DType::kFloat32) {
    module_.inputs.push_back({{name}, dims});
    const Value value = builder_.input(type, dims);
    return is_int8_ ? builder_.cast(value, {DType::kInt8, 1.0F / 255, -128}) : value;
  }

  Value reals(const Dims& dims, float low, float high) {
    return builder_.constant(DType::kFloat32, dims, Constant::own(draw<float>(dims, low, high)));
  }

  Value conv(Value x, int64_t outputs, int64_t taps, int stride, bool is_depthwise, bool has_relu6) {
    const int64_t inputs = builder_.static_dim(x, 3);
    const ConvAttrs attrs = {{Padding::kSame, {stride}, {stride}},
                             is_depthwise ? static_cast<int32_t>(inputs) : 1,
                             has_relu6 ? Clamp{0, 6} : Clamp{}};
    return weighted(Op::kConv, encode_attrs(attrs), x, {outputs, taps, taps, is_depthwise ? 1 : inputs}, has_relu6);
  }

  Value dense(Value x, int64_t outputs) {
    return weighted(Op::kFullyConnected, {}, x, {outputs, builder_.static_dim(x, -1)}, false);
  }

  void save(const std::string& name, const Values& outputs) {
    builder_.graph().outputs = outputs;
    for (size_t index = 0; index < outputs.size(); ++index) module_.outputs.push_back({{"y" + std::to_string(index)}});
    const Buffer program = compile({"made", module_});
    std::ofstream(name + ".thimble", std::ios::binary)
        .write(reinterpret_cast<const char*>(program.data()), static_cast<std::streamsize>(program.capacity()));
  }

  void reseed(unsigned seed) { random_.seed(seed); }

 private:
  template <class T>
  std::vector<T> draw(const Dims& dims, float low, float high) {
    std::vector<T> values(Shape(dims).elements());
    for (T& value : values) value = static_cast<T>(std::uniform_real_distribution(low, high)(random_));
    return values;
  }

  // The weights keep the activations' spread from layer to layer.
  Value weighted(Op op, const AttrWords& attrs, Value x, const Dims& dims, bool has_relu6) {
    const int64_t fan_in = Shape(dims).elements() / dims[0];
    const float bound = std::sqrt((has_relu6 ? 6.0F : 3.0F) / static_cast<float>(fan_in));
    if (!is_int8_) return builder_.emit(op, attrs, {x, reals(dims, -bound, bound), reals({dims[0]}, -0.1F, 0.1F)});
    Encoding weights = DType::kInt8;
    weights.scales = draw<float>({dims[0]}, bound / 140, bound / 114);
    weights.zero_points.resize(dims[0]);
    const Values inputs = {
        x, builder_.constant(weights, dims, Constant::own(draw<int8_t>(dims, -127, 127))),
        builder_.constant(DType::kInt32, {dims[0]}, Constant::own(draw<int32_t>({dims[0]}, -99, 99)))};
    return builder_.emit(op, attrs, inputs,
                         has_relu6 ? Encoding(DType::kInt8, 6.0F / 255, -128) : Encoding(DType::kInt8, 0.06F, 3));
  }

  bool is_int8_;
  Module module_;
  Builder builder_{module_};
  std::minstd_rand random_;
};

// Small pictures keep emulators quick, and change nothing in the library.
void make_mobilenet_v2(const std::string& name, bool is_int8) {
  struct Stage {
    int expansion, channels, blocks, stride;
  };
  Network net(is_int8);
  Builder& builder = net.builder();
  Value x = net.conv(net.input("image", {1, 48, 48, 3}), 32, 3, 2, false, true);
  for (const Stage& stage : {Stage{1, 16, 1, 1},
                             {6, 24, 2, 2},
                             {6, 32, 3, 2},
                             {6, 64, 4, 2},
                             {6, 96, 3, 1},
                             {6, 160, 3, 2},
                             {6, 320, 1, 1}}) {
    for (int block = 0; block < stage.blocks; ++block) {
      const int64_t width = builder.static_dim(x, 3) * stage.expansion;
      Value y = stage.expansion == 1 ? x : net.conv(x, width, 1, 1, false, true);
      y = net.conv(y, width, 3, block == 0 ? stage.stride : 1, true, true);
      y = net.conv(y, stage.channels, 1, 1, false, false);
      x = block == 0 ? y : builder.add(x, y);
    }
  }
  x = builder.reduce(ReduceFn::kMean, net.conv(x, 1280, 1, 1, false, true), builder.ints({1, 2}), false);
  const Value logits = net.dense(x, 1000);
  const Value scores = builder.emit(Op::kSoftmax, SoftmaxAttrs{}, {logits},
                                    is_int8 ? Encoding(DType::kInt8, 1.0F / 256, -128) : Encoding());
  net.save(name, {builder.cast(scores, DType::kFloat32), logits});
}

void make_add() {
  Network net;
  const Value a = net.input("a", {1});
  net.save("add", {net.builder().add(a, net.input("b", {1}))});
}

// Batch normalization is spelled out, for the optimizer to fold.
void make_conv_norm_relu(const std::string& name, unsigned seed) {
  Network net;
  net.reseed(seed);
  Builder& builder = net.builder();
  Value x = net.conv(net.input("x", {1, kUnknownDim, kUnknownDim, 16}), 24, 3, 1, false, false);
  x = builder.multiply(x, net.reals({24}, 0.5F, 2));
  x = builder.add(x, net.reals({24}, -1, 1));
  net.save(name, {builder.clamp(x, 0, INFINITY)});
}

// What 32-bit targets do through helpers, C library functions, strings, and nodes that run while planning.
void make_mixed() {
  Network net;
  Builder& builder = net.builder();
  const Value x = net.input("x", {kUnknownDim, 50});
  const Value words = net.input("words", {3}, DType::kString);
  const Value large =
      builder.cast(builder.multiply(builder.subtract(x, builder.scalar(0.5)), builder.scalar(0x1p50)), DType::kInt64);
  const Value quotient = builder.divide(large, builder.scalar(-1'000'003, DType::kInt64));
  const Value flat = builder.reshape(x, builder.multiply(builder.dim(x, 0), builder.ints({50})));
  net.save("mixed", {quotient, builder.cast(quotient, DType::kFloat64), builder.unary(UnaryFn::kErf, flat),
                     builder.unary(UnaryFn::kLgamma, x), builder.cast(x, DType::kFloat16),
                     builder.concat({words, words}, 0), builder.transpose(x, {1, 0})});
}

// No made-up string is a WAV file.
void make_wav() {
  Network net;
  const Value file = net.input("file", {}, DType::kString);
  net.save("wav", net.builder().emit_many(Op::kDecodeWav, encode_attrs(DecodeWavAttrs{}), {file},
                                          {DType::kFloat32, DType::kInt32}));
}

}  // namespace
}  // namespace thimble

int main() {
  thimble::make_add();
  thimble::make_conv_norm_relu("conv", 1);
  thimble::make_conv_norm_relu("conv_retrained", 2);
  thimble::make_mixed();
  thimble::make_wav();
  thimble::make_mobilenet_v2("mobilenet_float", false);
  thimble::make_mobilenet_v2("mobilenet_int8", true);
}
