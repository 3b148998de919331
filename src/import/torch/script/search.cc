#include "import/torch/script/search.h"

#include <set>

#include "import/torch/script/usual_dims.h"

namespace thimble::torch::script {
namespace {

// Guesses go down from here, so that a batch is preferred to a single sample. No layer takes this many dimensions: an
// input that may have them may have any number.
constexpr size_t kAnyRank = 6;
constexpr size_t kCommonRanks[] = {2, 3, 4, 1, 0, 5};

constexpr size_t kMostTrials = 200;
constexpr uint64_t kMostStatements = 500'000;
// A model within these is lowered once for each rank, if it takes any but needs to know which.
constexpr uint64_t kSmallModelBytes = 1 << 18;
constexpr uint64_t kSmallModelStatements = 300;

// Nothing else tells that these hold integers if the code only converts or compares them.
constexpr std::string_view kIntegerNames[] = {"ids", "tokens", "attention_mask", "lengths", "indices"};
// nn.Transformer also takes these with an axis for the heads, which few callers give.
constexpr std::string_view kMatrixNames[] = {"attn_mask", "src_mask", "tgt_mask", "memory_mask"};

bool is_named(const Input& input, std::span<const std::string_view> endings) {
  return std::ranges::any_of(endings, [&](std::string_view ending) { return input.names[0].ends_with(ending); });
}

bool is_rank_open(const Input& input) {
  return input.kind == Input::Kind::kTensor && !input.stated.dims && !input.traced.dims;
}

std::vector<DType> types_for(const Input& input) {
  const std::optional<DType> stated = input.stated.type;
  if (input.kind != Input::Kind::kTensor) {
    const DType own = input.number_type.value_or(DType::kFloat64);
    const bool serves = stated && is_real(*stated) && (is_float(own) || !is_float(*stated));
    return {serves ? *stated : own};
  }
  // NumPy picks these two unasked, and the command converts them.
  if (stated == DType::kFloat64) return {*stated, DType::kFloat32};
  if (stated == DType::kInt32) return {*stated, DType::kInt64};
  if (stated || input.traced.type) return {stated ? *stated : *input.traced.type};
  std::vector types = {DType::kFloat32, DType::kInt64, DType::kBool, DType::kFloat16, DType::kFloat64};
  if (is_named(input, kIntegerNames)) std::swap(types[0], types[1]);
  return types;
}

std::vector<Dims> dims_for(const Input& input) {
  if (input.stated.dims) return {*input.stated.dims};
  if (input.kind != Input::Kind::kTensor) return {Dims(input.kind == Input::Kind::kNumbers ? 1 : 0, kUnknownDim)};
  if (input.traced.dims) return {Dims(input.traced.dims->size(), kUnknownDim), *input.traced.dims};
  if (is_named(input, kMatrixNames)) return {Dims(2, kUnknownDim), Dims(3, kUnknownDim), Dims(4, kUnknownDim)};
  std::vector<Dims> choices;
  for (size_t rank = kAnyRank + 1; rank-- > 0;) choices.emplace_back(rank, kUnknownDim);
  return choices;
}

auto merit(const Trial& trial) { return std::pair(!trial.failure, trial.first_doubt.value_or(trial.statements)); }

class Search {
 public:
  Search(Package& package, const Signature& signature, const ImportRequest& request)
      : package_(package), signature_(signature), inputs_(signature.inputs()), request_(request) {}

  Imported run() {
    for (const Input& input : inputs_) guess_.push_back({types_for(input)[0], dims_for(input)[0]});
    best_ = attempt({guess_});
    while (!is_done() && improve()) {
    }
    if (best_.failure && best_.imported.unsupported.empty()) fail();
    if (best_.failure) check(unsupported_operators(best_.imported));
    if (best_.imported.unsupported.empty()) settle_free_ranks();
    add_ports();
    return std::move(best_.imported);
  }

 private:
  Trial attempt(const std::vector<Guess>& guesses) {
    tried_.insert(guesses[0]);
    Trial trial = try_import(package_, signature_, request_, guesses);
    statements_ += trial.statements;
    return trial;
  }

  bool is_done() const {
    return best_.is_sure() || (!best_.failure && best_.lacks_operator) || tried_.size() >= kMostTrials ||
           statements_ >= kMostStatements;
  }

  bool consider(const Guess& guess) {
    if (tried_.contains(guess) || is_done()) return false;
    Trial trial = attempt({guess});
    if (!trial.is_sure() && merit(trial) <= merit(best_)) return false;
    best_ = std::move(trial);
    guess_ = guess;
    return true;
  }

