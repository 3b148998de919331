// The yardsticks of opencl.py.

// A square, channels-last convolution with half its window as padding, and one output for each work item.
kernel void plain_conv(global float* y, global const float* x, global const float* weights, int side, int inputs,
                       int taps, int stride, int output_step, int depth_step) {
  const int output = get_global_id(0);
  const int column = get_global_id(1);
  const int row = get_global_id(2);
  float sum = 0;
  for (int i = 0; i < taps; ++i) {
    for (int j = 0; j < taps; ++j) {
      const int from_row = row * stride + i - taps / 2;
      const int from_column = column * stride + j - taps / 2;
      if (from_row < 0 || from_row >= side || from_column < 0 || from_column >= side) continue;
      global const float* pixel = x + (from_row * side + from_column) * inputs;
      global const float* tap = weights + output * output_step + (i * taps + j) * inputs * depth_step;
      for (int k = 0; k < inputs; ++k) sum += pixel[k] * tap[k * depth_step];
    }
  }
  y[(row * get_global_size(1) + column) * get_global_size(0) + output] = sum;
}

// Multiplies and adds in registers, on sums that do not wait for each other.
kernel void peak(global Floats* results, float factor) {
  Floats sums[SUMS];
#pragma unroll
  for (int i = 0; i < SUMS; ++i) sums[i] = results[get_global_id(0)] + (float)i;
  for (int count = 0; count < ROUNDS; ++count) {
#pragma unroll
    for (int i = 0; i < SUMS; ++i) sums[i] = sums[i] * factor + factor;
  }
#pragma unroll
  for (int i = 1; i < SUMS; ++i) sums[0] += sums[i];
  results[get_global_id(0)] = sums[0];
}
