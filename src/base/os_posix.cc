#ifndef _WIN32

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#if defined(__APPLE__)
#include <sys/sysctl.h>
#elif defined(__aarch64__) || defined(__arm__)
#include <sys/auxv.h>
#endif

#include <new>

#include "base/os.h"

namespace thimble::os {
namespace {

Status file_error() { return Status::make(THIMBLE_IO_ERROR, "cannot read the file: {}", {strerror(errno)}); }

// Uses no struct stat, whose layout differs between the C libraries that one build must serve.
Status map_descriptor(int descriptor, std::span<const std::byte>& bytes) {
  char first = 0;
  if (read(descriptor, &first, 1) < 0) return file_error();
  const off_t size = lseek(descriptor, 0, SEEK_END);
  if (size < 0) return file_error();
  void* address = size == 0 ? nullptr : mmap(nullptr, static_cast<size_t>(size), PROT_READ, MAP_PRIVATE, descriptor, 0);
  if (address == MAP_FAILED) return file_error();
  bytes = {static_cast<const std::byte*>(address), static_cast<size_t>(size)};
  return {};
}

}  // namespace

void* allocate(size_t bytes) {
  void* block = nullptr;
  return posix_memalign(&block, kAlignment, bytes == 0 ? 1 : bytes) == 0 ? block : nullptr;
}

void release(void* block) { free(block); }

void will_write([[maybe_unused]] void* data, [[maybe_unused]] size_t bytes) {
#if defined(__linux__)
  constexpr int kPopulateWrite = 23;  // kernels before 5.14 refuse it, which does no harm
  const auto page = static_cast<size_t>(getpagesize());
  const size_t before = reinterpret_cast<uintptr_t>(data) % page;
  // A huge block may be one that is planned for and never used.
  if (bytes >= 4 * page && bytes <= size_t{256} << 20)
    madvise(static_cast<char*>(data) - before, before + bytes, kPopulateWrite);
#endif
}

Status map_file(const char* path, std::span<const std::byte>& bytes) {
  // Without O_NONBLOCK, opening a named pipe would wait for a writer.
  const int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (descriptor < 0) return file_error();
  Status status = map_descriptor(descriptor, bytes);
  close(descriptor);
  return status;
}

void unmap_file(std::span<const std::byte> bytes) {
  if (!bytes.empty()) munmap(const_cast<std::byte*>(bytes.data()), bytes.size());
}

int64_t now_nanoseconds() {
  timespec time{};
  clock_gettime(CLOCK_MONOTONIC, &time);
  return int64_t{time.tv_sec} * 1'000'000'000 + time.tv_nsec;
}

const char* environment(const char* name) { return getenv(name); }

struct Thread {
  pthread_t handle;
  void (*entry)(void*);
  void* argument;
};

Thread* start_thread(void (*entry)(void*), void* argument) {
  void* block = allocate(sizeof(Thread));
  if (block == nullptr) return nullptr;
  auto* thread = new (block) Thread{{}, entry, argument};
  const auto begin = [](void* self) -> void* {
    static_cast<Thread*>(self)->entry(static_cast<Thread*>(self)->argument);
    return nullptr;
  };
  if (pthread_create(&thread->handle, nullptr, begin, thread) == 0) return thread;
  release(thread);
  return nullptr;
}

void join_thread(Thread* thread) {
  pthread_join(thread->handle, nullptr);
  release(thread);
}

void yield_thread() { sched_yield(); }

struct Monitor {
  pthread_mutex_t mutex;
  pthread_cond_t condition;
};

Monitor* create_monitor() {
  void* block = allocate(sizeof(Monitor));
  if (block == nullptr) return nullptr;
  auto* monitor = new (block) Monitor{};
  pthread_mutex_init(&monitor->mutex, nullptr);
  pthread_cond_init(&monitor->condition, nullptr);
  return monitor;
}

void destroy_monitor(Monitor* monitor) {
  if (monitor == nullptr) return;
  pthread_cond_destroy(&monitor->condition);
  pthread_mutex_destroy(&monitor->mutex);
  release(monitor);
}

void lock(Monitor* monitor) { pthread_mutex_lock(&monitor->mutex); }
void unlock(Monitor* monitor) { pthread_mutex_unlock(&monitor->mutex); }
void wait(Monitor* monitor) { pthread_cond_wait(&monitor->condition, &monitor->mutex); }
void wake_all(Monitor* monitor) { pthread_cond_broadcast(&monitor->condition); }

bool has_arm_feature([[maybe_unused]] ArmFeature feature) {
#if defined(__aarch64__) && defined(__APPLE__)
  static constexpr char kNames[][32] = {"", "hw.optional.arm.FEAT_FP16", "hw.optional.arm.FEAT_DotProd",
                                        "hw.optional.arm.FEAT_I8MM"};
  int present = 0;
  size_t size = sizeof(present);
  return feature == ArmFeature::kNeon ||
         (sysctlbyname(kNames[static_cast<int>(feature)], &present, &size, nullptr, 0) == 0 && present != 0);
#elif defined(__aarch64__)
  constexpr unsigned long kSecondWord = 26;  // AT_HWCAP2
  static constexpr uint8_t kBits[] = {1, 10, 20, 13};
  const unsigned long word = getauxval(feature == ArmFeature::kMatrixMultiply ? kSecondWord : AT_HWCAP);
  return (word >> kBits[static_cast<int>(feature)] & 1) != 0;
#elif defined(__arm__)
  constexpr unsigned long kNeonAndVfp4 = (1UL << 12) | (1UL << 16);
  return feature == ArmFeature::kNeon && (getauxval(AT_HWCAP) & kNeonAndVfp4) == kNeonAndVfp4;
#else
  return false;
#endif
}

}  // namespace thimble::os

#endif
