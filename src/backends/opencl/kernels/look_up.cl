// Any function of one 8-bit tensor, as a table.
kernel void look_up(Target y, Source x, Source table, CountArgs args) {
  const int at = get_global_id(0) * LANES;
  if (at >= args.count || get_global_id(1) != 0) return;
#define ENTRY(lane) table[x[at + lane]]
  Bytes bytes = (Bytes)(EACH_LANE(ENTRY));
  STORE_LANES(bytes, args.count - at, WIDE(vstore)(bytes, 0, y + at), y[at + lane] = bytes.s0)
}
