// The one routine behind the operators that move blocks of elements.
#pragma once

#include <cstring>
#include <type_traits>

#include "base/function_ref.h"
#include "ops/broadcast.h"
#include "ops/op.h"

namespace thimble {

// Elements of a tensor, picked by strides that may be zero or negative.
struct StridedView {
  // All of it.
  explicit StridedView(const Tensor& tensor) : data(tensor.data), strides(dense_strides(tensor.shape)) {}
  StridedView(void* elements, const Shape& element_strides) : data(elements), strides(element_strides) {}

  // Starts further along an axis.
  StridedView& skip(int axis, int64_t count) {
    offset += count * strides[axis];
    return *this;
  }

  void* data;
  Shape strides;
  int64_t offset = 0;
};

// Copies a block of this shape. The two blocks do not overlap.
void copy_strided(const StridedView& to, const StridedView& from, const Shape& shape, DType type);

// What those operators do, as calls in order to copy_strided or to a backend's own form of it.
using BlockCopier = FunctionRef<void(const StridedView& to, const StridedView& from, const Shape& shape, DType type)>;
Status copy_transpose(const Node& node, BlockCopier copy);
Status copy_broadcast(const Node& node, BlockCopier copy);
Status copy_slice(const Node& node, BlockCopier copy);
Status copy_split(const Node& node, BlockCopier copy);
Status copy_concat(const Node& node, BlockCopier copy);
Status copy_pad(const Node& node, BlockCopier copy);

inline constexpr auto kPlainCopier = [](const auto&... block) { copy_strided(block...); };

// Calls `body` with the size, as a constant if it is that of a register, so that a memcpy of it is one move.
template <class Body>
void with_run_size(size_t bytes, const Body& body) {
  switch (bytes) {
    case 1:
      return body(std::integral_constant<size_t, 1>());
    case 2:
      return body(std::integral_constant<size_t, 2>());
    case 4:
      return body(std::integral_constant<size_t, 4>());
    case 8:
      return body(std::integral_constant<size_t, 8>());
    default:
      return body(bytes);
  }
}

// A memcpy that spares short runs the call, by moving two pieces that may overlap.
inline void copy_run(std::byte* to, const std::byte* from, size_t bytes) {
  const auto copy_ends = [&](auto piece) {
    std::memcpy(to, from, piece);
    std::memcpy(to + bytes - piece, from + bytes - piece, piece);
  };
  if (bytes > 32) {
    std::memcpy(to, from, bytes);
  } else if (bytes >= 16) {
    copy_ends(std::integral_constant<size_t, 16>());
  } else if (bytes >= 8) {
    copy_ends(std::integral_constant<size_t, 8>());
  } else if (bytes >= 4) {
    copy_ends(std::integral_constant<size_t, 4>());
  } else if (bytes >= 2) {
    copy_ends(std::integral_constant<size_t, 2>());
  } else if (bytes == 1) {
    *to = *from;
  }
}

template <size_t kBytes>
void copy_run(std::byte* to, const std::byte* from, std::integral_constant<size_t, kBytes> /*bytes*/) {
  std::memcpy(to, from, kBytes);
}

}  // namespace thimble
