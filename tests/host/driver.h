// Runs any model on made-up inputs, through the C ABI.
#pragma once

#include <filesystem>
#include <set>
#include <string>
#include <vector>

#include "thimble/thimble.hpp"

namespace thimble::test {

// From the root of the checkout, in order.
inline std::set<std::string> files_in(const std::string& folder, const std::string& extension = "") {
  std::set<std::string> paths;
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    if (entry.path().string().ends_with(extension)) paths.insert(entry.path().string());
  }
  return paths;
}

// Between them these have weights that are repacked, loops, lists, strings and variables.
inline std::set<std::string> compiled_models() {
  std::set<std::string> paths = files_in("tests/fuzz/seeds/thimble");
  paths.merge(files_in("tests/models", ".thimble"));
  return paths;
}

// Ones in every other place, and zeros between. Open dimensions are `size`.
class Inputs {
 public:
  Inputs(const Model& model, int64_t size) : dims_(model.input_count()), bytes_(dims_.size()) {
    for (size_t index = 0; index < dims_.size(); ++index) {
      const TensorInfo info = model.input(index);
      size_t count = 1;
      for (const int64_t dim : info.shape())
        count *= static_cast<size_t>(dims_[index].emplace_back(dim < 0 ? size : dim));
      const std::string one = bytes_of_one(info.type);
      for (size_t place = 0; place < count; ++place) bytes_[index] += place % 2 == 0 ? one : std::string(one.size(), 0);
      bytes_[index].reserve(sizeof(std::string));  // so on the heap, and aligned
      views_.push_back({info.type, static_cast<int32_t>(dims_[index].size()), dims_[index].data(), bytes_[index].data(),
                        bytes_[index].size()});
    }
  }

  // Allocates nothing of its own.
  thimble_status* run(thimble_session* session) const {
    for (size_t index = 0; index < views_.size(); ++index) {
      if (thimble_status* status = thimble_session_set_input(session, index, &views_[index])) return status;
    }
    return thimble_session_run(session);
  }

 private:
  static std::string bytes_of_one(thimble_type type) {
    const auto bytes_of = [](const auto& value) {
      return std::string(reinterpret_cast<const char*>(&value), sizeof(value));
    };
    if (type == THIMBLE_STRING) return bytes_of(thimble_string{"fig", 3});
    return type == THIMBLE_FLOAT32 ? bytes_of(1.0F) : bytes_of(uint64_t{1}).substr(0, thimble_type_size(type));
  }

  std::vector<std::vector<int64_t>> dims_;
  std::vector<std::string> bytes_;
  std::vector<thimble_tensor> views_;
};

// All the outputs of the last run, joined.
inline std::string answer_of(const Session& session) {
  std::string all;
  for (size_t index = 0; index < session.model().output_count(); ++index) {
    const TensorView output = session.output(index);
    const size_t strings = output.type == THIMBLE_STRING ? output.bytes / sizeof(thimble_string) : 0;
    for (const thimble_string& text : std::span(static_cast<const thimble_string*>(output.data), strings)) {
      all += std::string(text.data, text.size) + ',';
    }
    if (strings == 0) all += std::string_view(static_cast<const char*>(output.data), output.bytes);
  }
  return all;
}

}  // namespace thimble::test
