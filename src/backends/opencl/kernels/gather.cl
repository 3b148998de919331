// Gather, GatherNd and GatherElements. A work item copies LANES elements of type UNIT. An index that is out of range is
// reported in `fault`, with the size of its axis.
kernel void gather(global UNIT* y, global const UNIT* x, Source indices, global long2* fault, GatherArgs args) {
  const int column = get_global_id(0) * LANES;
  const int row = get_global_id(1);
  if (column >= args.run || row >= args.walk.places) return;
  const int2 at = locate(&args.walk, row).s01;
  global const UNIT* from = x + at.s0 + column;
#pragma unroll
  for (int axis = 0; axis < kWalkAxes; ++axis) {
    if (axis >= args.depth) continue;
    const int size = args.sizes[axis];
    const long index = args.index_kind == kLong ? ((global const long*)indices)[at.s1 + axis]
                                                : ((global const int*)indices)[at.s1 + axis];
    if (index < -size || index >= size) {
      // The first to find one reports it.
      if (atomic_xchg((global int*)fault, 1) == 0) fault[1] = (long2)(index, size);
      return;
    }
    from += (int)(index < 0 ? index + size : index) * args.strides[axis];
  }
  global UNIT* to = y + row * args.run + column;
  if (args.run - column >= LANES) {
    WIDE(vstore)(WIDE(vload)(0, from), 0, to);
  } else {
    for (int i = 0; i < args.run - column; ++i) to[i] = from[i];
  }
}
