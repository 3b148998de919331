// What the tuned kernels' planners share.
#pragma once

#include "backends/cpu/kernel_list.h"
#include "backends/cpu/layer.h"
#include "ops/elements.h"

namespace thimble::cpu {

// The two kinds of tensor that tuned kernels work on.
enum class Numbers : uint8_t { kFloat, kQuantized };

inline bool consists_of(const Tensor& tensor, Numbers numbers) {
  return numbers == Numbers::kFloat ? tensor.type == DType::kFloat32 : tensor.is_quantized_8bit();
}

// Whether input 0 and the output both do.
inline bool maps(const Node& node, Numbers numbers) {
  return consists_of(node.input(0), numbers) && consists_of(node.output(), numbers);
}

ByteCode byte_code(const Tensor& tensor);
Bounds bounds(const Tensor& output, const Clamp& clamp);

// How many threads work of about this many cycles is worth sharing between.
int worthwhile_threads(float cycles, int threads);

// Share `part` of `parts` of [0, count), cut at multiples of `granule`.
Range share(int count, int part, int parts, int granule = 1);

// Calls `work` on an even share of [0, count) in each of `parts` tasks.
void run_shares(Context& context, int count, int parts, int granule, FunctionRef<void(Range)> work);

// Likewise for the rows of `count` matrices, which together number less than 2^31.
using RowWork = FunctionRef<void(int matrix, Range rows, std::byte* scratch)>;
void run_row_shares(Context& context, int count, int rows, int parts, RowWork work);

// Covers one node with a step.
void add_lone_step(Planner& planner, const Node& node, const Step& step);

// Zeroed 32-bit numbers, one for each channel, that whole vectors can be read from.
template <class T>
Status make_channel_array(Planner& planner, int channels, T*& array) {
  constexpr size_t kSlack = os::kAlignment / sizeof(T);
  THIMBLE_TRY(planner.memory().make(array, static_cast<uint64_t>(channels) + 2 * kSlack));
  array += (0 - reinterpret_cast<uintptr_t>(array)) % os::kAlignment / sizeof(T);
  return {};
}

}  // namespace thimble::cpu