  // Changes the dimensions of all inputs alike, or the type and dimensions of one.
  bool improve() {
    for (size_t choice = 0; choice <= kAnyRank; ++choice) {
      Guess all = guess_;
      for (size_t index = 0; index < inputs_.size(); ++index) {
        const std::vector<Dims> dims = dims_for(inputs_[index]);
        if (choice < dims.size() && !is_named(inputs_[index], kMatrixNames)) all[index].dims = dims[choice];
      }
      if (consider(all)) return true;
    }
    for (size_t index = 0; index < inputs_.size(); ++index) {
      Guess one = guess_;
      for (const DType type : types_for(inputs_[index])) {
        one[index].type = type;
        if (consider(one)) return true;
      }
    }
    for (size_t index = 0; index < inputs_.size(); ++index) {
      for (const Dims& dims : dims_for(inputs_[index])) {
        for (const DType type : types_for(inputs_[index])) {
          Guess one = guess_;
          one[index] = {type, dims};
          if (consider(one)) return true;
        }
      }
    }
    return false;
  }

  [[noreturn]] void fail() const {
    const auto open = std::ranges::find_if(inputs_, is_rank_open);
    if (open == inputs_.end() || best_.statements == 0) throw Error(*best_.failure);
    throw Error(Status::make(best_.failure->status().code(),
                             "{}. The file does not say what its inputs are; if that is the cause, state them as in "
                             "--input '{}:float32[1,3,224,224]'",
                             {best_.failure->what(), open->names[0]}));
  }

  // The same guess with other ranks for these inputs: each pair for two, and otherwise one for all.
  std::vector<Guess> variants(const std::vector<size_t>& free) const {
    std::vector<size_t> ranks(std::begin(kCommonRanks), std::end(kCommonRanks));
    // An operand is most often like the others.
    const auto shared = std::ranges::find_if(ranks, [&](size_t rank) {
      return rank != 0 && std::ranges::any_of(guess_, [&](const InputType& one) { return one.dims->size() == rank; });
    });
    if (shared != ranks.end()) std::rotate(ranks.begin(), shared, shared + 1);
    std::vector<Guess> guesses;
    for (size_t shift = 0; shift < (free.size() == 2 ? ranks.size() : 1); ++shift) {
      for (size_t place = 0; place < ranks.size(); ++place) {
        Guess& guess = guesses.emplace_back(guess_);
        for (const size_t index : free) {
          guess[index].dims = Dims(ranks[(place + (index == free[0] ? 0 : shift)) % ranks.size()], kUnknownDim);
        }
      }
    }
    return guesses;
  }

  // For the inputs that may have any rank.
  void settle_free_ranks() {
    std::vector<size_t> free;
    Guess rankless = guess_;
    for (size_t index = 0; index < inputs_.size(); ++index) {
      if (!is_rank_open(inputs_[index]) || guess_[index].dims->size() != kAnyRank) continue;
      free.push_back(index);
      rankless[index].dims.reset();
    }
    const auto take = [&](const std::vector<Guess>& guesses) {
      Trial trial = attempt(guesses);
      if (trial.failure || !trial.imported.unsupported.empty() || (best_.is_sure() && !trial.is_sure())) return false;
      best_ = std::move(trial);
      return true;
    };
    if (free.empty() || (best_.is_sure() && take({rankless}))) return;

    const bool is_small = package_.entry_bytes() <= kSmallModelBytes && best_.statements <= kSmallModelStatements;
    std::vector<Guess> served;
    for (const Guess& guess : variants(free)) {
      if ((is_small || served.empty()) && take({guess})) served.push_back(guess);
    }
    if (served.size() > 1 && take(served)) return;
    if (served.size() > 1) take({served[0]});
    const std::string& name = inputs_[free[0]].names[0];
    request_.log.write(THIMBLE_LOG_WARNING,
                       "the file does not give the rank of input \"{}\", which is taken as {}. State another as in "
                       "--input '{}:[-1,-1,-1]'",
                       {name, (served.empty() ? guess_ : served[0])[free[0]].dims->size(), name});
  }

  void add_ports() {
    Module& module = best_.imported.module;
    const Graph& graph = module.graphs[0];
    for (size_t index = 0; index < inputs_.size(); ++index) {
      const Input& input = inputs_[index];
      PortSpec& port = module.inputs.emplace_back(PortSpec{input.names, graph[graph.inputs[index]].dims});
      if (input.kind != Input::Kind::kTensor) continue;
      const bool is_like_example = input.traced.dims && input.traced.dims->size() == port.dims->size();
      if (is_like_example) port.usual_dims = input.traced.dims;
      suggest_dims(graph, graph.inputs[index], port);
    }
  }

  Package& package_;
  const Signature& signature_;
  const std::vector<Input>& inputs_;
  const ImportRequest& request_;
  Guess guess_;
  Trial best_;
  std::set<Guess> tried_;
  uint64_t statements_ = 0;
};

}  // namespace

Imported import_method(Package& package, const Signature& signature, const ImportRequest& request) {
  return Search(package, signature, request).run();
}

}  // namespace thimble::torch::script
