#include "import/tensorflow/source.h"

#include "import/tensorflow/fields.h"
#include "import/tensorflow/tensor_proto.h"

namespace thimble::tf {
namespace {

constexpr std::string_view kInitSignature = "__saved_model_init_op";

enum class Content : uint8_t { kOther, kGraph, kSavedModel, kText };

std::string_view as_text(std::span<const std::byte> bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

// A graph starts with a node, which starts with its name. A SavedModel starts with the version of its schema.
Content content_of(std::string_view bytes) {
  if (bytes.starts_with("\x08\x01\x12")) return Content::kSavedModel;
  const size_t length_end =
      std::find_if(bytes.begin() + (bytes.empty() ? 0 : 1), bytes.end(), [](char byte) { return (byte & 0x80) == 0; }) -
      bytes.begin();
  if (bytes.starts_with('\x0A') && length_end + 1 < bytes.size() && bytes[length_end + 1] == '\x0A')
    return Content::kGraph;
  const bool is_text = bytes.starts_with("node {") || bytes.starts_with("saved_model_schema_version") ||
                       bytes.starts_with("meta_graphs {");
  return is_text ? Content::kText : Content::kOther;
}

bool exists(const std::string& path) {
  std::span<const std::byte> bytes;
  if (!os::map_file(path.c_str(), bytes).ok()) return false;
  os::unmap_file(bytes);
  return true;
}

// The file that a SavedModel's folder has its graph in; empty if it has none.
std::string graph_file_in(const std::string& folder) {
  for (const char* name : {"saved_model.pb", "saved_model.pbtxt"}) {
    if (!folder.empty() && exists(folder + "/" + name)) return name;
  }
  return {};
}

// A sparse or other composite tensor has a name for each of its parts.
void add_aliases(std::vector<Alias>& aliases, const std::string& name, Message info) {
  namespace at = field::tensor_info;
  if (info.has(at::kSparse)) {
    const Message sparse = info.message(at::kSparse);
    aliases.push_back({name + "/indices", sparse.text(at::kSparseIndices), {}});
    aliases.push_back({name + "/values", sparse.text(at::kSparseValues), {}});
    aliases.push_back({name + "/dense_shape", sparse.text(at::kSparseShape), {}});
  } else if (info.has(at::kComposite)) {
    int index = 0;
    for (const Message part : info.message(at::kComposite).messages(at::kComponent)) {
      aliases.push_back({name + "/" + std::to_string(index++), part.text(at::kName), {}});
    }
  } else {
    aliases.push_back(
        {name, info.text(at::kName), info.has(at::kShape) ? read_shape(info.message(at::kShape)) : std::nullopt});
  }
}

std::vector<Alias> read_aliases(Message signature, uint32_t list) {
  const auto entries = signature.entries(list);
  std::vector<Alias> aliases;
  for (const auto& [name, info] : std::map<std::string_view, Message>(entries.begin(), entries.end())) {
    add_aliases(aliases, std::string(name), info);
  }
  return aliases;
}

// Lowest for the graph that serves on a CPU, and highest for one that trains.
int unfitness(Message meta_graph) {
  const auto tags = meta_graph.message(field::meta_graph::kInfo).texts(field::meta_graph::kInfoTag);
  const auto has = [&](std::string_view tag) { return std::find(tags.begin(), tags.end(), tag) != tags.end(); };
  if (has("train")) return 4;
  if (has("tpu")) return 3;
  return !has("serve") ? 2 : tags.size() > 1 ? 1 : 0;
}

Message choose_meta_graph(Message saved_model) {
  const std::vector<Message> all = saved_model.messages(field::saved_model::kMetaGraph);
  expect(!all.empty(), "the SavedModel has no graph");
  return *std::min_element(all.begin(), all.end(), [](Message a, Message b) { return unfitness(a) < unfitness(b); });
}

// As TensorFlow's default Saver would name them.
std::vector<StoredVariable> listed_variables(Message meta_graph) {
  namespace at = field::variable;
  std::vector<StoredVariable> variables;
  for (const auto& [name, collection] : meta_graph.entries(field::meta_graph::kCollection)) {
    if (name != "variables") continue;
    for (const Message variable : collection.message(field::collection::kTexts).messages(field::collection::kItem)) {
      const std::string_view tensor = variable.text(at::kName);
      const Message slice = variable.message(at::kSlice);
      const std::string_view key =
          variable.has(at::kSlice) ? slice.text(at::kWholeName) : tensor.substr(0, tensor.rfind(':'));
      const Dims offsets = slice.integers(at::kOffsets);
      const Dims sizes = slice.integers(at::kSizes);
      Extents extents;
      for (size_t axis = 0; axis < std::min(offsets.size(), sizes.size()); ++axis) {
        extents.emplace_back(offsets[axis], sizes[axis]);
      }
      variables.push_back({tensor, std::string(key), extents});
    }
  }
  return variables;
}

}  // namespace

Source::Source(const ImportRequest& request) {
  std::string_view bytes = as_text(request.bytes);
  if (bytes.empty()) {
    const std::string name = graph_file_in(request.path);
    folder = request.path + "/";
    bytes = file.emplace(folder + name, name).bytes;
  } else if (!request.path.empty()) {
    folder = request.path.substr(0, request.path.find_last_of("/\\") + 1);
    if (folder.empty()) folder = "./";
  }
  const Content content = content_of(bytes);
  if (content == Content::kText) {
    throw Error(unsupported("this TensorFlow graph is in the text format. Save it again with as_text=False"));
  }
  is_saved_model = file || content == Content::kSavedModel;
  graph = Message(bytes);
  if (is_saved_model) read_meta_graph(choose_meta_graph(graph));
}

void Source::read_meta_graph(Message meta_graph) {
  graph = meta_graph.message(field::meta_graph::kGraph);
  for (const auto& [name, signature] : meta_graph.entries(field::meta_graph::kSignature)) {
    Signature read = {read_aliases(signature, field::signature::kInput),
                      read_aliases(signature, field::signature::kOutput)};
    if (name == kInitSignature && !read.outputs.empty()) init_nodes = {read.outputs[0].tensor};
    if (!name.starts_with("__saved_model_")) signatures[std::string(name)] = std::move(read);
  }

  std::vector<Message> assets = meta_graph.messages(field::meta_graph::kAsset);
  for (const auto& [name, collection] : meta_graph.entries(field::meta_graph::kCollection)) {
    namespace at = field::collection;
    if (init_nodes.empty() && (name == "saved_model_main_op" || name == "legacy_init_op")) {
      init_nodes = collection.message(at::kNodes).texts(at::kItem);
    }
    if (name != "saved_model_assets" || !assets.empty()) continue;
    for (const Message any : collection.message(at::kAnys).messages(at::kItem))
      assets.push_back(any.message(at::kAnyValue));
  }
  for (const Message asset : assets) {
    file_names.emplace_back(asset.message(field::asset::kTensorInfo).text(field::tensor_info::kName),
                            "assets/" + std::string(asset.text(field::asset::kFilename)));
  }

  if (folder.empty() || !exists(folder + "variables/variables.index")) return;
  const Message saver = meta_graph.message(field::meta_graph::kSaver);
  restore_node = saver.text(field::saver::kRestoreOp);
  if (restore_node.empty()) {
    variables = listed_variables(meta_graph);
  } else {
    file_names.emplace_back(saver.text(field::saver::kFilenameTensor), "variables/variables");
  }
}

const Signature* Source::find_signature(const std::string& name) const {
  if (name.empty() && signatures.size() == 1) return &signatures.begin()->second;
  const char* usual = signatures.contains("serving_default") ? "serving_default" : "default";
  const auto found = signatures.find(name.empty() ? usual : name);
  if (found != signatures.end()) return &found->second;
  if (name.empty()) return nullptr;
  throw Error(invalid_argument("there is no signature \"{}\"; the model has {}", name, signature_list()));
}

std::string Source::signature_list() const {
  std::string list;
  for (const auto& entry : signatures) list += (list.empty() ? "\"" : ", \"") + entry.first + "\"";
  return list.empty() ? "none" : list;
}

}  // namespace thimble::tf

namespace thimble {

bool is_tensorflow(const ImportRequest& request) {
  if (request.bytes.empty()) return !tf::graph_file_in(request.path).empty();
  return tf::content_of(tf::as_text(request.bytes)) != tf::Content::kOther;
}

}  // namespace thimble
