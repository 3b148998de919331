// The models that a library is tailored to, and the kernels that they can need.
#pragma once

#include <set>

#include "runtime/model.h"
#include "tailor/tailor.h"

namespace thimble::tailor {

struct CompiledModel {
  CompiledModel(std::string own_name, Buffer own_program, CustomOperators custom = {});
  bool has_custom_operators() const;
  std::string_view bytes() const { return {reinterpret_cast<const char*>(program.data()), program.capacity()}; }

  std::string name;  // its file's, less the extension
  Buffer program;
  Model::Handle model;
};

std::vector<CompiledModel> compile_models(const Options& options);

// By name.
struct Selection {
  void add(const Model& model);
  // The text of tailored_selection.h, for runtime/selection.h. `flags` are those that tailor the library again.
  std::string header(const std::string& flags) const;

  bool is_everything = false;
  bool has_opencl = false;
  std::set<std::string> rules;
  std::set<std::string> reference_kernels;
  std::set<std::string> tuned_kernels;
  std::set<std::string> opencl_kernels;
};

// A C string literal that holds any bytes.
std::string string_literal(std::string_view bytes);

}  // namespace thimble::tailor
