#include "graph/writer.h"

#include <map>

#include "graph/quota.h"
#include "ops/strided_copy.h"
#include "runtime/format.h"
#include "runtime/program.h"

namespace thimble {
namespace {

// Both layouts of panels are the same in 32-bit words, which is what `words` counts: [outputs, depth].
void write_panels(const std::byte* plain, const Shape& words, std::byte* panels) {
  const int64_t depth = words[1];
  const auto panel_bytes = static_cast<size_t>(4 * depth * kPanelWidth);
  for (int64_t first = 0; first < words[0]; first += kPanelWidth, panels += panel_bytes) {
    const int64_t outputs = std::min<int64_t>(kPanelWidth, words[0] - first);
    if (outputs < kPanelWidth) std::fill_n(panels, panel_bytes, std::byte{0});
    copy_strided({panels, {kPanelWidth, 1}}, {const_cast<std::byte*>(plain) + 4 * first * depth, {1, depth}},
                 {depth, outputs}, DType::kFloat32);
  }
}

class Writer {
 public:
  explicit Writer(const Module& module) : module_(module), places_(module.graphs.size(), kUnseen) {}

  Buffer write() {
    order_graphs(0, 0);
    std::reverse(order_.begin(), order_.end());
    for (size_t place = 0; place < order_.size(); ++place) places_[order_[place]] = static_cast<uint32_t>(place);

    put_list(operators_, [&](Op op) { put_text(traits(op).name); });
    put_list(module_.variables, [&](const ValueInfo& first) { put_tensor(first); });
    put_list(order_, [&](uint32_t index) { put_graph(module_.graphs[index]); });
    for (const auto* ports : {&module_.inputs, &module_.outputs}) {
      put_list(*ports, [&](const PortSpec& port) { put_port(port); });
    }
    return assemble();
  }

 private:
  static constexpr uint32_t kUnseen = UINT32_MAX;

  struct Blob {
    uint64_t size() const { return panels ? sizeof(float) * stored_elements(Layout::kPanels, *panels) : bytes.size(); }

    std::span<const std::byte> bytes;
    std::optional<Shape> panels;  // the words of weights that are to be laid out so
    std::vector<size_t> uses;     // the words that say where it starts
    uint64_t start = 0;
  };

  // Callees first; reversed, each comes after all of its callers.
  void order_graphs(uint32_t index, uint32_t nesting) {
    expect(index < places_.size(), "there is no subgraph {}", index);
    expect(nesting <= format::kMaxNesting, "subgraphs recurse, or nest more than {} deep", format::kMaxNesting);
    if (places_[index] != kUnseen) return;
    for (const GraphNode& node : module_.graphs[index].nodes) {
      if (std::find(operators_.begin(), operators_.end(), node.op) == operators_.end()) operators_.push_back(node.op);
      for (const uint32_t callee : called_subgraphs(node.op, node.attr_words)) order_graphs(callee, nesting + 1);
    }
    places_[index] = 0;
    order_.push_back(index);
  }

  void put(size_t word) { words_.push_back(static_cast<uint32_t>(word)); }

  template <class Items, class Put>
  void put_list(const Items& items, const Put& put_item) {
    put(items.size());
    for (const auto& item : items) put_item(item);
  }

  void put_dims(const Dims& dims) {
    put_list(dims, [&](int64_t dim) { put(static_cast<size_t>(std::clamp<int64_t>(dim, kUnknownDim, INT32_MAX))); });
  }

  void put_text(std::string_view text) {
    Quota::require_room(uint64_t{words_.size()} * 4 + text.size());
    put(text.size());
    const size_t start = words_.size();
    words_.resize(start + text.size() / 4 + 1);
    copy_bytes(&words_[start], text.data(), text.size());
  }

  std::span<const std::byte> flatten(std::span<const String> strings) {
    for (const String& string : strings) flattened_bytes_ += sizeof(uint32_t) + string.size;
    Quota::require_room(flattened_bytes_);
    std::string& flat = flattened_.emplace_back();
    for (const String& string : strings) {
      const auto size = static_cast<uint32_t>(string.size);
      flat.append(reinterpret_cast<const char*>(&size), sizeof(size));
    }
    for (const String& string : strings) flat.append(string.data, string.size);
    return std::as_bytes(std::span(flat));
  }

  // Constants that share their memory share their place in the file.
  void put_data(const ValueInfo& value) {
    const Constant& constant = *value.constant;
    const auto bytes = value.encoding.type == DType::kString ? flatten(constant.as<String>()) : constant.bytes;
    std::optional<Shape> panels;
    if (value.layout != Layout::kPlain) panels = {value.dims->front(), std::ssize(bytes) / 4 / value.dims->front()};
    const auto [entry, is_new] =
        blob_indices_.try_emplace({bytes.data(), bytes.size(), panels ? (*panels)[0] : 0}, blobs_.size());
    if (is_new) blobs_.push_back({bytes, panels, {}});
    blobs_[entry->second].uses.push_back(words_.size());
  }

