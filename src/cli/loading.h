// Opening the model and the session that the flags ask for.
#pragma once

#include <optional>

#include "cli/commands.h"
#include "import/importer.h"
#include "runtime/session.h"

namespace thimble::cli {

// One [NAME=]VALUE of --input or --shape.
struct Assignment {
  std::optional<std::string> name;
  std::string value;
};

// Names and paths may both hold '=', so each word is cut where the rest is a file that exists.
std::vector<Assignment> parse_input_files(const std::vector<std::string>& words);

// Throws WrongCall unless each value is a shape.
std::vector<Assignment> parse_shapes(const std::vector<std::string>& words);
Shape parse_shape(std::string_view dims);

// If each of the files and shapes has a name, those may be any tensors of the graph. They also tell what a TorchScript
// file leaves unsaid: the types and dimensions of its inputs.
Model::Handle open_model(const ModelChoice& choice, const std::vector<Assignment>& files,
                         const std::vector<Assignment>& shapes = {});

// The choice's inputs are names.
Model::Handle open_model(const ModelChoice& choice);

// What compile() gives, which must outlast the Model.
Model::Handle open_program(const Buffer& program, CustomOperators custom);

// For each of the model's inputs, its value, if it has one. Those with no name fill the free places in order.
std::vector<std::optional<std::string>> by_input(const Model& model, const std::vector<Assignment>& assignments);

Owned<Session> create_session(const Model& model, const SessionChoice& choice);

// The tensors must outlast the session's runs.
void set_inputs(Session& session, std::span<const Tensor> inputs);

// A view, with its quantization, that is valid until the next run.
Tensor output_of(const Session& session, size_t index);

// A model's file, mapped, for commands that need more of it than a Model keeps. Errors do not name the path.
class Source {
 public:
  explicit Source(const ModelChoice& choice);
  Source(const Source&) = delete;
  Source& operator=(const Source&) = delete;
  ~Source() { os::unmap_file(request_.bytes); }

  std::span<const std::byte> bytes() const { return request_.bytes; }
  bool is_program() const { return looks_like_program(request_.bytes); }
  bool is_torchscript() const { return thimble::is_torchscript(request_); }
  // The result may point into the file.
  Imported import() const;

 private:
  ImportRequest request_;
  Status mapped_;
};

}  // namespace thimble::cli
