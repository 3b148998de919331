// Mappings of the layers that keep state from one step, and one run, to the next.
#pragma once

#include "import/tflite/lowering.h"

namespace thimble::tflite {

Values rnn(Lowering& node);
Values sequence_rnn(Lowering& node);
Values bidirectional_rnn(Lowering& node);
Values lstm(Lowering& node);
Values sequence_lstm(Lowering& node);
Values bidirectional_lstm(Lowering& node);
Values svdf(Lowering& node);

}  // namespace thimble::tflite
