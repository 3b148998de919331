#include "ops/strided_copy.h"

namespace thimble {
namespace {

// Steps are in bytes.
struct Loop {
  ptrdiff_t count = 1;
  ptrdiff_t to_step = 0;
  ptrdiff_t from_step = 0;
};

// Loops, innermost first, around the copy of one run of bytes.
struct Nest {
  size_t run = 0;
  int depth = 0;
  Loop loops[kMaxRank];
  // How much of loop 0 to do for all of loop 1, before going on to more of it.
  ptrdiff_t tile = PTRDIFF_MAX;
};

// Few enough cache lines to stay in the first level even when a power-of-two stride maps them to few sets.
constexpr ptrdiff_t kTile = 16;

// Merges the axes that are adjacent in both blocks.
Nest plan_nest(const Shape& shape, const Shape& to_strides, const Shape& from_strides, ptrdiff_t element) {
  Nest nest;
  ptrdiff_t run = element;
  for (int axis = shape.rank() - 1; axis >= 0; --axis) {
    const Loop loop = {static_cast<ptrdiff_t>(shape[axis]), static_cast<ptrdiff_t>(to_strides[axis]) * element,
                       static_cast<ptrdiff_t>(from_strides[axis]) * element};
    if (loop.count == 1) continue;
    Loop& inner = nest.loops[std::max(nest.depth - 1, 0)];
    if (nest.depth == 0 && loop.to_step == run && loop.from_step == run) {
      run *= loop.count;
    } else if (nest.depth > 0 && loop.to_step == inner.to_step * inner.count &&
               loop.from_step == inner.from_step * inner.count) {
      inner.count *= loop.count;
    } else {
      nest.loops[nest.depth++] = loop;
    }
  }
  nest.run = static_cast<size_t>(run);
  return nest;
}

// A transposition pairs the loop that writes in order with the one that reads in order, and goes in tiles.
void tile_transposition(Nest& nest) {
  for (int level = 1; level < nest.depth; ++level) {
    if (nest.loops[level].from_step != static_cast<ptrdiff_t>(nest.run) || nest.loops[0].from_step == 0) continue;
    std::swap(nest.loops[1], nest.loops[level]);
    const bool is_short = nest.loops[0].count < kTile / 2 && nest.loops[1].count > nest.loops[0].count;
    if (is_short) std::swap(nest.loops[0], nest.loops[1]);
    nest.tile = nest.loops[1].count < kTile / 2 ? kTile * kTile : kTile;
    return;
  }
}

// Repeats a run by doubling what is already there.
void fill(std::byte* to, const std::byte* from, size_t run, size_t total) {
  std::memcpy(to, from, run);
  for (size_t done = run; done < total; done *= 2) std::memcpy(to + done, to, std::min(done, total - done));
}

// Squares of 4 by 4 words, which the compiler turns into vector shuffles. The last of each side may overlap the one
// before.
void transpose_words(Loop inner, Loop outer, std::byte* to, const std::byte* from) {
  constexpr ptrdiff_t kSide = 4;
  for (ptrdiff_t strip = 0; strip < inner.count; strip += kTile) {
    for (ptrdiff_t next_row = 0; next_row < outer.count; next_row += kSide) {
      const ptrdiff_t row = std::min(next_row, outer.count - kSide);
      for (ptrdiff_t next = strip; next < std::min(strip + kTile, inner.count); next += kSide) {
        const ptrdiff_t column = std::min(next, inner.count - kSide);
        using Line = uint32_t __attribute__((vector_size(4 * kSide)));
        Line lines[kSide];
        for (ptrdiff_t i = 0; i < kSide; ++i) {
          std::memcpy(&lines[i], from + (column + i) * inner.from_step + 4 * row, sizeof(Line));
        }
        for (ptrdiff_t i = 0; i < kSide; ++i) {
          const Line across = {lines[0][i], lines[1][i], lines[2][i], lines[3][i]};
          std::memcpy(to + (row + i) * outer.to_step + 4 * column, &across, sizeof(Line));
        }
      }
    }
  }
}

void copy_plane(const Nest& nest, std::byte* to, const std::byte* from) {
  const Loop inner = nest.loops[0];
  const Loop outer = nest.loops[1];
  if (nest.run == 4 && inner.to_step == 4 && outer.from_step == 4 && std::min(inner.count, outer.count) >= 4) {
    return transpose_words(inner, outer, to, from);
  }
  with_run_size(nest.run, [=, tile = nest.tile](auto run) {
    for (ptrdiff_t first = 0, count = 0; first < inner.count; first += count) {
      count = std::min(tile, inner.count - first);
      for (ptrdiff_t row = 0; row < outer.count; ++row) {
        std::byte* target = to + row * outer.to_step + first * inner.to_step;
        const std::byte* source = from + row * outer.from_step + first * inner.from_step;
        for (ptrdiff_t i = 0; i < count; ++i) copy_run(target + i * inner.to_step, source + i * inner.from_step, run);
      }
    }
  });
}

void copy_level(const Nest& nest, int level, std::byte* to, const std::byte* from) {
  const Loop& inner = nest.loops[0];
  const bool is_fill = inner.from_step == 0 && inner.to_step == static_cast<ptrdiff_t>(nest.run) && inner.count >= 64;
  if (is_fill && level == 0) {
    fill(to, from, nest.run, nest.run * static_cast<size_t>(inner.count));
  } else if (!is_fill && level <= 1) {
    copy_plane(nest, to, from);
  } else {
    const Loop& loop = nest.loops[level];
    for (ptrdiff_t i = 0; i < loop.count; ++i) {
      copy_level(nest, level - 1, to + i * loop.to_step, from + i * loop.from_step);
    }
  }
}

}  // namespace

void copy_strided(const StridedView& to, const StridedView& from, const Shape& shape, DType type) {
  if (shape.elements() == 0) return;
  const auto element = static_cast<ptrdiff_t>(element_size(type));
  Nest nest = plan_nest(shape, to.strides, from.strides, element);
  tile_transposition(nest);
  copy_level(nest, nest.depth - 1, static_cast<std::byte*>(to.data) + to.offset * element,
             static_cast<const std::byte*>(from.data) + from.offset * element);
}

}  // namespace thimble
