// What every program starts with. LANES is the width of its vectors; HALVES says whether any tensor is of halves.
//
// Tensors are dense and channels-last. Every buffer has 64 spare bytes, so a load may run past a tensor's end.

// The 8-bit rules forbid a fused multiply-add.
#pragma OPENCL FP_CONTRACT OFF

// A call that remained would force tiles and arguments out of the registers.
#define INLINE static inline __attribute__((always_inline))

#define PASTE(a, b) a##b
#define JOIN(a, b) PASTE(a, b)
#define WIDE(name) JOIN(name, LANES)

typedef WIDE(float) Floats;
typedef WIDE(int) Ints;
typedef WIDE(uchar) Bytes;
typedef global const uchar* Source;
typedef global uchar* Target;

#define LIST_4(f) f(0), f(1), f(2), f(3)
#define LIST_8(f) LIST_4(f), f(4), f(5), f(6), f(7)
#define LIST_16(f) LIST_8(f), f(8), f(9), f(10), f(11), f(12), f(13), f(14), f(15)
#define EACH_LANE(f) WIDE(LIST_)(f)
#define LANE_NUMBERS ((Ints)(EACH_LANE()))

#define to_floats WIDE(convert_float)
#define to_ints WIDE(convert_int)

// Correctly rounded, which OpenCL does not promise of a plain division.
INLINE Floats divide(Floats a, Floats b) {
  const Floats rough = a / b;
  const Floats rest = fma(-rough, b, a);
  return fabs(rest) < INFINITY && rest != 0 ? rough + rest / b : rough;
}

// NaN stays NaN.
INLINE Floats hold(Floats x, float low, float high) {
  return x < low ? (Floats)(low) : (x > high ? (Floats)(high) : x);
}

INLINE Ints load_steps(Source data, Format format, int at) {
  return to_ints(WIDE(vload)(0, data + at) ^ (Bytes)((uchar)format.flip)) - format.zero;
}

INLINE Floats load(Source data, Format format, int at) {
  if (format.kind == kFloat) return WIDE(vload)(0, (global const float*)data + at);
#if HALVES
  if (format.kind == kHalf) return WIDE(vload_half)(0, (global const half*)data + at);
#endif
  const Floats steps = to_floats(load_steps(data, format, at));
  return format.kind == kBool ? hold(steps, 0, 1) : steps * format.scale;
}

// With a stride of 0, every lane is the one element.
INLINE Floats load_strided(Source data, Format format, int at, int stride) {
  const Floats values = load(data, format, at);
  return stride == 0 ? (Floats)(values.s0) : values;
}

// Writes the first `count` lanes. They are shifted down in turn, since an indexed array would leave the registers.
#define STORE_LANES(values, count, STORE_ALL, STORE_ONE)                    \
  if (count >= LANES) {                                                     \
    STORE_ALL;                                                              \
  } else {                                                                  \
    for (int lane = 0; lane < count; ++lane, values = values.WIDE(NEXT_)) { \
      STORE_ONE;                                                            \
    }                                                                       \
  }
#define NEXT_4 s1230
#define NEXT_8 s12345670
#define NEXT_16 s123456789abcdef0

INLINE void store(Target data, Format format, int at, Floats values, int count) {
  if (format.scale != 1) values = divide(values, (Floats)(format.scale));
  values = hold(values, format.low, format.high);
  if (format.kind == kFloat) {
    global float* to = (global float*)data + at;
    STORE_LANES(values, count, WIDE(vstore)(values, 0, to), to[lane] = values.s0)
#if HALVES
  } else if (format.kind == kHalf) {
    global half* to = (global half*)data + at;
    STORE_LANES(values, count, WIDE(vstore_half)(values, 0, to), vstore_half(values.s0, lane, to))
#endif
  } else {
    const Ints steps = to_ints(rint(values == values ? values : (Floats)(0)));
    Bytes bytes = WIDE(convert_uchar)(format.kind == kBool ? -(values != 0) : (steps + format.zero) ^ format.flip);
    STORE_LANES(bytes, count, WIDE(vstore)(bytes, 0, data + at), data[at + lane] = bytes.s0)
  }
}

INLINE int4 four(const int* values) { return (int4)(values[0], values[1], values[2], values[3]); }

INLINE int4 locate(const Walk* walk, int place) {
  int4 at = four(walk->starts);
#pragma unroll
  for (int axis = 0; axis < kWalkAxes; ++axis) {
    if (axis < walk->rank) {
      const int outer = axis + 1 < walk->rank ? place / walk->sizes[axis] : 0;
      at += (place - outer * walk->sizes[axis]) * four(walk->strides[axis]);
      place = outer;
    }
  }
  return at;
}
