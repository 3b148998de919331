// Random.
#include <array>
#include <numbers>

#include "ops/checks.h"
#include "ops/generate.h"

namespace thimble {
namespace {

// The stream of words that a key and a counter stand for (Salmon and others, "Parallel random numbers", 2011).
class Philox {
 public:
  Philox(const Node& node, uint64_t skipped_blocks) {
    copy_bytes(key_, node.input(1).data, sizeof(key_));
    copy_bytes(counter_, node.input(2).data, sizeof(counter_));
    skip(skipped_blocks);
  }

  uint32_t next() {
    if (used_ % 4 == 0) refill();
    return block_[used_++ % 4];
  }

  // In [0, 1), with as many random bits as the type has in its fraction.
  double fraction(DType type) {
    if (type == DType::kFloat64) {
      const uint64_t high = next() & 0xFFFFF;
      return static_cast<double>(high << 32 | next()) * 0x1p-52;
    }
    const uint32_t steps = type == DType::kFloat32 ? 1U << 23 : 1U << (type == DType::kFloat16 ? 10 : 7);
    return static_cast<double>(next() % steps) / steps;
  }

  // The Box-Muller method.
  std::array<double, 2> normal_pair(DType type) {
    if (type != DType::kFloat64) type = DType::kFloat32;
    const double radius = std::sqrt(-2 * std::log(std::max(fraction(type), 1e-7)));
    const double angle = 2 * std::numbers::pi * fraction(type);
    return {radius * std::sin(angle), radius * std::cos(angle)};
  }

 private:
  void skip(uint64_t blocks) {
    counter_[0] += blocks;
    if (counter_[0] < blocks) ++counter_[1];
  }

  void refill() {
    copy_bytes(block_.data(), counter_, sizeof(counter_));
    for (uint32_t round = 0; round < 10; ++round) {
      const uint64_t first = uint64_t{0xD2511F53} * block_[0];
      const uint64_t second = uint64_t{0xCD9E8D57} * block_[2];
      block_ = {static_cast<uint32_t>(second >> 32) ^ block_[1] ^ (key_[0] + round * 0x9E3779B9),
                static_cast<uint32_t>(second),
                static_cast<uint32_t>(first >> 32) ^ block_[3] ^ (key_[1] + round * 0xBB67AE85),
                static_cast<uint32_t>(first)};
    }
    skip(1);
  }

  uint32_t key_[2] = {};
  uint64_t counter_[2] = {};
  std::array<uint32_t, 4> block_ = {};
  uint32_t used_ = 0;
};

// Fills elements [at, end) with normal numbers that are nearer to 0 than the bound.
void draw_normal(Philox generator, const Tensor& output, int64_t at, int64_t end, double bound) {
  while (at < end) {
    for (const double value : generator.normal_pair(output.type)) {
      if (at < end && std::fabs(value) < bound) store_real(output, at++, value);
    }
  }
}

void draw_uniform(Philox generator, const Tensor& output) {
  for (int64_t i = 0, count = output.elements(); i < count; ++i) {
    if (is_float(output.type)) {
      store_real(output, i, generator.fraction(output.type));
    } else {
      const uint64_t low = generator.next();
      const uint64_t high = element_size(output.type) == 8 ? generator.next() : 0;
      store_int(output, i, static_cast<int64_t>(high << 32 | low));
    }
  }
}

}  // namespace

Status infer_random(const Node& node) {
  const Distribution distribution = node.attrs<RandomAttrs>().distribution;
  const DType type = node.output().type;
  THIMBLE_TRY(require_known(distribution));
  THIMBLE_REQUIRE(is_float(type) || (is_integer(type) && distribution == Distribution::kUniform),
                  "type {} is not supported", type);
  THIMBLE_TRY(require_indices(node.input(1), "the key"));
  THIMBLE_TRY(require_indices(node.input(2), "the counter"));
  THIMBLE_REQUIRE(node.input(1).bytes() == 8 && node.input(2).bytes() == 16,
                  "the key must be 8 bytes and the counter 16");
  return read_ints(node.input(0), "the shape", node.output().shape);
}

Status evaluate_random(const Node& node, Workspace& /*workspace*/) {
  const Distribution distribution = node.attrs<RandomAttrs>().distribution;
  const Tensor& output = node.output();
  const int64_t count = output.elements();
  if (distribution == Distribution::kUniform) {
    draw_uniform(Philox(node, 0), output);
  } else if (distribution == Distribution::kNormal) {
    draw_normal(Philox(node, 0), output, 0, count, INFINITY);
  } else {
    // TensorFlow gives each block's worth of outputs a stretch of the stream to itself.
    const int64_t group = output.type == DType::kFloat64 ? 2 : 4;
    for (int64_t at = 0; at < count; at += group) {
      draw_normal(Philox(node, static_cast<uint64_t>(at) * 64), output, at, std::min(at + group, count), 2);
    }
  }
  return {};
}

}  // namespace thimble
