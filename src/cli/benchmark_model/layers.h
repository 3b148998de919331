// The inputs as benchmark_model's --input_layer flags describe them.
#pragma once

#include "cli/benchmark_model/flags.h"
#include "cli/loading.h"

namespace thimble::cli {

struct Layer {
  std::string name;
  std::string shape;
  std::optional<std::pair<double, double>> range = {};
  std::string file = {};
};

// Throws WrongCall if the flags do not fit each other.
std::vector<Layer> parse_layers(const BenchmarkFlags& flags);

// Which of the model's inputs each is: by its name or, as in benchmark_model, by its place.
std::vector<size_t> find_layers(const Model& model, const std::vector<Layer>& layers);

// Replaces an input's values with those of the layer's file or range, if it has one.
void fill_layer(const Layer& layer, Tensor& input);

}  // namespace thimble::cli
