// HashText. Trained models depend on every bit of these functions.
#include <bit>

#include "ops/checks.h"
#include "ops/text.h"

namespace thimble {
namespace {

// Up to eight bytes, the first least significant.
uint64_t word_at(const char* bytes, size_t count = 8) {
  uint64_t word = 0;
  copy_bytes(&word, bytes, count);
  return word;
}

uint64_t fold(uint64_t x) { return x ^ (x >> 47); }

constexpr uint64_t kFarm0 = 0xC3A5C85C97CB3127;
constexpr uint64_t kFarm1 = 0xB492B66FBE98F273;
constexpr uint64_t kFarm2 = 0x9AE16A3B2F90404F;

uint64_t blend(uint64_t first, uint64_t second, uint64_t factor) {
  return fold((second ^ fold((first ^ second) * factor)) * factor) * factor;
}

uint64_t fingerprint_to_16(const char* bytes, size_t size, uint64_t factor) {
  if (size >= 8) {
    const uint64_t head = word_at(bytes) + kFarm2;
    const uint64_t tail = word_at(bytes + size - 8);
    return blend(std::rotr(tail, 37) * factor + head, (std::rotr(head, 25) + tail) * factor, factor);
  }
  if (size >= 4) return blend(size + (word_at(bytes, 4) << 3), word_at(bytes + size - 4, 4), factor);
  if (size == 0) return kFarm2;
  const uint64_t front = word_at(bytes, 1) + (word_at(bytes + size / 2, 1) << 8);
  return fold((front * kFarm2) ^ ((size + (word_at(bytes + size - 1, 1) << 2)) * kFarm0)) * kFarm2;
}

uint64_t fingerprint_to_64(const char* bytes, size_t size, uint64_t factor) {
  const char* end = bytes + size;
  uint64_t sum = 0;
  const auto mix = [&](uint64_t first, uint64_t second, uint64_t third, uint64_t fourth, uint64_t salt) {
    sum = std::rotr(first + second, 43) + std::rotr(third, 30) + fourth;
    return blend(sum, first + std::rotr(second + salt, 18) + third, factor);
  };
  const uint64_t head = word_at(bytes) * (size <= 32 ? kFarm1 : kFarm2);
  const uint64_t outer = mix(head, word_at(bytes + 8), word_at(end - 8) * factor, word_at(end - 16) * kFarm2, kFarm2);
  if (size <= 32) return outer;
  return mix(word_at(bytes + 16) * factor, word_at(bytes + 24), (sum + word_at(end - 32)) * factor,
             (outer + word_at(end - 24)) * factor, head);
}

// The state for longer strings, which are taken 64 bytes at a time.
struct FarmState {
  struct Lane {
    void absorb(const char* bytes, uint64_t first_seed, uint64_t second_seed) {
      const uint64_t start = first_seed + word_at(bytes);
      const uint64_t middle = start + word_at(bytes + 8) + word_at(bytes + 16);
      low = middle + word_at(bytes + 24);
      high = std::rotr(second_seed + start + word_at(bytes + 24), 21) + std::rotr(middle, 44) + start;
    }
    uint64_t low = 0;
    uint64_t high = 0;
  };

  void absorb(const char* block, uint64_t factor, uint64_t weight) {
    const uint64_t mixed = (std::rotr(x + y + front.low + word_at(block + 8), 37) * factor) ^ (back.high * weight);
    y = std::rotr(y + front.high + word_at(block + 48), 42) * factor + front.low * weight + word_at(block + 40);
    x = std::rotr(z + back.low, 33) * factor;
    z = mixed;
    front.absorb(block, front.high * factor, z + back.low);
    back.absorb(block + 32, x + back.high, y + word_at(block + 16));
  }

