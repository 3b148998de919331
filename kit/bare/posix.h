// What the OS layer needs of Android's and Apple's C libraries.
#pragma once

#include "iso_c.h"

#define O_RDONLY 0
#define O_WRONLY 1
#define SEEK_END 2
#define PROT_READ 1
#define MAP_PRIVATE 2
#define MAP_FAILED (reinterpret_cast<void*>(-1))

#ifdef __APPLE__
#define O_CREAT 0x200
#define O_EXCL 0x800
#define O_NONBLOCK 0x4
#define O_CLOEXEC 0x1000000
#define CLOCK_MONOTONIC 6
#define RTLD_NOW 2
#define RTLD_LOCAL 4
#define errno (*__error())
#else
#define O_CREAT 0x40
#define O_EXCL 0x80
#define O_NONBLOCK 0x800
#define O_CLOEXEC 0x80000
#define CLOCK_MONOTONIC 1
#define RTLD_NOW (sizeof(void*) == 8 ? 2 : 0)
#define RTLD_LOCAL 0
#define AT_HWCAP 16
#define errno (*__errno())
#endif

extern "C" {

using off_t = long;
using ssize_t = long;
using pthread_t = long;

struct timespec {
  long tv_sec;
  long tv_nsec;
};

struct DIR;
struct dirent {
#ifdef __APPLE__
  char before[21];
#else
  char before[19];
#endif
  char d_name[256];
};

// As large as the largest of the real ones, which is Apple's mutex.
struct alignas(8) pthread_mutex_t {
  char opaque[64];
};
struct pthread_cond_t : pthread_mutex_t {};

#ifdef __APPLE__
int* __error();
int sysctlbyname(const char*, void*, size_t*, void*, size_t);
#else
int* __errno();
unsigned long getauxval(unsigned long);
int getpagesize();
int madvise(void*, size_t, int);
#endif

int clock_gettime(int, timespec*);
int close(int);
int closedir(DIR*);
int dlclose(void*);
const char* dlerror();
void* dlopen(const char*, int);
void* dlsym(void*, const char*);
off_t lseek(int, off_t, int);
int mkdir(const char*, unsigned);
void* mmap(void*, size_t, int, int, int, off_t);
int munmap(void*, size_t);
int open(const char*, int, ...);
DIR* opendir(const char*);
int posix_memalign(void**, size_t, size_t);
ssize_t read(int, void*, size_t);
dirent* readdir(DIR*);
char* realpath(const char*, char*);
int rename(const char*, const char*);
int sched_yield();
int unlink(const char*);
ssize_t write(int, const void*, size_t);

int pthread_cond_broadcast(pthread_cond_t*);
int pthread_cond_destroy(pthread_cond_t*);
int pthread_cond_init(pthread_cond_t*, const void*);
int pthread_cond_wait(pthread_cond_t*, pthread_mutex_t*);
int pthread_create(pthread_t*, const void*, void* (*)(void*), void*);
int pthread_join(pthread_t, void**);
int pthread_mutex_destroy(pthread_mutex_t*);
int pthread_mutex_init(pthread_mutex_t*, const void*);
int pthread_mutex_lock(pthread_mutex_t*);
int pthread_mutex_unlock(pthread_mutex_t*);
}
