// Subnormal numbers can slow arithmetic a hundredfold, so kernels run with them flushed to zero.
#pragma once

#include <cstdint>

namespace thimble {

// Sets round-to-nearest and flush-to-zero on this thread, and puts the caller's mode back afterwards.
class KernelFloatMode {
 public:
  KernelFloatMode() : saved_(read()) { write((saved_ & ~kRounding) | kFlush); }
  KernelFloatMode(const KernelFloatMode&) = delete;
  KernelFloatMode& operator=(const KernelFloatMode&) = delete;
  ~KernelFloatMode() { write(saved_); }

 private:
#if defined(__x86_64__) || defined(__i386__)
  using Word = uint32_t;
  static constexpr Word kRounding = 0x6000;
  static constexpr Word kFlush = 0x8040 | 0x1F80;  // with every exception masked
  static Word read() {
    Word mode = 0;
    __asm__ volatile("stmxcsr %0" : "=m"(mode));
    return mode;
  }
  static void write(Word mode) { __asm__ volatile("ldmxcsr %0" : : "m"(mode) : "memory"); }
#else
  using Word = uintptr_t;
  static constexpr Word kRounding = 3 << 22;
  static constexpr Word kFlush = 1 << 24;
  static Word read() {
    Word mode = 0;
#if defined(__aarch64__)
    __asm__ volatile("mrs %0, fpcr" : "=r"(mode));
#elif defined(__ARM_FP)
    __asm__ volatile("vmrs %0, fpscr" : "=r"(mode));
#endif
    return mode;
  }
  static void write([[maybe_unused]] Word mode) {
#if defined(__aarch64__)
    __asm__ volatile("msr fpcr, %0" : : "r"(mode) : "memory");
#elif defined(__ARM_FP)
    __asm__ volatile("vmsr fpscr, %0" : : "r"(mode) : "memory");
#endif
  }
#endif

  Word saved_;
};

}  // namespace thimble
