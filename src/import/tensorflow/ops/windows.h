// The attributes that convolution and pooling share.
#pragma once

#include "import/common/volumes.h"
#include "import/tensorflow/lowering.h"

namespace thimble::tf {

// Where a node's tensors have their channels. Thimble's operators have them last.
class DataFormat {
 public:
  // Refuses the formats that split the channels.
  DataFormat(const Lowering& node, int spatial_axes);

  bool has_channels_first() const { return channels_first_; }
  int spatial_axes() const { return spatial_axes_; }
  int channel_axis() const { return channels_first_ ? 1 : spatial_axes_ + 1; }
  int first_spatial_axis() const { return channels_first_ ? 2 : 1; }

  Value to_channels_last(Value x) const;
  Value from_channels_last(Value x) const;
  // Of a list with one entry for each axis, the spatial ones. The rest must be 1.
  std::vector<int32_t> spatial(const Dims& list, const char* what) const;

  // From the node's padding and explicit_paddings, and these lists. Empty `dilations` are ones.
  Window window(const Dims& strides, const Dims& dilations = {}) const;
  lower::Window3d window3d(const Dims& strides, const Dims& dilations = {}) const;

 private:
  const Lowering& node_;
  int spatial_axes_;
  bool channels_first_;
};

// Pads as the node's `mode` says.
Value pad_mirrored(const Lowering& node, Value x, Value amounts);

// A Pool of a channels-last image. The lists are in the order of the node's format.
Value pool2d(const Lowering& node, PoolFn function, Value x, const Dims& sizes, const Dims& strides);

// Nothing but the shapes of a channels-last input and its filter tells of groups.
int32_t count_groups(const Builder& b, Value x, Value filter);
// A Conv of a channels-last image with a filter [KH, KW, C / groups, O].
Value convolve(Builder& b, Value x, Value filter, const Window& window);

}  // namespace thimble::tf
