#include "import/tensorflow/regions.h"

#include "graph/quota.h"
#include "import/common/checks.h"
#include "import/tensorflow/scope.h"
#include "runtime/format.h"

namespace thimble::tf {
namespace {

bool encloses(const Region* outer, const Region* inner) {
  while (inner->depth > outer->depth) inner = inner->call->parent;
  return inner == outer;
}

// What holds for both.
std::optional<Dims> common_dims(std::optional<Dims> a, const std::optional<Dims>& b) {
  if (!a || !b || a->size() != b->size()) return std::nullopt;
  for (size_t axis = 0; axis < a->size(); ++axis) {
    if ((*a)[axis] != (*b)[axis]) (*a)[axis] = kUnknownDim;
  }
  return a;
}

void require_nesting(uint32_t depth) {
  if (depth < format::kMaxNesting) return;
  throw Refusal{"control flow nested more than " + std::to_string(format::kMaxNesting) + " deep"};
}

}  // namespace

const ValueInfo& Place::info() const { return region->b.info(value); }

Regions::Regions(Module& module) { context_for(regions_.emplace_back(Region{Builder(module)})); }

Context* Regions::context_for(Region& region) { return &contexts_.emplace_back(Context{&region}); }

Region& Regions::region_of(Context* context) {
  return context->region != nullptr ? *context->region : *conditional(context).regions[context->side ? 1 : 0];
}

Call& Regions::conditional(Context* either_side) {
  Quota::require_stack();
  Region& parent = region_of(either_side->parent);
  if (const auto found = parent.open.find(either_side->predicate); found != parent.open.end()) return *found->second;
  Call& call = start_call(parent, 2);
  call.selector = bring(either_side->predicate, parent);
  return *(parent.open[either_side->predicate] = &call);
}

Value Regions::bring(Place place, Region& into) {
  Quota::require_stack();
  if (place.region == &into) return place.value;
  if (const auto found = into.brought.find(place); found != into.brought.end()) return found->second;
  if (place.info().constant) return into.brought[place] = add_constant(into.b, place.info());
  if (!encloses(place.region, &into)) return bring(hand_over(place), into);
  Call& call = *into.call;
  const size_t index = add_argument(call, bring(place, *call.parent), place.info().dims);
  for (Region* region : call.regions) region->brought[place] = region->b.graph().inputs[index];
  return into.brought[place];
}

// The other branches give an empty tensor, which nothing reads.
Place Regions::hand_over(Place place) {
  Call& call = *place.region->call;
  expect(call.selector != Value::kAbsent, "a value is used outside its loop");
  Region& parent = *call.parent;
  const auto [entry, is_new] = place.region->handed_over.try_emplace(place.value);
  if (!is_new) return {&parent, entry->second};
  if (!call.has_ended) end_open(parent);
  const ValueInfo& info = place.info();
  for (Region* region : call.regions) {
    const Value output = region == place.region ? place.value : region->b.constant(info.encoding, {0}, {});
    region->b.graph().outputs.push_back(output);
  }
  entry->second = parent.b.graph().add({info.encoding, info.dims, {}, Layout::kPlain, static_cast<int32_t>(call.node)});
  parent.b.graph().nodes[call.node].outputs.push_back(entry->second);
  return {&parent, entry->second};
}

Context* Regions::branch(Context* parent, Place predicate, bool side) {
  require_nesting(parent->depth);
  Context*& known = parent->branches[{predicate, side}];
  if (known == nullptr) known = &contexts_.emplace_back(Context{nullptr, parent, predicate, side, parent->depth + 1});
  return known;
}

Place Regions::equals(Place index, int64_t value, Context* context) {
  Place& known = comparisons_[{index, value, context}];
  if (known.region != nullptr) return known;
  Region& region = region_of(context);
  const Value own = bring(index, region);
  return known = {&region, region.b.compare(CompareFn::kEqual, own,
                                            region.b.scalar(static_cast<double>(value), region.b.type(own)))};
}

Context* Regions::join(Context* a, Context* b) {
  if (a->depth < b->depth) std::swap(a, b);
  const Context* outer = a;
  while (outer->depth > b->depth) outer = outer->parent;
  if (outer != b) throw Refusal{"a node whose inputs come from unrelated branches"};
  return a;
}

std::vector<Place> Regions::merge(Context* either_side, const std::vector<Place>& if_false,
                                  const std::vector<Place>& if_true) {
  Call& call = conditional(either_side);
  finish(*call.regions[0], if_false);
  finish(*call.regions[1], if_true);
  call.parent->open.erase(either_side->predicate);
  std::vector<Place> merged;
  for (const Value value : end_case(call)) merged.push_back({call.parent, value});
  return merged;
}

void Regions::require_taken(Context* context, const std::string& tensor) {
  for (; context->parent != nullptr; context = context->parent) {
    Builder& b = region_of(branch(context->parent, context->predicate, !context->side)).b;
    b.set_name(tensor);
    lower::require(b, b.scalar(0, DType::kBool), "it is in a branch that was not taken");
  }
}

Call& Regions::start_call(Region& parent, size_t subgraphs) {
  require_nesting(parent.depth);
  Call& call = calls_.emplace_back(Call{&parent});
  while (call.regions.size() < subgraphs) {
    call.regions.push_back(&regions_.emplace_back(Region{parent.b.subgraph(), &call, parent.depth + 1}));
  }
  return call;
}

size_t Regions::add_argument(Call& call, Value value, const std::optional<Dims>& dims) {
  for (Region* region : call.regions) region->b.input(call.parent->b.encoding(value), dims);
  call.arguments.push_back(value);
  return call.arguments.size() - 1;
}

void Regions::end_open(Region& region) {
  for (const auto& [predicate, call] : std::exchange(region.open, {})) {
    for (Region* branch : call->regions) end_open(*branch);
    end_case(*call);
  }
}

void Regions::finish(Region& region, const std::vector<Place>& outputs) {
  for (const Place& place : outputs) {
    const Value value = bring(place, region);
    region.b.graph().outputs.push_back(value);
  }
  end_open(region);
}

Values Regions::end_case(Call& call) {
  Builder& b = call.parent->b;
  const Builder& first = call.regions[0]->b;
  AttrWords branches;
  for (const Region* region : call.regions) branches.push_back(region->b.index());
  std::vector<Encoding> encodings;
  for (const Value output : first.graph().outputs) encodings.push_back(first.encoding(output));
  Values inputs = {call.selector};
  inputs.insert(inputs.end(), call.arguments.begin(), call.arguments.end());
  call.node = b.graph().nodes.size();
  call.has_ended = true;
  const Values outputs = b.emit_many(Op::kCase, branches, inputs, encodings);
  for (size_t index = 0; index < outputs.size(); ++index) {
    std::optional<Dims> dims = first.info(first.graph().outputs[index]).dims;
    for (const Region* region : call.regions) {
      const ValueInfo& result = region->b.info(region->b.graph().outputs.at(index));
      expect(result.encoding == encodings[index], "the branches give different types");
      dims = common_dims(dims, result.dims);
    }
    b.graph()[outputs[index]].dims = dims;
  }
  return outputs;
}

}  // namespace thimble::tf
