// The sum, mean, product, minimum or maximum of each line.
kernel void reduce(Target y, Source x, ReduceArgs args) {
  local Floats shared[TEAM];
  Line line;
  find_line(&args.lines, &line);
  if (TEAM == 1 && line.lanes <= 0) return;
  const float identity =
      args.combination <= kProduct ? args.combination : (args.combination == kLeast ? INFINITY : -INFINITY);
  Floats result = (Floats)(identity);
  Floats lost = (Floats)(0);
  WIDE(long) steps = (WIDE(long))(0);
  EACH_VECTOR(args.lines, line) {
    const Floats values = first_lanes(load(x, args.lines.input, at), count, identity);
    if (args.is_exact) {
      steps += WIDE(convert_long)(to_ints(values));
    } else if (args.combination == kSum) {
      add_carefully(&result, &lost, values);
    } else {
      result = combine(args.combination, result, values);
    }
  }
  // An exact sum is combined as two halves, each of which a float holds exactly.
  result = combine_line(args.combination, args.is_exact ? to_floats(to_ints(steps & 0x7FFF)) : result, line, shared);
  const Floats high = combine_line(kSum, to_floats(to_ints(steps >> 15)), line, shared);
  result = args.is_exact ? (high * 0x8000 + result) * args.multiplier : divide(result, (Floats)(args.divisor));
  if (get_global_id(0) % TEAM != 0) return;
  const int at = (line.block * args.lines.columns + line.column) / args.lines.width;
  store(y, args.lines.output, at, result, line.is_across ? line.lanes : 1);
}
