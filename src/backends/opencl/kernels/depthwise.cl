// Depthwise convolution. A work item makes LANES channels of PIXELS adjacent pixels of a row, which share each weight.

INLINE SUM read_weight(Source w, int at, int flip) {
#if HALVES
  if (WEIGHTS == kHalf) return vload_half(at, (global const half*)w);
#endif
  return WEIGHTS == kByte ? (SUM)(w[at] ^ flip) : (SUM)((global const float*)w)[at];
}

kernel void depthwise(FINISH_BUFFERS, Source x, Source w, ConvArgs args) {
  const int channel = get_global_id(0) * LANES;
  const int tiles = (args.x.output + PIXELS - 1) / PIXELS;
  const int line = (int)get_global_id(1) / tiles;
  if (channel >= args.outputs || line >= args.images * args.y.output) return;
  const int column = (int)get_global_id(1) % tiles * PIXELS;
  const int image = line / args.y.output;
  const int top = line % args.y.output * args.y.stride - args.y.padding;
  const int left = column * args.x.stride - args.x.padding;
  const int last = args.outputs - 1 - channel;
  const int taps = args.y.taps * args.x.taps;
  const Sums zeros = weight_zeros(&args.finish, scales, channel);

  Sums sums[PIXELS];
#pragma unroll
  for (int p = 0; p < PIXELS; ++p) sums[p] = (Sums)(0);
  for (int tap_y = 0; tap_y < args.y.taps; ++tap_y) {
    const int row = top + tap_y * args.y.dilation;
    if ((uint)row >= (uint)args.y.input) continue;
    const Source pixels = x + ((image * args.y.input + row) * args.x.input * args.outputs + channel) * SIZE_OF(INPUT);
    for (int tap_x = 0; tap_x < args.x.taps; ++tap_x) {
#define WEIGHT(lane) read_weight(w, (channel + min(lane, last)) * taps + tap_y * args.x.taps + tap_x, args.weight_flip)
      const Sums weights = (Sums)(EACH_LANE(WEIGHT))-zeros;
#pragma unroll
      for (int p = 0; p < PIXELS; ++p) {
        const int at = left + tap_x * args.x.dilation + p * args.x.stride;
        if ((uint)at >= (uint)args.x.input) continue;
        const Sums inputs = read_lanes(INPUT, pixels + at * args.outputs * SIZE_OF(INPUT), args.input.flip);
        sums[p] = multiply_add(IS_QUANTIZED ? inputs - (SUM)args.input.zero : inputs, weights, sums[p]);
      }
    }
  }

#pragma unroll 1
  for (int p = 0; p < min(args.x.output - column, PIXELS); ++p, shift_down(sums)) {
    const int at = (line * args.x.output + column + p) * args.outputs + channel;
    finish_pixel(&args.finish, y, scales, bias, residual, operand, sums[0], channel, at, last + 1);
  }
}
