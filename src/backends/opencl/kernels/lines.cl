// What kernels share that take statistics of Lines, always in float32. A team of TEAM work items takes one line, with
// its vectors along it, or, if lines are one column wide, LANES lines at once. A team is a work group, or one item.

typedef struct {
  int block;
  int column;  // the line's first
  int start;
  int lanes;  // with lines one column wide, how many of them there are here
  bool is_across;
} Line;

// The line is past the end if `lanes` is not positive. That holds for all of a team or none.
INLINE void find_line(const Lines* lines, Line* line) {
  line->is_across = lines->width == 1;
  line->block = get_global_id(1);
  line->column = (int)(get_global_id(0) / TEAM) * (line->is_across ? LANES : lines->width);
  line->start = line->block * lines->rows * lines->columns + line->column;
  line->lanes = line->block < lines->blocks ? lines->columns - line->column : 0;
}

// Loops over this work item's vectors of the line. Each is at `at`, `offset` columns into the line, with `count` lanes.
#define EACH_VECTOR(lines, line)                                                                                     \
  for (int member = get_global_id(0) % TEAM, is_tall = lines.rows > 1, row = is_tall ? member : 0; row < lines.rows; \
       row += TEAM)                                                                                                  \
    for (int offset = is_tall ? 0 : member * LANES, at, count; at = line.start + row * lines.columns + offset,       \
             count = line.is_across ? line.lanes : lines.width - offset, offset < lines.width;                       \
         offset += is_tall ? LANES : TEAM * LANES)

INLINE Floats first_lanes(Floats values, int count, float otherwise) {
  return LANE_NUMBERS < count ? values : (Floats)(otherwise);
}

// NaN spreads.
INLINE Floats combine(int combination, Floats a, Floats b) {
  if (combination == kSum) return a + b;
  if (combination == kProduct) return a * b;
  return (combination == kLeast ? b < a : b > a) || b != b ? b : a;
}

// Gives each lane of each member the combination for its whole line. `shared` has room for TEAM.
INLINE Floats combine_line(int combination, Floats values, Line line, local Floats* shared) {
  if (!line.is_across) {
#pragma unroll
    for (int step = 1; step < LANES; step *= 2) {
      values = combine(combination, values, shuffle(values, WIDE(as_uint)(LANE_NUMBERS ^ step)));
    }
  }
#if TEAM > 1
  const int member = get_local_id(0);
  shared[member] = values;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int step = TEAM / 2; step > 0; step /= 2) {
    if (member < step) shared[member] = combine(combination, shared[member], shared[member + step]);
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  values = shared[0];
  barrier(CLK_LOCAL_MEM_FENCE);
#endif
  return values;
}

// A sum that carries its rounding error along, since a line may be long.
INLINE void add_carefully(Floats* sum, Floats* lost, Floats values) {
  const Floats term = values - *lost;
  const Floats next = *sum + term;
  *lost = fabs(next) < INFINITY ? (next - *sum) - term : (Floats)(0);
  *sum = next;
}
