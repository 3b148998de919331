// The one kernel behind transposing, slicing, joining, padding and broadcasting. A work item copies LANES of a row's
// elements, which are of type UNIT. Both buffers may be the same.
kernel void copy(global UNIT* y, global const UNIT* x, Rows rows) {
  const int column = get_global_id(0) * LANES;
  const int row = get_global_id(1);
  if (column >= rows.length || row >= rows.walk.places) return;
  const int2 strides = four(rows.strides).s01;
  const int2 at = locate(&rows.walk, row).s01 + column * strides;
  const int count = min(rows.length - column, LANES);
  if (count == LANES && strides.s0 == 1 && strides.s1 == 1) {
    WIDE(vstore)(WIDE(vload)(0, x + at.s1), 0, y + at.s0);
  } else {
    for (int i = 0; i < count; ++i) y[at.s0 + i * strides.s0] = x[at.s1 + i * strides.s1];
  }
}
