// TFLite's C structs as a delegate meets them, since TensorFlow Lite 2.14. Those that only TFLite makes end with the
// last member that is used here.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace thimble::delegate::abi {

enum class Result : int { kOk, kError };

// A count, and that many elements straight after it.
template <class T>
struct List {
  int size;
};

template <class T>
std::span<const T> view(const List<T>* list) {
  if (list == nullptr) return {};
  return {reinterpret_cast<const T*>(list + 1), static_cast<size_t>(list->size)};
}

using Ints = List<int32_t>;

struct AffineQuantization {
  const List<float>* scales;
  const Ints* zero_points;
  int32_t axis;
};

struct BlockQuantization {
  int32_t scales;  // these two are tensors
  int32_t zero_points;
  int32_t block_size;
};

enum class Scheme : int { kNone, kAffine, kBlockwise, kMultiAxis };

struct SparseLevel {
  int is_compressed;
  int dense_size;
  const Ints* segments;
  const Ints* indices;
};

struct Sparsity {
  const Ints* order;
  const Ints* blocked_axes;
  const SparseLevel* levels;
  int level_count;
};

// The types that more than the table of types needs to know.
inline constexpr int kUInt8Type = 3;
inline constexpr int kStringType = 5;

enum class Storage : int { kNone, kFile, kArena, kPersistentArena, kHeap, kHeapConstant };

// The one C++ class, of which only the order of the virtual functions matters.
class File {
 public:
  virtual ~File() = default;
  virtual const void* start() const = 0;
  virtual size_t size() const = 0;
};

struct Delegate;

// Whole, since the context has an array of them.
struct Tensor {
  int type;
  void* data;
  const Ints* dims;
  float scale;
  int32_t zero_point;
  Storage storage;
  size_t bytes;
  const File* file;  // that a constant lies in
  const char* name;
  Delegate* delegate;
  int buffer_handle;
  bool is_stale;
  bool is_variable;
  struct {
    Scheme scheme;
    const void* details;
  } quantization;
  const Sparsity* sparsity;
  const Ints* dims_signature;
};

struct Node {
  const Ints* inputs;
  const Ints* outputs;
  const Ints* intermediates;
  const Ints* temporaries;
  void* kernel;  // what `create` gave
  const void* parameters;
  const void* custom_options;
  int custom_options_size;
};

struct Context;

// Whole, since it is passed by value.
struct Registration {
  void* (*create)(Context* context, const char* buffer, size_t length) = nullptr;
  void (*destroy)(Context* context, void* kernel) = nullptr;
  Result (*prepare)(Context* context, Node* node) = nullptr;
  Result (*invoke)(Context* context, Node* node) = nullptr;
  const char* (*describe)(const Context* context, const Node* node) = nullptr;
  int32_t code = 0;
  const char* custom_name = nullptr;
  int version = 0;
  void* opaque_operator = nullptr;
  void* asynchronous_kernel = nullptr;
  uint64_t in_place = 0;
};

// Some nodes that become one kernel. It is the `buffer` of that kernel's `create`.
struct Partition {
  Delegate* delegate;
  const Ints* nodes;
  const Ints* inputs;
  const Ints* outputs;
};

// One of an interpreter's graphs.
struct Context {
  size_t tensor_count;
  Result (*get_plan)(Context* context, Ints** nodes);
  Tensor* tensors;
  void* implementation;
  // Takes `dims`, and will pass it to free().
  Result (*resize)(Context* context, Tensor* tensor, Ints* dims);
  void (*report)(Context* context, const char* format, ...);
  void* add_tensors;
  Result (*get_node)(Context* context, int index, Node** node, Registration** registration);
  Result (*replace)(Context* context, Registration registration, const Ints* nodes, Delegate* delegate);
  int threads;  // -1 if not set
  void* external_contexts[2];
  bool allows_fp16;
  void* profiler;
  void* for_microcontrollers[5];
  // The partitions last until the next call.
  Result (*preview)(Context* context, const Ints* nodes, Partition** partitions, int* count);
};

inline constexpr int64_t kAllowsDynamicTensors = 1;

struct Delegate {
  void* data = nullptr;
  Result (*prepare)(Context* context, Delegate* delegate) = nullptr;
  void* buffer_handle_functions[3] = {};
  int64_t flags = 0;
  void* opaque_builder = nullptr;
};

}  // namespace thimble::delegate::abi
