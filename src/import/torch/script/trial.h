// One import of a method, for one guess at what its inputs are.
#pragma once

#include "import/importer.h"
#include "import/torch/script/signature.h"

namespace thimble::torch::script {

struct InputType {
  auto operator<=>(const InputType& other) const = default;

  DType type = DType::kFloat32;
  std::optional<Dims> dims = {};
};

// One for each of a Signature's inputs.
using Guess = std::vector<InputType>;

struct Trial {
  Imported imported = {};  // its inputs' ports are left to the caller
  std::optional<Error> failure = {};
  uint64_t statements = 0;
  // How many statements were followed before the first sign of a wrong guess.
  std::optional<uint64_t> first_doubt = {};
  bool lacks_operator = false;

  bool is_sure() const { return !failure && !first_doubt; }
};

// Several guesses differ only in ranks. Each is lowered, and a run picks the one that its inputs have.
Trial try_import(Package& package, const Signature& signature, const ImportRequest& request,
                 const std::vector<Guess>& guesses);

}  // namespace thimble::torch::script
