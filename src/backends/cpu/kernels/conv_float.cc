// Float convolution.
#include "backends/cpu/kernels/conv.h"

namespace thimble::cpu::THIMBLE_ISA {

void conv_f32(const Layer& layer, const Band& band) {
  convolve<FloatArithmetic>(static_cast<const ConvLayer&>(layer), band);
}

}  // namespace thimble::cpu::THIMBLE_ISA
