// Computes once what a graph asks for several times.
#include <map>

#include "optimize/passes.h"

namespace thimble {
namespace {

// Constants up to this size are compared by their content: axes, shapes and single numbers.
constexpr size_t kSmallBytes = 128;

template <class T>
void append(std::string& key, std::span<const T> items) {
  const size_t size = items.size();
  key.append(reinterpret_cast<const char*>(&size), sizeof(size));
  if (size != 0) key.append(reinterpret_cast<const char*>(items.data()), items.size_bytes());
}

void append(std::string& key, const Encoding& encoding) {
  append<int32_t>(key, {{static_cast<int32_t>(encoding.type), encoding.axis}});
  append<float>(key, encoding.scales);
  append<int32_t>(key, encoding.zero_points);
}

// The same for two nodes only if they give the same results.
std::string describe(const Graph& graph, const GraphNode& node) {
  std::string key = traits(node.op).name;
  append<uint32_t>(key, node.attr_words);
  for (const Value input : node.inputs) {
    const ValueInfo* info = input == Value::kAbsent ? nullptr : &graph[input];
    const bool is_small = info != nullptr && info->constant && info->constant->bytes.size() <= kSmallBytes;
    key.push_back(is_small ? 'c' : 'v');
    if (is_small) {
      append(key, info->encoding);
      append<int64_t>(key, *info->dims);
      append(key, info->constant->bytes);
    } else {
      append<Value>(key, {&input, 1});
    }
  }
  key.push_back('=');
  for (const Value output : node.outputs) append(key, graph[output].encoding);
  return key;
}

}  // namespace

void merge_repeats(Rewriter& rewriter) {
  std::map<std::string, Values> seen;
  rewriter.apply_wide([&](Rewriter& /*rewriter*/, const GraphNode& node) {
    if (traits(node.op).has(kDataDependent)) return Values();
    const auto [entry, is_new] = seen.try_emplace(describe(rewriter.graph(), node), node.outputs);
    return is_new ? Values() : entry->second;
  });
}

}  // namespace thimble
