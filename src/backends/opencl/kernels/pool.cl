// Pooling. A work item makes LANES channels of one pixel.

// Of a window's taps, which start at `corner`, those in [.x, .y) fall in [start, end).
// Oclgrind gets min and max wrong unless both operands are vectors.
INLINE int2 taps_within(const Axis* axis, int corner, int start, int end) {
  const int2 distances = max((int2)(start, end) - corner, (int2)(0));
  return min((distances + axis->dilation - 1) / axis->dilation, (int2)(axis->taps));
}

kernel void pool(Target y, Source x, PoolArgs args) {
  const int channel = get_global_id(0) * LANES;
  const int pixel = get_global_id(1);
  const int line = pixel / args.x.output;
  if (channel >= args.channels || line >= args.images * args.y.output) return;
  const int image = line / args.y.output;
  const int top = line % args.y.output * args.y.stride - args.y.padding;
  const int left = pixel % args.x.output * args.x.stride - args.x.padding;
  const int2 rows = taps_within(&args.y, top, 0, args.y.input);
  const int2 columns = taps_within(&args.x, left, 0, args.x.input);
  const bool is_exact = args.is_average && args.input.kind == kByte;

  Floats result = (Floats)(args.is_average ? 0 : -INFINITY);
  Ints steps = (Ints)(0);
  for (int i = rows.x; i < rows.y; ++i) {
    const int row = (image * args.y.input + top + i * args.y.dilation) * args.x.input + left;
    for (int j = columns.x; j < columns.y; ++j) {
      const int at = (row + j * args.x.dilation) * args.channels + channel;
      if (is_exact) {
        steps += load_steps(x, args.input, at);
      } else {
        const Floats values = load(x, args.input, at);
        result = args.is_average ? result + values : (values > result || values != values ? values : result);
      }
    }
  }
  if (args.is_average) {
    const int2 counted_rows = taps_within(&args.y, top, args.y_start, args.y_end);
    const int2 counted_columns = taps_within(&args.x, left, args.x_start, args.x_end);
    const float count = (float)max(counted_rows.y - counted_rows.x, 1) * max(counted_columns.y - counted_columns.x, 1);
    result = is_exact ? to_floats(steps) * divide((Floats)(args.input_scale), (Floats)(args.output_scale * count))
                      : result / count;
  }
  store(y, args.output, pixel * args.channels + channel, result, args.channels - channel);
}
