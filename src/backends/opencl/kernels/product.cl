// What convolutions share: their numbers and their epilogue. INPUT and WEIGHTS are the kinds of those tensors. With
// 8-bit inputs the sums are exact integers, and otherwise floats.

#if IS_QUANTIZED
#define SUM int
#else
#define SUM float
#endif
typedef WIDE(SUM) Sums;
typedef JOIN(SUM, 4) Sum4;
#define to_sums WIDE(JOIN(convert_, SUM))
#define to_sum4 JOIN(convert_, JOIN(SUM, 4))

#define SIZE_OF(kind) (kind == kFloat ? 4 : (kind == kHalf ? 2 : 1))

#if HALVES
#define READ_REAL(n, kind, at) \
  (kind == kHalf ? JOIN(vload_half, n)(0, (global const half*)(at)) : JOIN(vload, n)(0, (global const float*)(at)))
#else
#define READ_REAL(n, kind, at) JOIN(vload, n)(0, (global const float*)(at))
#endif

// Bytes come with their sign flipped, and with their zero point still in.
INLINE Sum4 read_four(int kind, Source at, int flip) {
  return kind == kByte ? to_sum4(vload4(0, at) ^ (uchar4)((uchar)flip)) : to_sum4(READ_REAL(4, kind, at));
}

INLINE Sums read_lanes(int kind, Source at, int flip) {
  return kind == kByte ? to_sums(WIDE(vload)(0, at) ^ (Bytes)((uchar)flip)) : to_sums(READ_REAL(LANES, kind, at));
}

INLINE Sums multiply_add(Sums a, Sums b, Sums sum) {
#pragma OPENCL FP_CONTRACT ON
#if IS_QUANTIZED
  return mad24(a, b, sum);
#else
  return a * b + sum;
#endif
}

// `scales` has the channels' multipliers and then their weights' zero points. `operand` is the formula's second.
#define FINISH_BUFFERS Target y, global const float *scales, Source bias, Source residual, global const float *operand

INLINE Sums weight_zeros(const Finish* finish, global const float* scales, int channel) {
  return WEIGHTS == kByte ? to_sums(WIDE(vload)(0, scales + finish->zeros_start + channel * finish->scale_step))
                          : (Sums)(0);
}

// Stores the first `count` channels of one pixel.
INLINE void finish_pixel(const Finish* finish, FINISH_BUFFERS, Sums sums, int channel, int at, int count) {
  const Floats multipliers = WEIGHTS == kByte ? WIDE(vload)(0, scales + channel * finish->scale_step) : (Floats)(1);
  const Sums biases = finish->has_bias ? WIDE(vload)(0, (global const SUM*)bias + channel) : (Sums)(0);
  Format output = finish->output;
  Format other = finish->residual;
#if IS_QUANTIZED
  output.kind = other.kind = kByte;
  Floats values = rint(hold(to_floats(sums + biases) * multipliers, finish->low, finish->high));
#else
  if (!HALVES) output.kind = other.kind = kFloat;
  Floats values = hold(sums * multipliers + biases, finish->low, finish->high);
#endif
  output.scale = 1;
  if (finish->has_residual) {
    values = hold(values * finish->own_scale + load(residual, other, at), finish->sum_low, finish->sum_high);
  }
#if !IS_QUANTIZED
  Floats second = values;
  if (finish->has_operand) {
    second = finish->operand_step != 0 ? WIDE(vload)(0, operand + channel) : (Floats)(operand[0]);
  }
  values = apply(finish->formula, values, second, second);
#endif
  store(y, output, at, values, count);
}

// Lets a loop that is not unrolled take a tile's sums one by one from sums[0], so that they stay in registers.
INLINE void shift_down(Sums* sums) {
#pragma unroll
  for (int p = 0; p + 1 < PIXELS; ++p) sums[p] = sums[p + 1];
}
