// Elementwise operators on plain integers and bool, and casts between those and floats. A work item makes one element.

INLINE long load_exact(Source data, Format format, int at) {
  if (format.kind == kLong) return ((global const long*)data)[at];
  if (format.kind == kInt) return ((global const int*)data)[at];
  if (format.kind == kFloat) return convert_long_sat(((global const float*)data)[at]);
  return format.kind == kBool ? data[at] != 0 : (data[at] ^ format.flip) - format.zero;
}

INLINE long apply(int number, long a, long b, long c) {
  switch (number) {
    FORMULAS
    default:
      return a;
  }
}

kernel void exact(Target y, Source a, Source b, Source c, MapArgs args) {
  const int column = get_global_id(0);
  const int row = get_global_id(1);
  if (column >= args.rows.length || row >= args.rows.walk.places) return;
  const int4 at = locate(&args.rows.walk, row) + column * four(args.rows.strides);
  const long first = load_exact(a, args.formats[1], at.s1);
  const long second = args.operands > 1 ? load_exact(b, args.formats[2], at.s2) : 0;
  const long third = args.operands > 2 ? load_exact(c, args.formats[3], at.s3) : 0;
  const long value = apply(args.formula.number, first, second, third);
  // Floats saturate, and integers wrap.
  const bool saturates = args.formats[1].kind == kFloat;
  const Format format = args.formats[0];
  if (format.kind == kLong) {
    ((global long*)y)[at.s0] = value;
  } else if (format.kind == kInt) {
    ((global int*)y)[at.s0] = saturates ? convert_int_sat(value) : (int)value;
  } else if (format.kind == kFloat) {
    ((global float*)y)[at.s0] = value;
  } else if (format.kind == kBool) {
    y[at.s0] = value != 0;
  } else {
    y[at.s0] = saturates ? clamp(value, (long)format.low, (long)format.high) : value;
  }
}
