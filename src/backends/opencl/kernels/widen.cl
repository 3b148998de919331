// Turns halves back into floats, for a kernel that takes only those.
kernel void widen(global float* y, global const half* x, CountArgs args) {
  const int at = get_global_id(0);
  if (at < args.count && get_global_id(1) == 0) y[at] = vload_half(at, x);
}
