// What the runtime and libc++'s headers need of ISO C. libc++ declares the mathematical functions itself.
#pragma once

#include <stddef.h>

#define EOF (-1)
#define HUGE_VAL __builtin_huge_val()
#define HUGE_VALF __builtin_huge_valf()
#define INFINITY __builtin_inff()
#define NAN __builtin_nanf("")
// Only compiler built-ins see these, so they need not match the C library's.
#define FP_NAN 0
#define FP_INFINITE 1
#define FP_ZERO 2
#define FP_SUBNORMAL 3
#define FP_NORMAL 4

// Named by libc++'s headers, and never used.
using time_t = long;
struct mbstate_t {};
struct ldiv_t {};
struct lldiv_t {};
ldiv_t ldiv(long, long);
lldiv_t lldiv(long long, long long);
int remove(const char*);

extern "C" {

int abs(int);
long labs(long);
long long llabs(long long);
[[noreturn]] void exit(int);
void free(void*);
char* getenv(const char*);
int puts(const char*);

void* memchr(const void*, int, size_t);
int memcmp(const void*, const void*, size_t);
void* memcpy(void*, const void*, size_t);
void* memmove(void*, const void*, size_t);
void* memset(void*, int, size_t);
int strcmp(const char*, const char*);
char* strerror(int);
size_t strlen(const char*);
}
