#include "runtime/node_view.h"

namespace thimble {
namespace {

static_assert(THIMBLE_MAX_RANK == kMaxRank);
static_assert(THIMBLE_LAYOUT_PANELS == static_cast<int>(Layout::kPanels) &&
              THIMBLE_LAYOUT_BYTE_PANELS == static_cast<int>(Layout::kBytePanels));

Context& context_of(const thimble_context* given) { return static_cast<const KernelContext*>(given)->context; }

void run_parallel(const thimble_context* given, int32_t count, void (*work)(void*, int32_t, int32_t), void* user) {
  context_of(given).threads.run(count, [&](int task, int thread) { work(user, task, thread); });
}

char* take(Pool& pool, size_t bytes) {
  char* block = nullptr;
  return pool.make(block, bytes).ok() ? block : nullptr;
}

void* take_scratch(const thimble_context* given, size_t bytes) {
  return take(context_of(given).reference_scratch, bytes);
}

char* take_string_bytes(const thimble_context* given, size_t bytes) { return take(context_of(given).strings, bytes); }

}  // namespace

void describe_operand(const Tensor& tensor, thimble_operand& operand) {
  operand = {};
  operand.type = static_cast<thimble_type>(tensor.type);
  operand.rank = tensor.rank();
  std::copy(tensor.shape.begin(), tensor.shape.end(), operand.dims);
  operand.data = tensor.is_constant ? tensor.data : nullptr;
  operand.is_constant = tensor.is_constant ? 1 : 0;
  operand.scale_count = tensor.quantization.count;
  operand.scale_axis = tensor.quantization.axis;
  operand.scales = tensor.quantization.scales;
  operand.zero_points = tensor.quantization.zero_points;
  operand.layout = static_cast<thimble_layout>(tensor.layout);
}

KernelContext::KernelContext(Context& session)
    : thimble_context{session.threads.size(), run_parallel, take_scratch, take_string_bytes}, context(session) {
  context.reference_scratch.reset();
}

Status copy_text(std::string_view text, Pool& memory, const char*& copy) {
  char* letters = nullptr;
  THIMBLE_TRY(memory.make(letters, uint64_t{text.size()} + 1));
  copy_bytes(letters, text.data(), text.size());
  copy = letters;
  return {};
}

}  // namespace thimble
