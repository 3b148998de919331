#include "import/torch/script/results.h"

#include "import/common/arranging.h"
#include "import/common/text.h"
#include "import/torch/script/runtime_lists.h"

namespace thimble::torch::script {
namespace {

using Kind = Datum::Kind;

class Flattener {
 public:
  explicit Flattener(Flow& flow) : flow_(flow) {}

  void add(const Datum& datum, const std::string& key) {
    const Budget::Level level(flow_.budget());
    flow_.aliases().require_current(datum);
    if (held<Message>(datum) != nullptr) throw Error(unsupported("the model gives text that depends on its input"));
    if (const Choice* choice = held<Choice>(datum)) {
      for (const Datum& tensor : chosen(datum, *choice)) add(tensor, key);
    } else if (datum.is_tensor() || held<Unknown>(datum) != nullptr) {
      results.tensors.push_back(datum);
      results.keys.push_back(key);
    } else if (datum.is_number()) {
      add(datum.value(flow_.scope()), key);
    } else if (datum.kind() == Kind::kString) {
      add(flow_.builder().reshape(lower::text_vector(flow_.builder(), {datum.as_string()}), Dims()), key);
    } else if (datum.kind() == Kind::kList) {
      add_list(datum, key);
    } else if (datum.kind() == Kind::kDict) {
      for (const auto& [name, value] : datum.entries()) {
        add(value, name.kind() != Kind::kString ? key : (key.empty() ? "" : key + '/') + name.as_string());
      }
    } else {
      for (const Datum& part : parts_of(datum)) add(part, key);
    }
  }

  Results results;

 private:
  void add(Value value, const std::string& key) { add(Tensor(flow_.scope(), value), key); }

  // Numbers make one vector, and a list of unknown length is stacked.
  void add_list(const Datum& list, const std::string& key) {
    const Data& items = list.items();
    if (const RuntimeList* growing = runtime_list(list)) {
      if (growing->item.kind == Form::Kind::kUnknown) add(wrap(Unknown()), key);
      for (size_t column = 0; column < growing->columns.size(); ++column)
        add(stacked(flow_.scope(), *growing, column), key);
    } else if (!items.empty() && std::ranges::all_of(items, &Datum::is_number)) {
      Values numbers;
      for (const Datum& item : items) numbers.push_back(item.value(flow_.scope()));
      add(lower::pack(flow_.builder(), numbers, 0), key);
    } else {
      for (const Datum& item : items) add(item, key);
    }
  }

  // In the runs in which an optional tensor or number is None, it is given with no elements.
  Data chosen(const Datum& datum, const Choice& choice) {
    const auto is_single = [](const Datum& one) { return one.is_tensor() || one.is_number(); };
    const auto single = std::ranges::find_if(choice.alternatives, is_single);
    return joined_tensors(flow_.resolve(datum, [&](const Datum& alternative) {
      if (!alternative.is_none() || single == choice.alternatives.end()) {
        return without_ranks(flow_, flatten(flow_, alternative).tensors);
      }
      const Encoding encoding = flow_.builder().encoding(single->value(flow_.scope()));
      return without_ranks(flow_, {Tensor(flow_.scope(), flow_.builder().constant(encoding, {0}, {}))});
    }));
  }

  Flow& flow_;
};

}  // namespace

Results flatten(Flow& flow, const Datum& result) {
  Flattener flattener(flow);
  flattener.add(result, "");
  return flattener.results;
}

Datum without_ranks(Flow& flow, const Data& tensors) {
  Graph& graph = flow.builder().graph();
  Data copies = tensors;
  for (Datum& tensor : copies) {
    if (!tensor.is_tensor()) continue;
    // The Builder would work the shape out.
    const Value known = tensor.value(flow.scope());
    const Value open =
        graph.add({.encoding = graph[known].encoding, .producer = static_cast<int32_t>(graph.nodes.size())});
    graph.nodes.push_back({Op::kReinterpret, flow.builder().name(), {}, {known}, {open}});
    tensor = Tensor(flow.scope(), open);
  }
  return Datum::tuple(std::move(copies));
}

Data joined_tensors(const Datum& join) {
  if (!join.is_sequence() || std::ranges::any_of(join.items(), held<Choice>)) {
    throw Error(unsupported("the number or the types of the model's outputs depend on its input"));
  }
  return join.items();
}

}  // namespace thimble::torch::script
