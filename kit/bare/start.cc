// The self-test's entry point, which a vendor's SDK would supply.
#include "iso_c.h"

extern "C" {

// C++ may not call main() by that name.
#if defined(_WIN32) && defined(__i386__)
int program(int count, char** arguments) __asm__("_main");
#else
int program(int count, char** arguments) __asm__("main");
#endif

#if defined(_WIN32)
// Clang has main() call this to run static constructors, of which there are none.
void __main() {}

void mainCRTStartup() { exit(program(0, nullptr)); }

#elif defined(__ANDROID__)
[[noreturn]] void __libc_init(void* stack, void (*on_exit)(), int (*entry)(int, char**), const void* constructors);

[[gnu::used]] void start_libc(void* stack) {
  static constexpr void* kNoConstructors[8] = {};
  __libc_init(stack, nullptr, program, kNoConstructors);
}

[[gnu::naked]] void _start() {
#if defined(__aarch64__)
  __asm__("mov x0, sp\n b start_libc");
#elif defined(__arm__)
  __asm__("mov r0, sp\n b start_libc");
#elif defined(__x86_64__)
  __asm__("mov %rsp, %rdi\n and $-16, %rsp\n call start_libc");
#else
  __asm__("mov %esp, %eax\n and $-16, %esp\n sub $12, %esp\n push %eax\n call start_libc");
#endif
}
#endif
}
