// Mappings of the custom operators that LiteRT itself has, and of those that it leaves to TensorFlow.
#pragma once

#include "import/tflite/lowering.h"

namespace thimble::tflite {

Values detection_post_process(Lowering& node);
Values flex(Lowering& node);
Values audio_spectrogram(Lowering& node);
Values mfcc(Lowering& node);
Values numeric_verify(Lowering& node);
Values hadamard_rotation(Lowering& node);

}  // namespace thimble::tflite
