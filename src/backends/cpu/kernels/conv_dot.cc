// 8-bit convolution.
#include "backends/cpu/kernels/conv.h"

namespace thimble::cpu::THIMBLE_ISA {

void conv_q8(const Layer& layer, const Band& band) {
  convolve<DotArithmetic>(static_cast<const ConvLayer&>(layer), band);
}

}  // namespace thimble::cpu::THIMBLE_ISA
