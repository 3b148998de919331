// Nearest and bilinear resizing. A work item makes LANES channels of one pixel.

INLINE Floats blend(Floats first, Floats second, float weight) { return first + (second - first) * weight; }

// `samples` has one for each row of the output, and then one for each column.
kernel void resize(Target y, Source x, global const Sample* samples, ResizeArgs args) {
  const int channel = get_global_id(0) * LANES;
  const int pixel = get_global_id(1);
  const int line = pixel / args.width;
  if (channel >= args.channels || line >= args.images * args.height) return;
  const Sample row = samples[line % args.height];
  const Sample column = samples[args.height + pixel % args.width];
  const int top = line / args.height * args.in_height;
#define CORNER(i, j) load(x, args.input, ((top + row.i) * args.in_width + column.j) * args.channels + channel)
  Floats result = CORNER(first, first);
  if (row.first != row.second || column.first != column.second) {
    result = blend(blend(result, CORNER(first, second), column.weight),
                   blend(CORNER(second, first), CORNER(second, second), column.weight), row.weight);
  }
  store(y, args.output, pixel * args.channels + channel, result * args.multiplier, args.channels - channel);
}
