#include "runtime/program.h"

#include <cmath>

#include "runtime/format.h"

namespace thimble {
namespace {

// The first fault sticks, and after it every list is empty; so reading goes on safely with no check at each step.
class Reader {
 public:
  Reader(std::span<const std::byte> file, Words words, Pool& memory) : file_(file), words_(words), memory_(memory) {}

  Status read(Program& program) {
    for (const char*& name : make_list(operators_)) name = text();
    for (TensorDecl& variable : make_list(program.variables)) {
      read_tensor(variable);
      expect(variable.data != nullptr && variable.layout == Layout::kPlain, "a variable");
    }
    for (Subgraph& subgraph : make_list(program.subgraphs)) read_subgraph(subgraph, program.subgraphs);
    if (expect(!program.subgraphs.empty(), "the list of subgraphs")) {
      read_ports(program.inputs, program.subgraphs[0].inputs);
      read_ports(program.outputs, program.subgraphs[0].outputs);
    }
    expect(words_.empty(), "the description's length");
    if (status_.ok() && lacks_operators_) {
      return unsupported("this version of Thimble lacks the operators {}. Use a newer one", unknown_operators_);
    }
    return std::move(status_);
  }

 private:
  bool expect(bool holds, const char* what) {
    if (!holds && status_.ok()) status_ = invalid_model("the .thimble file is damaged: {} is not valid", what);
    return status_.ok();
  }

  Words take(size_t count) {
    if (!expect(count <= words_.size(), "a count")) return {};
    const Words taken = words_.first(count);
    words_ = words_.subspan(count);
    return taken;
  }

  uint32_t word() {
    const Words taken = take(1);
    return taken.empty() ? 0 : taken[0];
  }

  Words list() { return take(word()); }

  const char* text() {
    const uint32_t size = word();
    const auto* letters = reinterpret_cast<const char*>(take(size / 4 + 1).data());
    return expect(letters != nullptr && letters[size] == '\0', "a name") ? letters : "";
  }

  template <class T>
  std::span<T> make(std::span<T>& objects, size_t count) {
    if (status_.ok()) status_ = memory_.make(objects, count);
    return objects;
  }

  // Each item takes two words or more, which bounds the memory by the file's size.
  template <class T>
  std::span<T> make_list(std::span<T>& objects) {
    const uint32_t count = word();
    expect(count <= words_.size() / 2, "a count");
    return make(objects, count);
  }

  Shape dims(Words words) {
    Shape shape;
    for (const uint32_t dim : words) shape.push_back(static_cast<int32_t>(dim));
    expect(words.size() <= kMaxRank, "a rank");
    return shape;
  }

  void read_quantization(TensorDecl& tensor) {
    Quantization& quantization = tensor.quantization;
    quantization.axis = static_cast<int32_t>(word());
    const Words scales = list();
    const Words zero_points = list();
    bool holds = scales.size() == zero_points.size() && (scales.empty() || is_integer(tensor.type));
    quantization.scales = reinterpret_cast<const float*>(scales.data());
    quantization.zero_points = reinterpret_cast<const int32_t*>(zero_points.data());
    quantization.count = holds ? static_cast<int32_t>(scales.size()) : 0;
    for (int32_t channel = 0; channel < quantization.count; ++channel) {
      const float scale = quantization.scales[channel];
      const int32_t zero_point = quantization.zero_points[channel];
      holds &=
          scale > 0 && scale < INFINITY && zero_point >= min_value(tensor.type) && zero_point <= max_value(tensor.type);
    }
    expect(holds, "a tensor's quantization");
  }

  void read_tensor(TensorDecl& decl) {
    const uint32_t type = word();
    const uint32_t layout = word();
    if (!expect(type < kDTypeCount && layout <= static_cast<uint32_t>(Layout::kBytePanels), "a tensor's type")) return;
    decl.type = static_cast<DType>(type);
    decl.layout = static_cast<Layout>(layout);
    read_quantization(decl);
    const uint64_t start = uint64_t{word()} * format::kDataUnit;
    decl.dims = list();
    expect(decl.layout == Layout::kPlain ||
               (start != 0 && decl.dims.size() >= 2 && decl.layout == panel_layout(decl.type, decl.dims.back())),
           "a tensor's layout");
    if (start == 0) return;

    Tensor tensor;
    tensor.quantization = decl.quantization;
    tensor.shape = dims(decl.dims);
    if (!expect(tensor.check_shape().ok(), "a constant's shape")) return;
    const auto count = static_cast<uint64_t>(stored_elements(decl.layout, tensor.shape));
    const uint64_t end = start + count * (decl.type == DType::kString ? 4 : element_size(decl.type));
    if (!expect(end <= file_.size(), "a constant's place")) return;
    decl.data = file_.data() + start;
    if (decl.type == DType::kString) read_strings(decl, static_cast<size_t>(count), end);
  }

  void read_strings(TensorDecl& decl, size_t count, uint64_t at) {
    const auto* length = static_cast<const uint32_t*>(decl.data);
    string_count_ += count;
    expect(string_count_ <= file_.size() / 4, "the number of strings");
    std::span<String> strings;
    for (String& string : make(strings, count)) {
      if (!expect(at + *length <= file_.size(), "a string's length")) return;
      string = {reinterpret_cast<const char*>(file_.data() + at), *length};
      at += *length++;
    }
    if (count != 0) decl.data = strings.data();
  }

  void define(const Subgraph& subgraph, Words indices) {
    for (const uint32_t index : indices) {
      if (!expect(index < defined_.size() && !defined_[index] && subgraph.tensors[index].data == nullptr,
                  "an output")) {
        return;
      }
      defined_[index] = true;
    }
  }

