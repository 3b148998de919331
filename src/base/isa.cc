#include "base/isa.h"

#if defined(__x86_64__) || defined(__i386__)
#include <cpuid.h>
#endif

#include <atomic>

#include "base/os.h"

namespace thimble {
namespace {

#if defined(__x86_64__) || defined(__i386__)

constexpr bool has_all(uint32_t bits, uint32_t wanted) { return (bits & wanted) == wanted; }

struct CpuidLeaf {
  explicit CpuidLeaf(uint32_t leaf, uint32_t part = 0) { __cpuid_count(leaf, part, eax, ebx, ecx, edx); }
  uint32_t eax = 0, ebx = 0, ecx = 0, edx = 0;
};

// The highest of the sets that each imply those before, which avxvnni does not. Any CPU with FMA has leaf 7.
Isa detect() {
  const CpuidLeaf basic(1);
  if (!has_all(basic.ecx, bit_SSE3 | bit_SSSE3 | bit_SSE4_1 | bit_SSE4_2 | bit_POPCNT)) return Isa::kSse2;
#if defined(__i386__)
  return Isa::kSse4;
#else
  if (!has_all(basic.ecx, bit_OSXSAVE | bit_AVX | bit_FMA | bit_F16C)) return Isa::kSse4;
  // The registers that the operating system saves on a switch.
  uint32_t saved = 0;
  __asm__("xgetbv" : "=a"(saved) : "c"(0) : "edx");
  const CpuidLeaf extended(7);
  if (!has_all(saved, 0x06) || !has_all(extended.ebx, bit_AVX2 | bit_BMI | bit_BMI2)) return Isa::kSse4;
  const uint32_t avx512 = bit_AVX512F | bit_AVX512CD | bit_AVX512DQ | bit_AVX512BW | bit_AVX512VL;
  if (!has_all(saved, 0xE6) || !has_all(extended.ebx, avx512)) return Isa::kAvx2;
  return has_all(extended.ecx, bit_AVX512VNNI) ? Isa::kAvx512Vnni : Isa::kAvx512;
#endif
}

#elif defined(__aarch64__)
Isa detect() {
  using enum os::ArmFeature;
  if (!os::has_arm_feature(kDotProduct) || !os::has_arm_feature(kHalfArithmetic)) return Isa::kNeon;
  return os::has_arm_feature(kMatrixMultiply) ? Isa::kNeonMatrix : Isa::kNeonDot;
}
#elif defined(__arm__)
Isa detect() { return os::has_arm_feature(os::ArmFeature::kNeon) ? Isa::kNeon : Isa::kPortable; }
#else
Isa detect() { return Isa::kPortable; }
#endif

constexpr uint32_t bit_of(Isa isa) { return 1U << static_cast<uint8_t>(isa); }

// A bit for each set.
uint32_t detect_all() {
  uint32_t sets = 2 * bit_of(detect()) - 1;
#if defined(__x86_64__)
  sets &= ~bit_of(Isa::kAvxVnni);
  if ((sets & bit_of(Isa::kAvx2)) != 0 && has_all(CpuidLeaf(7, 1).eax, bit_AVXVNNI)) sets |= bit_of(Isa::kAvxVnni);
#endif
  return sets;
}

Isa highest_below(int level) {
  while (!has_isa(static_cast<Isa>(level - 1))) --level;
  return static_cast<Isa>(level - 1);
}

}  // namespace

const char* isa_name(Isa isa) {
#define THIMBLE_X(enumerator, name, ...) #name,
  static constexpr char kNames[][12] = {THIMBLE_ISAS(THIMBLE_X, )};
#undef THIMBLE_X
  return kNames[static_cast<size_t>(isa)];
}

bool has_isa(Isa isa) {
  // Asking is slow in a virtual machine.
  static constinit std::atomic<uint32_t> known = 0;
  if (known.load(std::memory_order_relaxed) == 0) known.store(detect_all(), std::memory_order_relaxed);
  return (known.load(std::memory_order_relaxed) & bit_of(isa)) != 0;
}

Isa best_isa() { return highest_below(static_cast<uint8_t>(Isa::kCount)); }

Status choose_isa(const char* cap, Isa& isa) {
  if (cap == nullptr) cap = os::environment("THIMBLE_MAX_ISA");
  if (cap == nullptr || *cap == '\0') {
    isa = best_isa();
    return {};
  }
  Text names;
  for (uint8_t level = 0; level < static_cast<uint8_t>(Isa::kCount); ++level) {
    const auto candidate = static_cast<Isa>(level);
    if (std::string_view(cap) == isa_name(candidate)) {
      isa = highest_below(level + 1);
      return {};
    }
    names.format(level == 0 ? "{}" : ", {}", {isa_name(candidate)});
  }
  return invalid_argument("there is no instruction set \"{}\" on this architecture; it has {}", cap, names.c_str());
}

}  // namespace thimble
