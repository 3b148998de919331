// Builds subgraphs that use values from outside themselves, and turns Switch and Merge into Case.
//
// TensorFlow's first kind of conditional has no branches, only values that are alive if a predicate holds. Each value
// therefore has a Context, the predicates that it depends on, and a node is lowered into the subgraph of its inputs'
// Context. A Merge ends the Case. A node of the same Context that comes later starts another Case on the same
// predicate, and the first hands over the values that it needs.
#pragma once

#include <map>

#include "graph/builder.h"

namespace thimble::tf {

struct Region;

// A value, and the graph that it belongs to.
struct Place {
  auto operator<=>(const Place& other) const = default;
  const ValueInfo& info() const;

  Region* region = nullptr;
  Value value = Value::kAbsent;
};

// A Case or While under way. Its subgraphs all take the same arguments.
struct Call {
  Region* parent = nullptr;
  std::vector<Region*> regions = {};
  Values arguments = {};
  Value selector = Value::kAbsent;  // for a Case
  bool has_ended = false;
  size_t node = 0;  // in the parent, once it has ended
};

struct Region {
  Builder b;
  Call* call = nullptr;  // null for the model itself
  uint32_t depth = 0;
  std::map<Place, Value> brought = {};
  std::map<Value, Value> handed_over = {};
  std::map<Place, Call*> open = {};  // by their predicates
};

struct Context {
  Region* region = nullptr;  // if it is a whole graph; otherwise it is one side of a predicate within `parent`
  Context* parent = nullptr;
  Place predicate = {};
  bool side = false;
  uint32_t depth = 0;
  std::map<std::pair<Place, bool>, Context*> branches = {};
};

// What a node's output has become.
struct Operand {
  enum class State : uint8_t {
    kLive,
    kUnknown,  // it depends on something unsupported
    kDead,     // a constant predicate rules it out
  };

  bool is_live() const { return state == State::kLive; }
  Operand within(Context* other) const { return {state, other, place}; }
  Operand holding(Place other) const { return {state, context, other}; }

  State state = State::kUnknown;
  Context* context = nullptr;
  Place place = {};
};
using Operands = std::vector<Operand>;

class Regions {
 public:
  explicit Regions(Module& module);

  Context* root() { return &contexts_.front(); }
  Region& region_of(Context* context);
  // The value as this region's own.
  Value bring(Place place, Region& into);

  // Where the predicate has this value.
  Context* branch(Context* parent, Place predicate, bool side);
  // The predicate that an integer has this value. Asking again gives the same one.
  Place equals(Place index, int64_t value, Context* context);
  // Where both hold. Throws Refusal unless one lies within the other.
  static Context* join(Context* a, Context* b);
  // One of two lists of values, from the two sides of a predicate.
  std::vector<Place> merge(Context* either_side, const std::vector<Place>& if_false, const std::vector<Place>& if_true);

  // Makes a run fail if it does not take the branches that a tensor is in.
  void require_taken(Context* context, const std::string& tensor);

  Call& start_call(Region& parent, size_t subgraphs);
  Context* context_for(Region& region);
  // Adds an input to each subgraph, and gives its index.
  static size_t add_argument(Call& call, Value value, const std::optional<Dims>& dims);
  // Ends the conditionals that are open in a region, and sets its outputs.
  void finish(Region& region, const std::vector<Place>& outputs);
  // Adds the Case to the parent, once its subgraphs are finished.
  static Values end_case(Call& call);

 private:
  Call& conditional(Context* either_side);
  static void end_open(Region& region);
  static Place hand_over(Place place);

  std::deque<Region> regions_;
  std::deque<Context> contexts_;
  std::deque<Call> calls_;
  std::map<std::tuple<Place, int64_t, Context*>, Place> comparisons_;
};

}  // namespace thimble::tf