  void use(const Subgraph& subgraph, uint32_t index, bool any_layout) {
    expect(index < defined_.size() && (defined_[index] || subgraph.tensors[index].data != nullptr) &&
               (any_layout || subgraph.tensors[index].layout == Layout::kPlain),
           "an input");
  }

  Op read_operator() {
    const uint32_t index = word();
    if (!expect(index < operators_.size(), "an operator")) return Op::kCount;
    if (operators_[index] == nullptr) return Op::kCount;
    const Op op = find_op(operators_[index]);
    if (op == Op::kCount) {
      lacks_operators_ = true;
      unknown_operators_.format(unknown_operators_.size() == 0 ? "\"{}\"" : ", \"{}\"", {operators_[index]});
      operators_[index] = nullptr;
    }
    return op;
  }

  void read_node(NodeDecl& node, const Subgraph& subgraph) {
    node = {read_operator(), text(), list(), list(), list()};
    if (node.op != Op::kCount) {
      const OpTraits& op = traits(node.op);
      const size_t count = node.inputs.size();
      expect(count >= op.required_inputs && (op.max_inputs == kAny || count <= op.max_inputs) &&
                 (op.outputs == kAny || node.outputs.size() == op.outputs),
             "the number of a node's inputs or outputs");
      for (size_t input = 0; input < count; ++input) {
        if (node.inputs[input] == format::kAbsent && input >= op.required_inputs && op.max_inputs != kAny) continue;
        use(subgraph, node.inputs[input], input == 1 && op.has(kHasWeights));
      }
    }
    define(subgraph, node.outputs);
  }

  void read_subgraph(Subgraph& subgraph, std::span<Subgraph> all) {
    for (TensorDecl& tensor : make_list(subgraph.tensors)) read_tensor(tensor);
    make(defined_, subgraph.tensors.size());
    if (!status_.ok()) return;
    define(subgraph, subgraph.inputs = list());
    for (NodeDecl& node : make_list(subgraph.nodes)) {
      read_node(node, subgraph);
      for (const uint32_t callee : called_subgraphs(node.op, node.attrs)) {
        if (!expect(callee < all.size() && &all[callee] > &subgraph && subgraph.nesting < format::kMaxNesting,
                    "a call of a subgraph")) {
          return;
        }
        all[callee].nesting = std::max(all[callee].nesting, subgraph.nesting + 1);
      }
    }
    for (const uint32_t output : subgraph.outputs = list()) use(subgraph, output, false);
  }

  void read_ports(std::span<Port>& ports, Words tensors) {
    if (!expect(word() == tensors.size(), "the number of inputs or outputs")) return;
    const uint32_t* tensor = tensors.data();
    for (Port& port : make(ports, tensors.size())) {
      for (const char*& name : make_list(port.names)) name = text();
      const uint32_t flags = word();
      port.tensor = *tensor++;
      port.has_rank = (flags & format::kHasRank) != 0;
      port.is_resizable = (flags & format::kResizable) != 0;
      port.dims = dims(list());
      port.usual_dims = dims(list());
      expect(!port.names.empty() && port.usual_dims.is_valid(), "an input or output of the model");
    }
  }

  std::span<const std::byte> file_;
  Words words_;
  Pool& memory_;
  Status status_;
  bool lacks_operators_ = false;
  Text unknown_operators_;            // may be empty even so, if memory has run out
  std::span<const char*> operators_;  // null once reported as unknown
  std::span<bool> defined_;
  uint64_t string_count_ = 0;
};

}  // namespace

void TensorDecl::describe(Tensor& tensor) const {
  tensor.type = type;
  tensor.layout = layout;
  tensor.quantization = quantization;
  tensor.is_constant = data != nullptr;
  tensor.data = const_cast<void*>(data);
  tensor.shape = {};
  for (const uint32_t dim : tensor.is_constant ? dims : Words()) tensor.shape.push_back(dim);
}

bool looks_like_program(std::span<const std::byte> bytes) {
  return bytes.size() >= sizeof(format::kMagic) &&
         __builtin_memcmp(bytes.data(), format::kMagic, sizeof(format::kMagic)) == 0;
}

Status read_program(std::span<const std::byte> bytes, Pool& memory, Program& program) {
  format::Header header = {{}, format::kVersion, 0, sizeof(header)};
  if (bytes.size() >= sizeof(header)) copy_bytes(&header, bytes.data(), sizeof(header));
  if (header.version == 0 || header.version > format::kVersion) {
    return unsupported(
        "the .thimble file has format version {}, and this Thimble reads versions up to {}. Use a newer one",
        header.version, format::kVersion);
  }
  if (header.file_bytes > bytes.size()) {
    return invalid_model("the .thimble file is cut short: it has {} bytes of {}", bytes.size(), header.file_bytes);
  }
  if (sizeof(header) + uint64_t{header.description_words} * 4 > header.file_bytes) {
    return invalid_model("the .thimble file is damaged: {} is not valid", "the header");
  }
  const Words words(reinterpret_cast<const uint32_t*>(bytes.data() + sizeof(header)), header.description_words);
  return Reader(bytes.first(static_cast<size_t>(header.file_bytes)), words, memory).read(program);
}

Words called_subgraphs(Op op, Words attrs) {
  if (op == Op::kWhile) return attrs.first(std::min<size_t>(attrs.size(), 2));
  return op == Op::kCase ? attrs : Words();
}

}  // namespace thimble
