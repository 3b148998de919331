// Tells TorchScript from PyTorch's other files, and imports one of its methods.
#include "import/importer.h"

#include "import/torch/script/search.h"

namespace thimble {
namespace torch::script {
namespace {

// A pickled number that starts what torch.save wrote before it used zip.
constexpr std::string_view kLegacyMagic = "\x8A\x0A\x6C\xFC\x9C\x46\xF9\x20\x6A\xA8\x50\x19";
constexpr size_t kLegacyPickleBytes = 1 << 20;

std::string_view text_of(std::span<const std::byte> bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

bool is_legacy(std::string_view file) { return file.substr(0, 32).find(kLegacyMagic) != std::string_view::npos; }

bool is_flatbuffer(std::string_view file) { return file.size() >= 8 && file.substr(4, 4) == "PTMF"; }

// For what torch.save wrote, from its pickle.
[[noreturn]] void refuse_checkpoint(std::string_view pickle) {
  const bool is_module = pickle.find("_forward_hooks") != std::string_view::npos;
  throw Error(unsupported(
      "{}. In Python, {}, and export it: torch.export.save(torch.export.export(model.eval(), example_inputs), "
      "\"model.pt2\"), or torch.jit.trace(model.eval(), example_inputs).save(\"model.pt\")",
      is_module ? "this is a pickled nn.Module from torch.save, which names Python classes but does not hold their code"
                : "this is a checkpoint from torch.save, such as a state_dict: it holds weights but no model",
      is_module ? "load the model with torch.load" : "build the model, call load_state_dict"));
}

const Class& root_class(Package& package) {
  const Pickle& pickle = *package.pickle("data");
  const Class* type = package.find_class(pickle.callee(pickle.root()));
  expect(type != nullptr, "data.pkl does not hold a module whose code is in the file");
  return *type;
}

std::vector<std::string> method_names(const Class& type) {
  std::vector<std::string> names;
  for (const auto& [name, method] : type.methods) {
    if (!name.starts_with("__")) names.push_back(name);
  }
  return names;
}

// A method with overloads, such as nn.LSTM's forward, is saved as NAME__0, NAME__1 and so on.
const Function& choose_method(const Class& type, const std::string& wanted) {
  const std::vector<std::string> names = method_names(type);
  const std::string name = !wanted.empty() ? wanted : names.size() == 1 ? names[0] : "forward";
  for (const std::string& candidate : {name, name + "__0"}) {
    if (type.methods.contains(candidate)) return type.methods.at(candidate);
  }
  std::string known;
  for (const std::string& one : names) known += (known.empty() ? "" : ", ") + one;
  throw Error(invalid_argument("the model has no method \"{}\"; it has {}. Choose one with --signature", name,
                               known.empty() ? "none" : known.c_str()));
}

Imported import_file(const ImportRequest& request) {
  const std::string_view file = text_of(request.bytes);
  if (is_legacy(file)) refuse_checkpoint(file.substr(0, kLegacyPickleBytes));
  if (is_flatbuffer(file)) {
    throw Error(
        unsupported("this is PyTorch Mobile's FlatBuffer, which holds no source. Save it without _use_flatbuffer"));
  }
  Archive archive(request.bytes);
  if (archive.has("model.json")) {
    throw Error(unsupported("this TorchScript is from before PyTorch 1.3. Load and save it with a later version"));
  }
  if (!archive.has("constants.pkl")) refuse_checkpoint(archive.read_text("data.pkl"));

  Package package(std::move(archive));
  const Class& type = root_class(package);
  const Signature signature(package, choose_method(type, request.signature), request.inputs);
  Imported imported = import_method(package, signature, request);
  imported.format = "TorchScript";
  imported.signatures = method_names(type);
  return imported;
}

}  // namespace
}  // namespace torch::script

bool is_torchscript(const ImportRequest& request) try {
  const std::string_view file = torch::script::text_of(request.bytes);
  if (!torch::Archive::is_zip(request.bytes))
    return torch::script::is_legacy(file) || torch::script::is_flatbuffer(file);
  const torch::Archive archive(request.bytes);
  return archive.has("data.pkl") || (archive.has("model.json") && archive.has("version"));
} catch (const Error&) {
  // A damaged zip file, whose first entry still tells.
  return torch::script::text_of(request.bytes).substr(0, 256).find("/data") != std::string_view::npos;
}

Imported import_torchscript(const ImportRequest& request) { return torch::script::import_file(request); }

}  // namespace thimble
