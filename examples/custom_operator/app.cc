// The operator of repeat.c and the program of app.c, in C++.
#include <cstdio>
#include <thimble/custom.hpp>

namespace {

void repeat_shape(const thimble::CustomNode& node) {
  const std::span<const int64_t> input = node.input(0).shape();
  const int64_t times = node.integer("times", 2);
  if (input.empty() || times < 1 || times > 1000)
    throw std::invalid_argument("it takes no scalar, and 1 to 1000 times");
  std::vector<int64_t> shape(input.begin(), input.end());
  shape.back() *= times;
  node.output().set_type(node.input(0).type());
  node.output().set_shape(shape);
}

template <class T>
void repeat(const thimble::CustomNode& node) {
  const std::span<const T> input = node.input(0).as<const T>();
  const std::span<T> output = node.output().as<T>();
  const size_t times = output.size() / input.size();
  for (size_t index = 0; index < output.size(); ++index) output[index] = input[index / times];
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 2) {
    std::fprintf(stderr, "usage: %s repeat.onnx\n", argv[0]);
    return 2;
  }
  const thimble::Operator op = {.names = "Repeat,com.example.Repeat,example::repeat",
                                .shape = repeat_shape,
                                .kernels = {{THIMBLE_FLOAT32, repeat<float>}, {THIMBLE_INT32, repeat<int32_t>}},
                                .arguments = "x,times"};
  const thimble::Model model(argv[1], {.operators = thimble::make_table({op})});
  thimble::Session session(model);

  const std::vector<float> values = {1, -2};
  session.set_input(0, values);
  session.run();
  for (const float value : session.output(0).as<float>()) std::printf("%g ", value);
  std::puts("");
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
