#include "tailor/models.h"

#include "backends/needs.h"
#include "backends/opencl/opencl.h"
#include "cli/custom_ops.h"
#include "cli/errors.h"
#include "cli/loading.h"
#include "cli/print.h"
#include "ops/custom.h"
#include "tailor/host.h"

namespace thimble::tailor {
namespace {

std::string model_name(const std::string& path) {
  if (fs::is_directory(path)) return fs::canonical(path).filename().string();
  return fs::path(path).stem().string();
}

Buffer compile_model(const std::string& path, const Options& options) {
  cli::ModelChoice choice;
  choice.path = path;
  choice.signature = options.signature;
  choice.inputs = options.inputs;
  choice.outputs = options.outputs;
  choice.custom_ops = options.custom_ops;
  const cli::Source source(choice);
  if (!source.is_program()) return compile(source.import());
  cli::require(options.signature.empty() && options.inputs.empty() && options.outputs.empty(),
               "a .thimble file is compiled already, so --signature, --input and --output cannot change it");
  Buffer copy;
  check(copy.reserve(source.bytes().size()));
  copy_bytes(copy.data(), source.bytes().data(), source.bytes().size());
  return copy;
}

}  // namespace

CompiledModel::CompiledModel(std::string own_name, Buffer own_program, CustomOperators custom)
    : name(std::move(own_name)), program(std::move(own_program)), model(cli::open_program(program, custom)) {}

bool CompiledModel::has_custom_operators() const {
  return std::ranges::any_of(model->program().subgraphs, [](const Subgraph& subgraph) {
    return std::ranges::any_of(subgraph.nodes, is_custom, &NodeDecl::op);
  });
}

std::vector<CompiledModel> compile_models(const Options& options) {
  std::vector<CompiledModel> models;
  for (const std::string& path : options.models) {
    cli::within(path, [&] {
      CompiledModel compiled(model_name(path), compile_model(path, options),
                             cli::load_custom_operators(options.custom_ops));
      const auto namesake = std::ranges::find(models, compiled.name, &CompiledModel::name);
      if (namesake == models.end()) return models.push_back(std::move(compiled));
      cli::require(namesake->bytes() == compiled.bytes(),
                   "another of the models is called \"{}\" too, and both would be models/{}.thimble. Name only one",
                   compiled.name, compiled.name);
    });
  }
  return models;
}

void Selection::add(const Model& model) {
  Owned<Session> session;
  check(Session::create(model, {}, session));
  for (const Frame& frame : session->frames()) {
    for (const Node& node : frame.nodes()) {
      const KernelNeed need = kernel_need(frame, node);
      rules.insert(traits(node.op).name);
      if (need.reference) reference_kernels.insert(traits(node.op).name);
      if (need.tuned != nullptr) tuned_kernels.insert(need.tuned->name);
      const bool is_offered = has_opencl && frame.facts(node).role == Frame::Role::kStep;
      if (const char* kernel = is_offered ? opencl_kernel_for(node) : nullptr) opencl_kernels.insert(kernel);
    }
  }
}

std::string Selection::header(const std::string& flags) const {
  const std::string backends = has_opencl ? "#define THIMBLE_HOLDS_OPENCL\n" : "";
  if (is_everything) return backends + "#define THIMBLE_HOLDS_ALL\n";
  std::string parts;
  for (const auto& [kind, names] : {std::pair("rule", &rules),
                                    {"reference", &reference_kernels},
                                    {"cpu", &tuned_kernels},
                                    {"opencl", &opencl_kernels}}) {
    for (const std::string& name : *names) parts += cli::text(" \"{}:{}\",", kind, name);
  }
  return backends +
         cli::text("#define THIMBLE_HELD_PARTS{}\n#define THIMBLE_TAILOR_FLAGS {}\n", parts, string_literal(flags));
}

std::string string_literal(std::string_view bytes) {
  std::string literal = "\"";
  for (const uint8_t byte : bytes) literal += cli::text("\\{}{}{}", byte >> 6, byte >> 3 & 7, byte & 7);
  return literal + '"';
}

}  // namespace thimble::tailor
