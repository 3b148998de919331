// Gather. A work item copies LANES elements of type UNIT. An index that is out of range is reported in `fault`, with
// the size of its axis.
kernel void gather(global UNIT* y, global const UNIT* x, Source indices, global long2* fault, GatherArgs args) {
  const int column = get_global_id(0) * LANES;
  const int row = get_global_id(1);
  if (column >= args.run || row >= args.batches * args.blocks * args.indices) return;
  const int block = row / args.indices;
  const int place = block / args.blocks * args.indices + row % args.indices;
  const long index = args.index_kind == kLong ? ((global const long*)indices)[place] : ((global const int*)indices)[place];
  if (index < -args.size || index >= args.size) {
    // The first to find one reports it.
    if (atomic_xchg((global int*)fault, 1) == 0) fault[1] = (long2)(index, args.size);
    return;
  }
  global const UNIT* from = x + (block * args.size + (int)(index < 0 ? index + args.size : index)) * args.run + column;
  global UNIT* to = y + row * args.run + column;
  if (args.run - column >= LANES) {
    WIDE(vstore)(WIDE(vload)(0, from), 0, to);
  } else {
    for (int i = 0; i < args.run - column; ++i) to[i] = from[i];
  }
}
