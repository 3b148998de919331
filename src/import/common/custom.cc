#include "import/common/custom.h"

#include <set>

#include "import/common/words.h"
#include "runtime/custom_call.h"

namespace thimble::lower {
namespace {

// What open dimensions and ranks are made up as.
constexpr int64_t kProbeSizes[] = {1, 2, 3, 4, 6, 8, 16};
constexpr int kMostProbeRank = 5;
constexpr uint64_t kMostProbeBytes = 1 << 28;

std::vector<std::string_view> listed(const char* names) { return split_text(names != nullptr ? names : "", ','); }

// Finds out what holds of a node's outputs at every run. A shape function only ever sees whole shapes, so open ones are
// made up. Nothing but types and ranks is taken from those, and each run checks what was taken.
class Prober {
 public:
  Prober(const Graph& graph, const thimble_operator& definition, const GraphNode& source,
         std::vector<ValueInfo> outputs)
      : graph_(graph), source_(source), starts_(std::move(outputs)), found_(starts_) {
    for (const Value input : source.inputs) {
      pointers_.push_back(input != Value::kAbsent ? &tensors_.emplace_back() : nullptr);
      if (input != Value::kAbsent) graph[input].describe(tensors_.back());
    }
    for (const ValueInfo& output : starts_) output.describe(*pointers_.emplace_back(&tensors_.emplace_back()));
    const std::span all(pointers_);
    node_ = {source.op, source.name.c_str(), source.attr_words, all.first(source.inputs.size()),
             all.last(starts_.size())};
    check(call_.read(node_, memory_));
    call_.definition = &definition;
  }

  std::vector<ValueInfo> run() {
    std::set<int64_t> sizes(std::begin(kProbeSizes), std::end(kProbeSizes));
    bool has_ranks = true;
    bool is_static = true;
    for (const Value input : std::span(source_.inputs).first(call_.view.input_count)) {
      if (input == Value::kAbsent) continue;
      has_ranks &= graph_[input].dims.has_value();
      is_static &= graph_[input].has_static_shape();
      // An open dimension may have to match one of these.
      for (const int64_t dim : graph_[input].dims.value_or(Dims())) sizes.insert(std::max<int64_t>(dim, 1));
    }
    if (is_static && node_.op == Op::kCustom && make_up(0, 0)) {
      check(probe(true));
      return found_;
    }
    for (int rank = has_ranks ? kMostProbeRank : 1; rank <= kMostProbeRank; ++rank) {
      for (const int64_t size : is_static ? std::set<int64_t>{1} : sizes) {
        if (make_up(rank, size)) (void)probe(false);
      }
    }
    for (ValueInfo& output : has_ranks ? std::span<ValueInfo>() : found_) output.dims.reset();
    return found_;
  }

 private:
  // False if the inputs would be too large.
  bool make_up(int rank, int64_t size) {
    for (size_t place = 0; place < call_.view.input_count; ++place) {
      Tensor* input = node_.inputs[place];
      if (input == nullptr || input->is_constant) continue;
      Dims dims = graph_[source_.inputs[place]].dims.value_or(Dims(rank, kUnknownDim));
      std::ranges::replace_if(dims, [](int64_t dim) { return dim < 0; }, size);
      input->shape = Shape(dims);
      if (!input->shape.is_valid()) return false;
      if (node_.op != Op::kCustomDynamic) continue;
      if (input->bytes() > kMostProbeBytes || !input->allocate(input->shape).ok()) return false;
      std::fill_n(input->as<std::byte>(), input->bytes(), std::byte{});
    }
    return true;
  }

  Status probe(bool is_exact) {
    Status status = call_.infer(node_);
    // Until one succeeds, the types that a refusal leaves are the best guess.
    if (!status.ok() && has_answer_) return status;
    for (size_t index = 0; index < found_.size(); ++index) {
      const thimble_operand& output = *call_.view.outputs[index];
      const auto type = static_cast<DType>(output.type);
      found_[index].encoding = type == starts_[index].encoding.type ? starts_[index].encoding : Encoding(type);
      if (!status.ok()) continue;
      const Dims dims = is_exact ? Dims(output.dims, output.dims + output.rank) : Dims(output.rank, kUnknownDim);
      found_[index].dims = !has_answer_ || found_[index].dims == dims ? std::optional(dims) : std::nullopt;
    }
    has_answer_ |= status.ok();
    return status;
  }

  const Graph& graph_;
  const GraphNode& source_;
  std::vector<ValueInfo> starts_;
  std::vector<ValueInfo> found_;
  bool has_answer_ = false;
  std::deque<Tensor> tensors_;
  std::vector<Tensor*> pointers_;
  Node node_;
  Pool memory_;
  CustomCall call_;
};

}  // namespace

bool is_registered(CustomOperators operators, std::string_view op) { return find_operator(operators, op) != nullptr; }

std::vector<std::string_view> output_names(CustomOperators operators, std::string_view op) {
  std::vector<std::string_view> names = listed(find_operator(operators, op)->outputs);
  if (names.empty()) names.emplace_back();
  return names;
}

std::vector<std::string_view> argument_names(CustomOperators operators, std::string_view op) {
  return listed(find_operator(operators, op)->arguments);
}

void CustomLowering::require_room() const {
  // One is for the names.
  const size_t most = traits(Op::kCustom).max_inputs - 1;
  if (inputs_.size() + attributes_.size() < most) return;
  throw Error(unsupported("a custom operator can have {} inputs and attributes in all", most));
}

void CustomLowering::add_input(Value input) {
  require_room();
  inputs_.push_back(input);
}

void CustomLowering::set_constant(std::string_view name, Value constant) {
  require_room();
  names_.emplace_back(name);
  attributes_.push_back(constant);
}

Values CustomLowering::emit(std::vector<Encoding> declared) {
  const CustomOperators operators = b_.module().custom_operators;
  const thimble_operator& definition = *find_operator(operators, names_[0]);
  const size_t count = output_names(operators, names_[0]).size();
  if (!declared.empty() && declared.size() != count) {
    throw Error(invalid_argument("the node has {} outputs, but the custom operator lists {}", declared.size(), count));
  }
  while (!inputs_.empty() && inputs_.back() == Value::kAbsent) inputs_.pop_back();
  declared.resize(count, inputs_.empty() || inputs_[0] == Value::kAbsent ? DType::kFloat32 : b_.type(inputs_[0]));

  GraphNode node = {definition.is_dynamic != 0 ? Op::kCustomDynamic : Op::kCustom,
                    b_.name(),
                    {static_cast<uint32_t>(inputs_.size())},
                    inputs_,
                    {}};
  node.inputs.insert(node.inputs.end(), attributes_.begin(), attributes_.end());
  node.inputs.push_back(b_.constant(DType::kString, {std::ssize(names_)}, Constant::own(names_)));

  std::vector<ValueInfo> starts;
  for (const Encoding& encoding : declared) starts.push_back({encoding});
  std::vector<Encoding> encodings;
  for (const ValueInfo& output : Prober(b_.graph(), definition, node, std::move(starts)).run()) {
    encodings.push_back(output.encoding);
    node.attr_words.push_back(output.dims ? static_cast<uint32_t>(output.dims->size()) : UINT32_MAX);
    for (const int64_t dim : output.dims.value_or(Dims())) node.attr_words.push_back(static_cast<uint32_t>(dim));
  }
  return b_.emit_many(node.op, node.attr_words, node.inputs, encodings);
}

}  // namespace thimble::lower
