// The Programs that a process's interpreters are running. Equal ones are kept once, with the weights that are derived
// from them.
#pragma once

#include <memory>

#include "runtime/model.h"

namespace thimble::delegate {

struct OpenProgram {
  Buffer bytes;
  Model::Handle model;
};

// The result must outlast the model's sessions.
std::shared_ptr<const OpenProgram> open_program(Buffer bytes, const thimble_model_options& options);

}  // namespace thimble::delegate
