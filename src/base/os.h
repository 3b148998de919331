// All that the runtime asks of the operating system. Apart from this it uses only <cmath> and <cstring>.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "base/status.h"

namespace thimble::os {

inline constexpr size_t kAlignment = 64;

// Aligned to kAlignment; null when memory runs out.
void* allocate(size_t bytes);
void release(void* block);
// A hint that all of these bytes will soon be written. Taking their pages at once costs less than a fault for each.
void will_write(void* data, size_t bytes);

// Maps a regular file read-only. The path is UTF-8, and errors do not repeat it. An empty file gives an empty span.
Status map_file(const char* path, std::span<const std::byte>& bytes);
void unmap_file(std::span<const std::byte> bytes);

// A monotonic clock.
int64_t now_nanoseconds();
// Null if not set.
const char* environment(const char* name);

struct Thread;
// Null on failure.
Thread* start_thread(void (*entry)(void*), void* argument);
void join_thread(Thread* thread);
void yield_thread();

// A mutex and a condition variable.
struct Monitor;
// Null on failure.
Monitor* create_monitor();
void destroy_monitor(Monitor* monitor);
void lock(Monitor* monitor);
void unlock(Monitor* monitor);
// Call with the lock held; may wake for no reason.
void wait(Monitor* monitor);
void wake_all(Monitor* monitor);

enum class ArmFeature : uint8_t { kNeon, kHalfArithmetic, kDotProduct, kMatrixMultiply };
// Always false on other CPUs.
bool has_arm_feature(ArmFeature feature);

}  // namespace thimble::os
