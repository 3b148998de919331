#include "import/torch/aten/tensor.h"

#include "graph/quota.h"
#include "import/common/shapes.h"
#include "import/common/slicing.h"

namespace thimble::torch {
namespace {

// Reading and writing recurse through the views.
constexpr int kDeepestView = 1000;

// Takes the view of the elements' places, to learn where each belongs.
Value scatter_through(Scope& scope, const View& view, Value parent, Value elements) {
  Builder& b = scope.builder();
  const Value shape = b.shape(parent);
  const Value places = view.read(scope, b.reshape(lower::count_up(b, lower::element_count(b, parent)), shape));
  return b.reshape(lower::scatter_rows(b, ScatterFn::kReplace, b.reshape(parent, Dims{-1}), b.reshape(places, Dims{-1}),
                                       b.reshape(elements, Dims{-1})),
                   shape);
}

}  // namespace

struct Tensor::State {
  static std::shared_ptr<State> share(State state) { return {new State(std::move(state)), free_in_turn}; }

  // A view holds other tensors, which hold others. Freeing each within the last could overflow the stack.
  static void free_in_turn(State* state) {
    thread_local State* waiting = nullptr;
    thread_local bool is_freeing = false;
    state->next_to_free = std::exchange(waiting, state);
    if (std::exchange(is_freeing, true)) return;
    while (waiting != nullptr) delete std::exchange(waiting, waiting->next_to_free);
    is_freeing = false;
  }

  std::shared_ptr<Storage> storage;
  uint32_t home = 0;
  std::optional<Tensor> parent = {};
  View view = {};
  int depth = 0;
  // The view as last read, and the storage's contents then.
  Symbol elements = {};
  Symbol source = {};
  bool wraps_number = false;
  State* next_to_free = nullptr;
};

Tensor::Tensor(Scope& scope, Value contents)
    : state_(State::share(State{std::make_shared<Storage>(Storage{scope.symbol(contents), scope.id()}), scope.id()})) {}

Tensor Tensor::view(View view) const {
  if (state_->depth >= kDeepestView) throw Error(unsupported("views are nested more than {} deep", kDeepestView));
  // The view keeps this tensor as it is now, whatever it may become.
  const Tensor parent(State::share(*state_));
  return Tensor(State::share(State{storage(), state_->home, parent, std::move(view), state_->depth + 1}));
}

Value Tensor::read(Scope& scope) const {
  Quota::require_stack();
  State& state = *state_;
  if (state.storage->is_twin_written) {
    throw Error(
        unsupported("whether a reshape shares memory depends on open dimensions, and one side is written to. Give the "
                    "input's shape, or clone() the tensor"));
  }
  if (!state.parent) return scope.use(state.storage->contents);
  if (state.source != state.storage->contents || !scope.sees(state.elements)) {
    state.elements = scope.symbol(state.view.read(scope, state.parent->read(scope)));
    state.source = state.storage->contents;
  }
  return scope.use(state.elements);
}

void Tensor::write(Scope& scope, Value elements) const {
  Quota::require_stack();
  State& state = *state_;
  for (const std::weak_ptr<Storage>& twin : state.storage->twins) {
    if (const std::shared_ptr<Storage> alive = twin.lock()) alive->is_twin_written = true;
  }
  if (!state.parent) return scope.write(state.storage, elements);
  const Value parent = state.parent->read(scope);
  state.parent->write(scope, state.view.write ? state.view.write(scope, parent, elements)
                                              : scatter_through(scope, state.view, parent, elements));
  state.elements = scope.symbol(elements);
  state.source = state.storage->contents;
}

void Tensor::become(Scope& scope, const Tensor& view) const {
  if (state_->home != scope.id()) throw Error(unsupported("a branch or loop changes a tensor's shape in place"));
  *state_ = *view.state_;
}

const std::shared_ptr<Storage>& Tensor::storage() const { return state_->storage; }

const Strides& Tensor::strides() const { return state_->view.strides; }

void Tensor::set_strides(Strides strides) const { state_->view.strides = std::move(strides); }

Tensor Tensor::base() const {
  const Tensor* base = this;
  while (base->is_view()) base = &*base->state_->parent;
  return *base;
}

bool Tensor::is_view() const { return state_->parent.has_value(); }

bool Tensor::wraps_number() const { return state_->wraps_number; }

void Tensor::mark_as_number() const { state_->wraps_number = true; }

Value strided_constant(Builder& b, const Encoding& encoding, const Constant& storage, int64_t offset, const Dims& sizes,
                       const Dims& strides) {
  const Shape shape(sizes);
  expect(shape.is_valid() && strides.size() == sizes.size(), "a tensor's shape {} is negative or too large", shape);
  if (shape.elements() == 0) return b.constant(encoding, sizes, {});

  const size_t width = element_size(encoding.type);
  const auto available = static_cast<int64_t>(storage.bytes.size() / width);
  expect(offset >= 0 && offset < available, "a tensor lies outside its storage");
  Dims stored = sizes;  // without the axes that only repeat
  int64_t last = offset;
  int64_t count = 1;
  bool is_in_order = true;
  for (size_t axis = sizes.size(); axis-- > 0;) {
    if (strides[axis] == 0) stored[axis] = 1;
    if (stored[axis] == 1) continue;
    expect(strides[axis] > 0 && strides[axis] <= (available - 1 - last) / (sizes[axis] - 1),
           "a tensor lies outside its storage");
    last += strides[axis] * (sizes[axis] - 1);
    is_in_order = is_in_order && strides[axis] == count;
    count *= sizes[axis];
  }
  // Overlapping windows could make a small file ask for gigabytes.
  expect(count <= std::max<int64_t>(available * 16, 1 << 20), "a tensor is far larger than its storage");

  const std::byte* first = storage.bytes.data() + static_cast<size_t>(offset) * width;
  Constant data = {{first, static_cast<size_t>(count) * width}, storage.owner};
  if (!is_in_order) {
    Quota::require_room(static_cast<uint64_t>(count) * width);
    std::vector<std::byte> bytes(static_cast<size_t>(count) * width);
    for (int64_t index = 0; index < count; ++index) {
      int64_t place = 0;
      int64_t rest = index;
      for (size_t axis = sizes.size(); axis-- > 0; rest /= stored[axis]) place += rest % stored[axis] * strides[axis];
      copy_bytes(&bytes[static_cast<size_t>(index) * width], first + static_cast<size_t>(place) * width, width);
    }
    data = Constant::own(std::move(bytes));
  }
  const Value made = b.constant(encoding, stored, std::move(data));
  return stored == sizes ? made : b.broadcast(made, b.ints(sizes));
}

}  // namespace thimble::torch
