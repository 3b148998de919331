// Prints one core's peak rate of float and of exact 8-bit multiply-adds, in GMAC/s. Build it for the native CPU.
#include <algorithm>
#include <chrono>
#include <cstdio>

#if defined(__x86_64__)
#include <immintrin.h>
#else
#include <arm_neon.h>
#endif

namespace {

// Each set has enough independent sums to hide the latency of all its units. kDepth is the products in one lane.
#if defined(__AVX512BW__)
using Floats = __m512;
using Ints = __v16si;
constexpr int kSums = 24;
#if defined(__AVX512VNNI__)
constexpr int kDepth = 4;
Ints multiply_add(Ints sum, Ints x) { return _mm512_dpbusd_epi32(sum, x, x); }
#else
constexpr int kDepth = 2;
Ints multiply_add(Ints sum, Ints x) { return _mm512_add_epi32(sum, _mm512_madd_epi16(x, x)); }
#endif
#elif defined(__AVX2__)
using Floats = __m256;
using Ints = __v8si;
constexpr int kSums = 12;
#if defined(__AVXVNNI__)
constexpr int kDepth = 4;
Ints multiply_add(Ints sum, Ints x) { return _mm256_dpbusd_avx_epi32(sum, x, x); }
#else
constexpr int kDepth = 2;
Ints multiply_add(Ints sum, Ints x) { return _mm256_add_epi32(sum, _mm256_madd_epi16(x, x)); }
#endif
#elif defined(__aarch64__)
using Floats = float32x4_t;
using Ints = int32x4_t;
constexpr int kSums = 24;
#if defined(__ARM_FEATURE_MATMUL_INT8)
constexpr int kDepth = 8;
Ints multiply_add(Ints sum, Ints x) { return vmmlaq_s32(sum, vreinterpretq_s8_s32(x), vreinterpretq_s8_s32(x)); }
#elif defined(__ARM_FEATURE_DOTPROD)
constexpr int kDepth = 4;
Ints multiply_add(Ints sum, Ints x) { return vdotq_s32(sum, vreinterpretq_s8_s32(x), vreinterpretq_s8_s32(x)); }
#else
constexpr int kDepth = 1;
Ints multiply_add(Ints sum, Ints x) { return vmlal_high_s16(sum, vreinterpretq_s16_s32(x), vreinterpretq_s16_s32(x)); }
#endif
#else
#error "The benchmark needs AVX2 or 64-bit Arm"
#endif

Floats multiply_add(Floats sum, Floats x) { return sum + x * x; }  // the compiler fuses these

// Hides a register's value from the optimizer, at no cost.
template <class Vector>
void hide(Vector& vector) {
#if defined(__x86_64__)
  __asm__ volatile("" : "+v"(vector));
#else
  __asm__ volatile("" : "+w"(vector));
#endif
}

template <class Vector>
double giga_lanes_per_second() {
  constexpr int kSteps = 1 << 18;
  Vector sums[kSums] = {};
  Vector x = {};
  const auto began = std::chrono::steady_clock::now();
  for (int step = 0; step < kSteps; ++step) {
#pragma unroll
    for (Vector& sum : sums) {
      hide(x);
      sum = multiply_add(sum, x);
      hide(sum);
    }
  }
  const std::chrono::duration<double, std::nano> took = std::chrono::steady_clock::now() - began;
  constexpr int kLanes = sizeof(Vector) / 4;
  return 1.0 * kSteps * kSums * kLanes / took.count();
}

// The median, since copies of this program that run side by side do not start and end together.
template <class Vector>
double typical_rate() {
  double rates[301];
  std::ranges::generate(rates, giga_lanes_per_second<Vector>);
  std::ranges::sort(rates);
  return rates[std::size(rates) / 2];
}

}  // namespace

int main() {
  const double floats = typical_rate<Floats>();
  std::printf("{\"float\": %.1f, \"int8\": %.1f}\n", floats, kDepth * typical_rate<Ints>());
}
