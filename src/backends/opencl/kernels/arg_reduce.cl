// The index of the greatest or least element of each line, which is one column wide. A work item takes one line.
kernel void arg_reduce(Target y, Source x, ArgReduceArgs args) {
  const int column = get_global_id(0);
  const int block = get_global_id(1);
  if (column >= args.lines.columns || block >= args.lines.blocks) return;
  float best = NAN;
  int index = 0;
  for (int row = 0; row < args.lines.rows; ++row) {
    const float value =
        args.sign * load(x, args.lines.input, (block * args.lines.rows + row) * args.lines.columns + column).s0;
    if (value > best || (best != best && value == value) || (args.last && value == best)) {
      best = value;
      index = row;
    }
  }
  const int at = block * args.lines.columns + column;
  if (args.lines.output.kind == kLong) {
    ((global long*)y)[at] = index;
  } else {
    ((global int*)y)[at] = index;
  }
}