  static constexpr uint64_t kSeed = 81;
  uint64_t x = kSeed * kFarm2;
  uint64_t y = kSeed * kFarm1 + 113;
  uint64_t z = fold(y * kFarm2 + 113) * kFarm2;
  Lane front;
  Lane back;
};

uint64_t fingerprint(std::string_view text) {
  const size_t size = text.size();
  if (size <= 64)
    return (size <= 16 ? fingerprint_to_16 : fingerprint_to_64)(text.data(), size, kFarm2 + 2 * uint64_t{size});
  FarmState state;
  state.x += word_at(text.data());
  for (size_t at = 0; at + 64 < size; at += 64) state.absorb(text.data() + at, kFarm1, 1);
  const uint64_t factor = kFarm1 + 2 * (state.z & 255);
  state.back.low += (size - 1) & 63;
  state.front.low += state.back.low;
  state.back.low += state.front.low;
  state.absorb(text.data() + size - 64, factor, 9);
  return blend(blend(state.front.low, state.back.low, factor) + fold(state.y) * kFarm0 + state.z,
               blend(state.front.high, state.back.high, factor) + state.x, factor);
}

uint64_t murmur(std::string_view text, uint64_t seed) {
  constexpr uint64_t kFactor = 0xC6A4A7935BD1E995;
  uint64_t hash = seed ^ (text.size() * kFactor);
  for (; text.size() >= 8; text.remove_prefix(8))
    hash = (hash ^ (fold(word_at(text.data()) * kFactor) * kFactor)) * kFactor;
  if (!text.empty()) hash = (hash ^ word_at(text.data(), text.size())) * kFactor;
  return fold(fold(hash) * kFactor);
}

uint64_t sip_hash(std::string_view text, uint64_t key0, uint64_t key1) {
  uint64_t v[4] = {key0 ^ 0x736F6D6570736575, key1 ^ 0x646F72616E646F6D, key0 ^ 0x6C7967656E657261,
                   key1 ^ 0x7465646279746573};
  const auto rounds = [&](int count) {
    for (int half = 0; half < 2 * count; ++half) {
      v[0] += v[1];
      v[2] += v[3];
      v[1] = std::rotl(v[1], half % 2 == 0 ? 13 : 17) ^ v[0];
      v[3] = std::rotl(v[3], half % 2 == 0 ? 16 : 21) ^ v[2];
      v[0] = std::exchange(v[2], std::rotl(v[0], 32));
    }
  };
  for (size_t at = 0; at <= text.size(); at += 8) {
    const size_t count = std::min<size_t>(8, text.size() - at);
    const uint64_t word = word_at(text.data() + at, count) | (count < 8 ? uint64_t{text.size()} << 56 : 0);
    v[3] ^= word;
    rounds(2);
    v[0] ^= word;
  }
  v[2] ^= 0xFF;
  rounds(4);
  return v[0] ^ v[1] ^ v[2] ^ v[3];
}

}  // namespace

Status infer_hash_text(const Node& node) {
  const Tensor* key = node.optional_input(1);
  THIMBLE_TRY(require_known(node.attrs<HashTextAttrs>().function));
  THIMBLE_REQUIRE(
      node.output().type == DType::kUInt64 && (key == nullptr || (is_integer(key->type) && key->elements() == 2)),
      "the output must be uint64, and the key two integers");
  node.output().shape = node.input(0).shape;
  return require_strings(node.input(0), "the input");
}

Status evaluate_hash_text(const Node& node, Workspace& /*workspace*/) {
  const HashFn function = node.attrs<HashTextAttrs>().function;
  const Tensor* key = node.optional_input(1);
  const auto key0 = static_cast<uint64_t>(key != nullptr ? load_int(*key, 0) : 0);
  const auto key1 = static_cast<uint64_t>(key != nullptr ? load_int(*key, 1) : 0);
  for (int64_t index = 0; index < node.output().elements(); ++index) {
    const std::string_view text = text_at(node.input(0), index);
    uint64_t& hash = node.output().as<uint64_t>()[index];
    if (function == HashFn::kFingerprint) hash = fingerprint(text);
    if (function == HashFn::kMurmur) hash = murmur(text, key0);
    if (function == HashFn::kSipHash) hash = sip_hash(text, key0, key1);
  }
  return {};
}

}  // namespace thimble
