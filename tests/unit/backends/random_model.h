// Makes small random models, with the sizes and attributes that kernels get wrong.
#pragma once

#include <random>

#include "ops/window.h"
#include "support/runner.h"

namespace thimble::test {

// Each method adds one operator or block to the graph. All shapes are static, so they can be read back.
class RandomModel {
 public:
  // `type` is float32, int8 or uint8.
  RandomModel(uint32_t seed, DType type) : random_(seed), type_(type) {}

  // The same on every standard library, unlike <random>'s distributions.
  int between(int low, int high) { return low + static_cast<int>(random_() % (high - low + 1)); }
  bool one_in(int count) { return between(1, count) == 1; }
  template <class T>
  T pick(std::initializer_list<T> choices) {
    return choices.begin()[between(0, static_cast<int>(choices.size()) - 1)];
  }
  int channels() { return one_in(3) ? pick({8, 16, 24, 32, 48, 64, 80}) : between(1, pick({4, 20, 70})); }
  Dims image() { return {pick({1, 1, 2}), between(1, 11), between(1, 21), channels()}; }
  Dims any_dims();

  Value input(const Dims& dims, DType type);
  Value input(const Dims& dims) { return input(dims, type_); }
  Value conv(Value x, int outputs, int groups, bool is_pointwise = false);
  Value plain_3x3(Value x, int outputs);
  Value depthwise(Value x);
  Value transpose_conv(Value x);
  Value fully_connected(Value x);
  // What may follow a convolution and fuse with it.
  Value epilogue(Value x);
  Value pool(Value x);
  Value reduce(Value x);
  Value resize(Value x);
  Value unary(Value x);
  Value binary(Value x);
  Value softmax(Value x);
  Value cast(Value x);
  // These are in float, and make their own inputs.
  Value matmul();
  Value attention();
  Value normalize();

  Builder& builder() { return builder_; }
  const Dims& dims(Value value) const { return *builder_.info(value).dims; }
  const std::vector<Data>& inputs() const { return inputs_; }
  Module finish(Value output);

 private:
  float uniform(float low, float high) {
    return low + (high - low) * static_cast<float>(between(0, 1 << 16)) / (1 << 16);
  }
  Encoding activation(DType type);
  Data data(const Encoding& encoding, const Dims& dims, float float_range = 1);
  Clamp clamp();
  // Leading axes that broadcast to `batch`, and then these.
  Dims matrices(const Dims& batch, int64_t rows, int64_t columns);
  // Gives the number of taps.
  int window_axis(int64_t size, Padding padding, WindowAxis& axis);
  Value product(Op op, const AttrWords& attrs, Value x, const Dims& filter);

  std::mt19937 random_;
  DType type_;
  Module module_;
  Builder builder_ = Builder(module_);
  std::vector<Data> inputs_;
};

}  // namespace thimble::test
