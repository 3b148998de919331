// The tensors that a model is fed: from files, or made up.
#pragma once

#include "cli/commands.h"
#include "runtime/model.h"

namespace thimble::cli {

// One of a model's inputs.
struct Slot {
  const Port& port;
  const TensorDecl& tensor;
  std::span<const std::byte> model_file = {};  // may record the range of a picture's pixels
};

// A picture or sound as an input.
struct Fitted {
  Tensor tensor;
  std::string remark = {};  // how it was made to fit
};

Fitted fit_picture(std::string_view bytes, const Slot& slot, const MediaChoice& media);
Fitted fit_sound(std::string_view bytes, const Slot& slot, const MediaChoice& media);

// The kind of file is told from its content. Says on standard error how a picture or sound was fitted.
// `dims`, from --shape, stand in for the model's.
Tensor read_input(const std::string& path, const Slot& slot, const std::optional<std::string>& dims,
                  const MediaChoice& media);

// `dims` as --shape gives them or, without those, the input's usual ones.
Shape shape_for(const Slot& slot, const std::optional<std::string>& dims);

// The same at every call. Integers that may be indices are 0 or 1.
Tensor random_input(const Slot& slot, const Shape& shape);

// Stores the nearest value that the tensor can hold.
void store_nearest(const Tensor& tensor, int64_t index, double value);

// The lowest and highest values that an integer input stands for.
std::pair<double, double> value_range(const TensorDecl& tensor);

}  // namespace thimble::cli
