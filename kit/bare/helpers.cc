// The functions that clang calls where a target lacks an instruction. Having them here spares users a compiler runtime
// for each target.
#include <cstddef>

#include "arithmetic.h"
#include "iso_c.h"

using thimble::bare::divide;

extern "C" {

#if defined(__i386__)
int64_t __divdi3(int64_t a, int64_t b) { return divide(a, b).quotient; }
int64_t __moddi3(int64_t a, int64_t b) { return divide(a, b).remainder; }
uint64_t __udivdi3(uint64_t a, uint64_t b) { return divide(a, b).quotient; }
uint64_t __umoddi3(uint64_t a, uint64_t b) { return divide(a, b).remainder; }
uint64_t __ashldi3(uint64_t a, int shift) { return a << shift; }
uint64_t __lshrdi3(uint64_t a, int shift) { return a >> shift; }
int64_t __ashrdi3(int64_t a, int shift) { return a >> shift; }
#endif

#if defined(__arm__)
using thimble::bare::to_integer;
using thimble::bare::to_real;

// Arm's run-time ABI returns the quotient and then the remainder in registers, as it does a vector.
using Words = uint32_t __attribute__((vector_size(8)));
using Longs = uint64_t __attribute__((vector_size(16)));

int32_t __aeabi_idiv(int32_t a, int32_t b) { return divide(a, b).quotient; }
uint32_t __aeabi_uidiv(uint32_t a, uint32_t b) { return divide(a, b).quotient; }
Words __aeabi_idivmod(int32_t a, int32_t b) { return std::bit_cast<Words>(divide(a, b)); }
Words __aeabi_uidivmod(uint32_t a, uint32_t b) { return std::bit_cast<Words>(divide(a, b)); }
Longs __aeabi_ldivmod(int64_t a, int64_t b) { return std::bit_cast<Longs>(divide(a, b)); }
Longs __aeabi_uldivmod(uint64_t a, uint64_t b) { return std::bit_cast<Longs>(divide(a, b)); }

uint64_t __aeabi_llsl(uint64_t a, int shift) { return a << shift; }
uint64_t __aeabi_llsr(uint64_t a, int shift) { return a >> shift; }
int64_t __aeabi_lasr(int64_t a, int shift) { return a >> shift; }

double __aeabi_l2d(int64_t a) { return to_real<double>(a); }
double __aeabi_ul2d(uint64_t a) { return to_real<double>(a); }
float __aeabi_l2f(int64_t a) { return to_real<float>(a); }
float __aeabi_ul2f(uint64_t a) { return to_real<float>(a); }
int64_t __aeabi_d2lz(double a) { return to_integer<int64_t>(a); }
uint64_t __aeabi_d2ulz(double a) { return to_integer<uint64_t>(a); }
int64_t __aeabi_f2lz(float a) { return to_integer<int64_t>(a); }
uint64_t __aeabi_f2ulz(float a) { return to_integer<uint64_t>(a); }
#endif

#if defined(_WIN32)
double cos(double);
double sin(double);

// Clang makes these of a sine and a cosine of one angle.
void sincos(double angle, double* sine, double* cosine) {
  *sine = sin(angle);
  *cosine = cos(angle);
}
void sincosf(float angle, float* sine, float* cosine) {
  *sine = static_cast<float>(sin(angle));
  *cosine = static_cast<float>(cos(angle));
}

// The UCRT keeps these in a part that is closed to UWP apps.
void* memmove(void* to, const void* from, size_t bytes) {
  auto* out = static_cast<char*>(to);
  const auto* in = static_cast<const char*>(from);
  if (reinterpret_cast<uintptr_t>(to) - reinterpret_cast<uintptr_t>(from) < bytes) {
    while (bytes-- != 0) out[bytes] = in[bytes];
    return to;
  }
  using Block = char __attribute__((vector_size(16)));
  size_t done = 0;
  for (; bytes - done >= sizeof(Block); done += sizeof(Block)) {
    Block block = {};
    __builtin_memcpy_inline(&block, in + done, sizeof(Block));
    __builtin_memcpy_inline(out + done, &block, sizeof(Block));
  }
  for (; done < bytes; ++done) out[done] = in[done];
  return to;
}

void* memcpy(void* to, const void* from, size_t bytes) { return memmove(to, from, bytes); }

int memcmp(const void* a, const void* b, size_t bytes) {
  for (size_t index = 0; index < bytes; ++index) {
    const int difference = static_cast<const uint8_t*>(a)[index] - static_cast<const uint8_t*>(b)[index];
    if (difference != 0) return difference;
  }
  return 0;
}

void* memchr(const void* data, int value, size_t bytes) {
  for (const auto* byte = static_cast<const uint8_t*>(data); bytes-- != 0; ++byte) {
    if (*byte == static_cast<uint8_t>(value)) return const_cast<uint8_t*>(byte);
  }
  return nullptr;
}
#endif

#if defined(_WIN32) && defined(__i386__)
// The 32-bit UCRT has these for double alone.
#define THIMBLE_BY_DOUBLE(name) \
  double name(double);          \
  float name##f(float x) { return static_cast<float>(name(x)); }
THIMBLE_BY_DOUBLE(ceil)
THIMBLE_BY_DOUBLE(cos)
THIMBLE_BY_DOUBLE(exp)
THIMBLE_BY_DOUBLE(floor)
THIMBLE_BY_DOUBLE(log)
THIMBLE_BY_DOUBLE(sin)
THIMBLE_BY_DOUBLE(tanh)

// Touches each page of a new frame of eax bytes, as Windows requires, and moves the stack pointer past it.
[[gnu::naked]] void _alloca() {
  __asm__(
      "push %ecx\n lea 8(%esp), %ecx\n"
      "1: cmp $4096, %eax\n jb 2f\n sub $4096, %ecx\n sub $4096, %eax\n test %ecx, (%ecx)\n jmp 1b\n"
      "2: sub %eax, %ecx\n test %ecx, (%ecx)\n"
      "mov %esp, %eax\n mov %ecx, %esp\n mov (%eax), %ecx\n jmp *4(%eax)");
}
#elif defined(_WIN32)
// Touches each page of a new frame of rax bytes, as Windows requires.
[[gnu::naked]] void ___chkstk_ms() {
  __asm__(
      "lea 8(%rsp), %r10\n mov %r10, %r11\n sub %rax, %r11\n"
      "1: sub $4096, %r10\n cmp %r11, %r10\n cmovb %r11, %r10\n test %eax, (%r10)\n cmp %r11, %r10\n ja 1b\n ret");
}
#endif
}
