// Dense, grouped and transposed convolution, and matrix products. A work item keeps a tile of PIXELS pixels by LANES
// outputs in registers, and goes through the depth four at a time. Neighbours take the next outputs, so their weights
// and results are adjacent and their inputs the same. ORDER is how the weights lie.

typedef struct {
  int image;
  int row;
  int column;
} Pixel;

INLINE Pixel next_pixel(Pixel pixel, const ConvArgs* args) {
  if (++pixel.column < args->x.per_phase) return pixel;
  pixel.column = 0;
  if (++pixel.row < args->y.per_phase) return pixel;
  pixel.row = 0;
  ++pixel.image;
  return pixel;
}

// How far a tap's input is from its pixel's, unless the tap serves another phase.
INLINE bool find_tap(const Axis* axis, int phase, int tap, int* distance) {
  *distance = phase + tap * axis->dilation - axis->padding;
  if (axis->phases == 1) return true;
  const bool lands = *distance % axis->phases == 0;
  *distance /= axis->phases;
  return lands;
}

// The weights of depths [k, k + count), for this work item's outputs, of which `last` is the last that exists.
INLINE void read_weights(const ConvArgs* args, Source w, int last, int k, int count, Sums* weights) {
  if (ORDER == kByDepth) {
#pragma unroll
    for (int i = 0; i < 4; ++i) {
      if (i < count)
        weights[i] = read_lanes(WEIGHTS, w + (k + i) * args->depth_stride * SIZE_OF(WEIGHTS), args->weight_flip);
    }
  } else if (ORDER == kByWords) {
    const Ints words = WIDE(vload)(0, (global const int*)(w + k * 16)) ^ (int)0x80808080;
#pragma unroll
    for (int i = 0; i < 4; ++i) weights[i] = to_sums((words >> (8 * i)) & 255);
  } else {
#define OUTPUT_ROW(lane) \
  read_four(WEIGHTS, w + (min(lane, last) * args->block_stride + k) * SIZE_OF(WEIGHTS), args->weight_flip)
    const Sum4 rows[LANES] = {EACH_LANE(OUTPUT_ROW)};
#define FIRST(lane) rows[lane].s0
#define SECOND(lane) rows[lane].s1
#define THIRD(lane) rows[lane].s2
#define FOURTH(lane) rows[lane].s3
    weights[0] = (Sums)(EACH_LANE(FIRST));
    weights[1] = (Sums)(EACH_LANE(SECOND));
    weights[2] = (Sums)(EACH_LANE(THIRD));
    weights[3] = (Sums)(EACH_LANE(FOURTH));
  }
}

// Adds the products of input channels [k, k + count) of one tap.
INLINE void accumulate(const ConvArgs* args, const Source* pixels, Source w, int last, Sums zeros, int k, int count,
                       Sums* sums) {
  Sums weights[4] = {(Sums)(0), (Sums)(0), (Sums)(0), (Sums)(0)};
  read_weights(args, w, last, k, count, weights);
#pragma unroll
  for (int i = 0; i < 4; ++i) {
    if (WEIGHTS == kByte) weights[i] -= zeros;
  }
#pragma unroll
  for (int p = 0; p < PIXELS; ++p) {
    Sum4 inputs = read_four(INPUT, pixels[p] + k * SIZE_OF(INPUT), args->input.flip);
    if (IS_QUANTIZED) inputs -= (SUM)args->input.zero;
    sums[p] = multiply_add((Sums)(inputs.s0), weights[0], sums[p]);
    if (count > 1) sums[p] = multiply_add((Sums)(inputs.s1), weights[1], sums[p]);
    if (count > 2) sums[p] = multiply_add((Sums)(inputs.s2), weights[2], sums[p]);
    if (count > 3) sums[p] = multiply_add((Sums)(inputs.s3), weights[3], sums[p]);
  }
}

// `padding` is a pixel of zeros, which taps outside the image read.
kernel void conv(FINISH_BUFFERS, Source x, Source w, Source padding, ConvArgs args) {
  const int output = get_global_id(0) * LANES;
  const int number = get_global_id(1) * PIXELS;
  const int count = min(args.images * args.y.per_phase * args.x.per_phase - number, PIXELS);
  if (output >= args.outputs || count <= 0) return;
  const int layer = get_global_id(2);
  const int2 phases = min((int2)(args.x.phases, args.y.phases), (int2)(args.x.output, args.y.output));
  const int phase_x = layer % phases.x;
  const int phase_y = layer / phases.x % phases.y;
  const int4 start = locate(&args.slices, layer / phases.x / phases.y);
  const int channel = start.s3 + output;
  const int line = number / args.x.per_phase;
  const Pixel first = {line / args.y.per_phase, line % args.y.per_phase, number % args.x.per_phase};

  Sums sums[PIXELS];
  int tops[PIXELS];
  int lefts[PIXELS];
  int corners[PIXELS];
  Pixel pixel = first;
#pragma unroll
  for (int p = 0; p < PIXELS; ++p) {
    sums[p] = (Sums)(0);
    tops[p] = pixel.row * args.y.stride;
    lefts[p] = pixel.column * args.x.stride;
    corners[p] = (pixel.image * args.y.input + tops[p]) * args.x.input + lefts[p];
    if (p + 1 < count) pixel = next_pixel(pixel, &args);
  }

  x += start.s0 * SIZE_OF(INPUT);
  const int in_panel = output % 16 * (ORDER == kByWords ? 4 : 1);
  w += (start.s1 + (ORDER == kByOutput ? output * args.block_stride : output / 16 * args.block_stride + in_panel)) *
       SIZE_OF(WEIGHTS);
  const int last = args.outputs - 1 - output;
  const Sums zeros = weight_zeros(&args.finish, scales, channel);
  for (int tap_y = 0; tap_y < args.y.taps; ++tap_y) {
    int down;
    if (!find_tap(&args.y, phase_y, tap_y, &down)) continue;
    for (int tap_x = 0; tap_x < args.x.taps; ++tap_x) {
      int across;
      if (!find_tap(&args.x, phase_x, tap_x, &across)) continue;
      Source pixels[PIXELS];
#pragma unroll
      for (int p = 0; p < PIXELS; ++p) {
        const bool is_inside =
            (uint)(tops[p] + down) < (uint)args.y.input && (uint)(lefts[p] + across) < (uint)args.x.input;
        const int at = (corners[p] + down * args.x.input + across) * args.input_stride;
        pixels[p] = is_inside ? x + at * SIZE_OF(INPUT) : padding;
      }
      const Source tap = w + (tap_y * args.x.taps + tap_x) * args.inputs * args.depth_stride * SIZE_OF(WEIGHTS);
      int k = 0;
      for (; k + 4 <= args.inputs; k += 4) accumulate(&args, pixels, tap, last, zeros, k, 4, sums);
      if (k < args.inputs) accumulate(&args, pixels, tap, last, zeros, k, args.inputs - k, sums);
    }
  }

  pixel = first;
#pragma unroll 1
  for (int p = 0; p < count; ++p, pixel = next_pixel(pixel, &args), shift_down(sums)) {
    const int row = pixel.row * args.y.phases + phase_y;
    const int column = pixel.column * args.x.phases + phase_x;
    if (row >= args.y.output || column >= args.x.output) continue;
    const int at = start.s2 + ((pixel.image * args.y.output + row) * args.x.output + column) * args.output_stride;
    finish_pixel(&args.finish, y, scales, bias, residual, operand, sums[0], channel, at + output, last + 1);
  }
}
