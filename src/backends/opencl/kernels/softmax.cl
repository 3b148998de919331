// Softmax and its logarithm, with attention's masks.

// Bytes are left in steps, so that a power depends only on the distance between two stored values.
INLINE Floats read_logits(const SoftmaxArgs* args, Source x, Source mask, int at, int offset, int keys) {
  Floats logits = load(x, args->lines.input, at) * (args->lines.input.kind == kByte ? 1 : args->beta);
  if (args->has_mask) {
    const int stride = args->mask_rows.strides[0];
    const Floats masks = load_strided(mask, args->mask, offset * stride, stride);
    logits += args->mask.kind == kBool ? (masks != 0 ? (Floats)(0) : (Floats)(-INFINITY)) : masks;
  }
  return first_lanes(logits, keys, -INFINITY);
}

kernel void softmax(Target y, Source x, Source mask, SoftmaxArgs args) {
  local Floats shared[TEAM];
  Line line;
  find_line(&args.lines, &line);
  if (TEAM == 1 && line.lanes <= 0) return;
  if (args.has_mask) mask += locate(&args.mask_rows.walk, line.block).s0 * (args.mask.kind == kFloat ? 4 : 1);
  const int seen = args.is_causal ? args.first_query + line.block % args.queries + 1 : INT_MAX;
  const float step = args.lines.input.kind == kByte ? args.beta : 1;
#define LOGITS read_logits(&args, x, mask, at, offset, min(count, seen - offset))

  Floats highest = (Floats)(-INFINITY);
  EACH_VECTOR(args.lines, line) { highest = combine(kGreatest, highest, LOGITS); }
  highest = combine_line(kGreatest, highest, line, shared);
  const Ints is_blind = highest == -INFINITY && (Ints)(args.blind_rows_zero) != 0;

  // The highest are counted apart, so that a logarithm keeps terms too small to change 1.
  Floats rest = (Floats)(0);
  Floats lost = (Floats)(0);
  Floats ties = (Floats)(0);
  EACH_VECTOR(args.lines, line) {
    const Floats shifted = (LOGITS - highest) * step;
    ties += shifted == 0 ? (Floats)(1) : (Floats)(0);
    add_carefully(&rest, &lost, shifted == 0 ? (Floats)(0) : exp(shifted));
  }
  rest = combine_line(kSum, rest, line, shared) + (combine_line(kSum, ties, line, shared) - 1);

  const Floats total = args.logarithm ? log1p(rest) : rest + 1;
  EACH_VECTOR(args.lines, line) {
    const Floats shifted = (LOGITS - highest) * step;
    const Floats result = args.logarithm ? shifted - total : exp(shifted) / total;
    store(y, args.lines.output, at, is_blind ? (Floats)(0) : result, count);
  }
}
