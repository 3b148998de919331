// A string tensor's buffer has a count, then one more offset than that, then the bytes.
#include "delegate/tensors.h"

#include <cstdlib>

#include "base/memory.h"
#include "graph/error.h"

namespace thimble::delegate {
namespace {

void resize_to(abi::Context& context, abi::Tensor& tensor, std::span<const int32_t> dims) {
  if (context.resize(&context, &tensor, make_list(dims).release()) == abi::Result::kOk) return;
  throw Error(invalid_argument("TFLite cannot resize tensor \"{}\"", tensor.name != nullptr ? tensor.name : ""));
}

void write_strings(abi::Context& context, abi::Tensor& tensor, std::span<const thimble_string> strings) {
  const uint64_t header = sizeof(int32_t) * (uint64_t{strings.size()} + 2);
  uint64_t total = header;
  for (const thimble_string& text : strings) total += text.size;
  if (total > INT32_MAX) throw Error(invalid_argument("strings of {} bytes are too long for TFLite", total));
  // TFLite allocates nothing for strings, and its allocator may not be malloc. So they pass for bytes.
  tensor.type = abi::kUInt8Type;
  const abi::Result result = context.resize(&context, &tensor, make_list({{static_cast<int32_t>(total)}}).release());
  tensor.type = abi::kStringType;
  if (result != abi::Result::kOk || tensor.data == nullptr) throw std::bad_alloc();

  auto* words = static_cast<int32_t*>(tensor.data);
  *words++ = static_cast<int32_t>(strings.size());
  *words = static_cast<int32_t>(header);
  for (const thimble_string& text : strings) {
    copy_bytes(static_cast<char*>(tensor.data) + *words, text.data, text.size);
    words[1] = words[0] + static_cast<int32_t>(text.size);
    ++words;
  }
}

}  // namespace

void FreeList::operator()(abi::Ints* list) const { std::free(list); }

OwnedInts make_list(std::span<const int32_t> numbers) {
  OwnedInts list(static_cast<abi::Ints*>(std::malloc(sizeof(abi::Ints) + numbers.size_bytes())));
  if (list == nullptr) throw std::bad_alloc();
  list->size = static_cast<int>(numbers.size());
  copy_bytes(list.get() + 1, numbers.data(), numbers.size_bytes());
  return list;
}

Shape shape_of(const abi::Tensor& tensor) {
  Shape shape;
  for (const int32_t dim : view(tensor.dims)) shape.push_back(dim);
  if (shape.is_valid()) return shape;
  throw Error(unsupported("a tensor may have at most {} dimensions and {} elements", kMaxRank, kMaxElements));
}

void read_strings(const abi::Tensor& tensor, std::vector<thimble_string>& strings) {
  const std::span words(static_cast<const uint32_t*>(tensor.data), tensor.data != nullptr ? tensor.bytes / 4 : 0);
  const auto require = [](bool is_whole) {
    if (!is_whole) throw Error(invalid_argument("a string input is not set, or does not fit its shape"));
  };
  const auto count = static_cast<size_t>(shape_of(tensor).elements());
  require(count == 0 || (words.size() >= count + 2 && words[0] == count));
  strings.resize(count);
  for (size_t index = 0; index < count; ++index) {
    const size_t start = words[index + 1];
    const size_t end = words[index + 2];
    require(start <= end && end <= tensor.bytes);
    strings[index] = {static_cast<const char*>(tensor.data) + start, end - start};
  }
}

void make_dynamic(abi::Tensor& tensor) {
  const bool is_on_heap = tensor.storage == abi::Storage::kHeap || tensor.storage == abi::Storage::kHeapConstant;
  if (!is_on_heap) tensor.data = nullptr;
  tensor.storage = abi::Storage::kHeap;
}

void resize(abi::Context& context, abi::Tensor& tensor, std::span<const int64_t> dims) {
  const bool lacks_buffer = tensor.storage == abi::Storage::kHeap && tensor.data == nullptr;
  if (!lacks_buffer && std::ranges::equal(view(tensor.dims), dims)) return;
  resize_to(context, tensor, std::vector<int32_t>(dims.begin(), dims.end()));
}

void deliver(abi::Context& context, abi::Tensor& tensor, const thimble_tensor& result) {
  const bool is_text = result.type == THIMBLE_STRING;
  if (is_text) {
    write_strings(context, tensor,
                  {static_cast<const thimble_string*>(result.data), result.bytes / sizeof(thimble_string)});
  }
  resize(context, tensor, {result.dims, static_cast<size_t>(result.rank)});
  if (is_text || result.bytes == 0) return;
  if (tensor.data == nullptr) throw std::bad_alloc();
  copy_bytes(tensor.data, result.data, result.bytes);
}

}  // namespace thimble::delegate
