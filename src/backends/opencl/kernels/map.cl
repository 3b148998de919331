// Elementwise operators on real values, with broadcasting. A work item makes one vector of a row.
kernel void map(Target y, Source a, Source b, Source c, MapArgs args) {
  const int column = get_global_id(0) * LANES;
  const int row = get_global_id(1);
  if (column >= args.rows.length || row >= args.rows.walk.places) return;
  const int4 strides = four(args.rows.strides);
  const int4 at = locate(&args.rows.walk, row) + column * strides;
  const Floats first = load_strided(a, args.formats[1], at.s1, strides.s1);
  const Floats second = args.operands > 1 ? load_strided(b, args.formats[2], at.s2, strides.s2) : first;
  const Floats third = args.operands > 2 ? load_strided(c, args.formats[3], at.s3, strides.s3) : first;
  store(y, args.formats[0], at.s0, apply(args.formula, first, second, third), args.rows.length - column);
}
