// Layer, RMS, group and instance norms. The variance is of the distances from the mean, so that it keeps its digits.
kernel void norm(Target y, Source x, global const float* scale, global const float* bias, NormalizeArgs args) {
  local Floats shared[TEAM];
  Line line;
  find_line(&args.lines, &line);
  if (TEAM == 1 && line.lanes <= 0) return;
  const float size = (float)args.lines.rows * args.lines.width;

  Floats sum = (Floats)(0);
  Floats lost = (Floats)(0);
  if (args.centered) {
    EACH_VECTOR(args.lines, line) { add_carefully(&sum, &lost, first_lanes(load(x, args.lines.input, at), count, 0)); }
  }
  const Floats mean = combine_line(kSum, sum, line, shared) / size;

  sum = lost = (Floats)(0);
  EACH_VECTOR(args.lines, line) {
    const Floats distances = first_lanes(load(x, args.lines.input, at) - mean, count, 0);
    add_carefully(&sum, &lost, distances * distances);
  }
  const Floats factor = 1 / sqrt(combine_line(kSum, sum, line, shared) / size + args.epsilon);

  EACH_VECTOR(args.lines, line) {
    Floats result = (load(x, args.lines.input, at) - mean) * factor;
    if (args.has_scale) result *= WIDE(vload)(0, scale + line.column + offset);
    if (args.has_bias) result += WIDE(vload)(0, bias + line.column + offset);
    store(y, args.lines.output, at, result, count);
  }
}
