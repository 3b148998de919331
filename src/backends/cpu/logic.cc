// Plans the work on masks and indices: Compare, Select, and Binary and Cast on bool and plain integers.
//
// It is seldom much of a run, so the loops are plain, and the compiler vectorizes them for the lowest instruction set.
#include <functional>

#include "backends/cpu/broadcast_step.h"

namespace thimble::cpu {
namespace {

using Apply = void (*)(const BroadcastStep& step, const BroadcastRows& rows);

// Any byte but 0 is true.
struct Truth {
  Truth(bool value) : byte(value ? 1 : 0) {}
  operator bool() const { return byte != 0; }
  uint8_t byte;
};

// One operand's row as dense elements, some at a time.
template <class T>
class Reader {
 public:
  static constexpr size_t kMostElements = 256;

  Reader(const BroadcastRows& rows, size_t side, size_t row)
      : data_(reinterpret_cast<const T*>(rows.operands[side].data) + row * rows.operands[side].row_step),
        repeats_(rows.operands[side].repeats) {
    if (repeats_)
      std::uninitialized_fill_n(reinterpret_cast<T*>(copies_), std::min(rows.length, kMostElements), *data_);
  }

  const T* from(size_t first) const { return repeats_ ? reinterpret_cast<const T*>(copies_) : data_ + first; }

 private:
  const T* data_;
  bool repeats_;
  alignas(T) std::byte copies_[kMostElements * sizeof(T)];
};

template <class Function, class Result, class... Operands>
void map_rows(const BroadcastStep& /*step*/, const BroadcastRows& rows) {
  constexpr size_t kMost = Reader<Result>::kMostElements;
  auto* output = reinterpret_cast<Result*>(rows.output);
  const auto map_row = [&](const Reader<Operands>&... readers) {
    for (size_t first = 0; first < rows.length; first += kMost) {
      [count = std::min(kMost, rows.length - first)](Result* __restrict to, const Operands*... from) {
        for (size_t index = 0; index < count; ++index) to[index] = static_cast<Result>(Function()(from[index]...));
      }(output + first, readers.from(first)...);
    }
  };
  [&]<size_t... kSides>(std::index_sequence<kSides...>) {
    for (size_t row = 0; row < rows.rows; ++row, output += rows.length) map_row(Reader<Operands>(rows, kSides, row)...);
  }(std::index_sequence_for<Operands...>());
}

template <class T>
Apply comparing(CompareFn function) {
  constexpr Apply kAll[] = {map_rows<std::equal_to<>, Truth, T, T>, map_rows<std::not_equal_to<>, Truth, T, T>,
                            map_rows<std::less<>, Truth, T, T>,     map_rows<std::less_equal<>, Truth, T, T>,
                            map_rows<std::greater<>, Truth, T, T>,  map_rows<std::greater_equal<>, Truth, T, T>};
  return static_cast<size_t>(function) < std::size(kAll) ? kAll[static_cast<size_t>(function)] : nullptr;
}

Apply choose_compare(const Node& node) {
  const DType type = node.input(0).type;
  const CompareFn function = node.attrs<CompareAttrs>().function;
  if (node.input(1).type != type) return nullptr;
  if (type == DType::kFloat32) return comparing<float>(function);
  return type == DType::kInt32   ? comparing<int32_t>(function)
         : type == DType::kInt64 ? comparing<int64_t>(function)
                                 : nullptr;
}

struct Choose {
  template <class T>
  T operator()(bool condition, T a, T b) const {
    return condition ? a : b;
  }
};

template <class T>
constexpr Apply kSelecting = map_rows<Choose, T, Truth, T, T>;

Apply choose_select(const Node& node) {
  const DType type = node.output().type;
  if (type == DType::kFloat32 || type == DType::kInt32) return kSelecting<uint32_t>;
  return type == DType::kInt64 ? kSelecting<uint64_t> : element_size(type) == 1 ? kSelecting<uint8_t> : nullptr;
}

// Unsigned, so that it wraps.
template <class T>
Apply wrapping(BinaryFn function) {
  constexpr Apply kAll[] = {map_rows<std::plus<>, T, T, T>, map_rows<std::minus<>, T, T, T>,
                            map_rows<std::multiplies<>, T, T, T>};
  return static_cast<size_t>(function) < std::size(kAll) ? kAll[static_cast<size_t>(function)] : nullptr;
}

Apply choose_exact_binary(const Node& node) {
  const DType type = node.output().type;
  const auto [function, clamp] = node.attrs<BinaryAttrs>();
  if (node.input(0).type != type || node.input(1).type != type || !clamp.is_open()) return nullptr;
  if (type == DType::kBool && function == BinaryFn::kAnd) return map_rows<std::bit_and<bool>, Truth, Truth, Truth>;
  if (type == DType::kBool && function == BinaryFn::kOr) return map_rows<std::bit_or<bool>, Truth, Truth, Truth>;
  return type == DType::kInt32   ? wrapping<uint32_t>(function)
         : type == DType::kInt64 ? wrapping<uint64_t>(function)
                                 : nullptr;
}

template <class From>
Apply converting(DType to) {
  if (to == DType::kFloat32) return map_rows<std::identity, float, From>;
  if (to == DType::kBool) return map_rows<std::identity, Truth, From>;
  return to == DType::kInt32   ? map_rows<std::identity, int32_t, From>
         : to == DType::kInt64 ? map_rows<std::identity, int64_t, From>
                               : nullptr;
}

Apply choose_convert(const Node& node) {
  const DType from = node.input(0).type;
  const DType to = node.output().type;
  if (from == DType::kBool) return converting<Truth>(to);
  return from == DType::kInt32 ? converting<int32_t>(to) : from == DType::kInt64 ? converting<int64_t>(to) : nullptr;
}

bool is_plain(const Node& node) {
  return !node.output().is_quantized() && std::none_of(node.inputs.begin(), node.inputs.end(),
                                                       [](const Tensor* input) { return input->is_quantized(); });
}

Status plan_rows(Planner& planner, const Node& node, const char* kernel, Apply apply) {
  BroadcastStep* state = nullptr;
  THIMBLE_TRY(planner.memory().make(state));
  state->apply = apply;
  add_broadcast_step(planner, node, kernel, *state);
  return {};
}

}  // namespace

#define THIMBLE_LOGIC_KERNEL(Name, name)                                               \
  bool accepts_##name(const Node& node) {                                              \
    return node.op == Op::k##Name && is_plain(node) && choose_##name(node) != nullptr; \
  }                                                                                    \
  Status plan_##name(Planner& planner, const Node& node) {                             \
    return plan_rows(planner, node, #name, choose_##name(node));                       \
  }
THIMBLE_LOGIC_KERNEL(Compare, compare)
THIMBLE_LOGIC_KERNEL(Select, select)
THIMBLE_LOGIC_KERNEL(Binary, exact_binary)
THIMBLE_LOGIC_KERNEL(Cast, convert)
#undef THIMBLE_LOGIC_KERNEL

}  // namespace thimble::cpu