  void put_tensor(const ValueInfo& value) {
    put(static_cast<size_t>(value.encoding.type));
    put(static_cast<size_t>(value.layout));
    put(value.encoding.axis);
    put_list(value.encoding.scales, [&](float scale) { put(std::bit_cast<uint32_t>(scale)); });
    put_list(value.encoding.zero_points, [&](int32_t zero_point) { put(zero_point); });
    if (value.constant) put_data(value);
    put(0);
    put_dims(value.constant ? value.dims.value_or(Dims()) : Dims());
  }

  void put_graph(const Graph& graph) {
    std::vector<uint32_t> indices(graph.values.size(), format::kAbsent);
    Values used;
    const auto number = [&](const Values& values) {
      for (const Value value : values) {
        if (value == Value::kAbsent || indices.at(static_cast<size_t>(value)) != format::kAbsent) continue;
        indices[static_cast<size_t>(value)] = static_cast<uint32_t>(used.size());
        used.push_back(value);
      }
    };
    number(graph.inputs);
    for (const GraphNode& node : graph.nodes) {
      number(node.inputs);
      number(node.outputs);
    }
    number(graph.outputs);

    const auto put_value = [&](Value value) {
      put(value == Value::kAbsent ? format::kAbsent : indices[static_cast<size_t>(value)]);
    };
    put_list(used, [&](Value value) { put_tensor(graph[value]); });
    put_list(graph.inputs, put_value);
    put_list(graph.nodes, [&](const GraphNode& node) {
      put(std::find(operators_.begin(), operators_.end(), node.op) - operators_.begin());
      put_text(node.name);
      size_t callees = called_subgraphs(node.op, node.attr_words).size();
      put_list(node.attr_words, [&](uint32_t word) { put(callees != 0 ? (--callees, places_[word]) : word); });
      put_list(node.inputs, put_value);
      put_list(node.outputs, put_value);
    });
    put_list(graph.outputs, put_value);
  }

  void put_port(const PortSpec& port) {
    const Dims dims = port.dims.value_or(Dims());
    Dims usual = port.usual_dims.value_or(dims);
    std::replace_if(usual.begin(), usual.end(), [](int64_t dim) { return dim < 0; }, 1);
    expect(dims.size() <= kMaxRank && Shape(usual).is_valid(),
           "the shape of \"{}\" is past the limit of {} dimensions or {} elements", port.names.at(0), kMaxRank,
           kMaxElements);
    put_list(port.names, [&](const std::string& name) { put_text(name); });
    put((port.dims ? format::kHasRank : 0U) | (port.is_resizable ? format::kResizable : 0U));
    put_dims(dims);
    put_dims(usual);
  }

  Buffer assemble() {
    const uint64_t description_end = sizeof(format::Header) + uint64_t{words_.size()} * 4;
    uint64_t size = description_end;
    for (Blob& blob : blobs_) {
      blob.start = round_up<uint64_t>(size, blob.size() < os::kAlignment ? format::kDataUnit : os::kAlignment);
      size = blob.start + blob.size();
      expect(size / format::kDataUnit <= UINT32_MAX, "the constants are past the limit of 64 GB");
      for (const size_t use : blob.uses) words_[use] = static_cast<uint32_t>(blob.start / format::kDataUnit);
    }
    Quota::require_room(size);
    Buffer file;
    check(file.reserve(size));
    format::Header header = {{}, format::kVersion, static_cast<uint32_t>(words_.size()), size};
    copy_bytes(header.magic, format::kMagic, sizeof(header.magic));
    copy_bytes(file.data(), &header, sizeof(header));
    copy_bytes(file.data() + sizeof(header), words_.data(), words_.size() * 4);
    std::byte* end = file.data() + description_end;
    for (const Blob& blob : blobs_) {
      std::fill(end, file.data() + blob.start, std::byte{0});
      std::byte* start = file.data() + blob.start;
      if (blob.panels) {
        write_panels(blob.bytes.data(), *blob.panels, start);
      } else {
        copy_bytes(start, blob.bytes.data(), blob.bytes.size());
      }
      end = start + blob.size();
    }
    return file;
  }

  const Module& module_;
  std::vector<uint32_t> order_;   // the graphs that are written
  std::vector<uint32_t> places_;  // each graph's index in the Program
  std::vector<Op> operators_;
  std::vector<uint32_t> words_;
  std::vector<Blob> blobs_;
  std::map<std::tuple<const void*, size_t, int64_t>, size_t> blob_indices_;
  std::deque<std::string> flattened_;
  uint64_t flattened_bytes_ = 0;
};

}  // namespace

Buffer write_program(const Module& module) { return Writer(module).write(); }

}  // namespace thimble
