#include "backends/cpu/support.h"

namespace thimble::cpu {
namespace {

// About what it costs to hand work to a spinning thread and to wait for it.
constexpr float kCyclesPerThread = 1400;

}  // namespace

ByteCode byte_code(const Tensor& tensor) {
  const uint8_t flip = tensor.type == DType::kInt8 ? 0x80 : 0;
  return {flip, tensor.quantization.zero_point() + flip};
}

Bounds bounds(const Tensor& output, const Clamp& clamp) {
  if (!output.is_quantized()) return {clamp.low, clamp.high, 0};
  const Requantizer rule(output, clamp);
  return {rule.low, rule.high, rule.zero_point};
}

int worthwhile_threads(float cycles, int threads) {
  return static_cast<int>(std::clamp(cycles / kCyclesPerThread, 1.0F, static_cast<float>(threads)));
}

Range share(int count, int part, int parts, int granule) {
  if (parts == 1) return {0, count};
  const int granules = (count - 1) / granule + 1;
  const auto start = [&](int index) {
    const int64_t granule_index = granules / parts * index + std::min(index, granules % parts);
    return static_cast<int>(std::min<int64_t>(count, granule_index * granule));
  };
  return {start(part), start(part + 1)};
}

void run_shares(Context& context, int count, int parts, int granule, FunctionRef<void(Range)> work) {
  context.threads.run(parts, [&](int part, int /*thread*/) {
    const Range range = share(count, part, parts, granule);
    if (range.size() > 0) work(range);
  });
}

void run_row_shares(Context& context, int count, int rows, int parts, RowWork work) {
  context.threads.run(parts, [&](int part, int thread) {
    const Range all = share(count * rows, part, parts);
    for (int first = all.first, size = 0; first < all.end; first += size) {
      size = std::min(all.end - first, rows - first % rows);
      work(first / rows, {first % rows, first % rows + size}, context.thread_scratch(thread));
    }
  });
}

void add_lone_step(Planner& planner, const Node& node, const Step& step) {
  const Node* const covered[] = {&node};
  planner.add_step(step, covered);
}

}  // namespace thimble::cpu
