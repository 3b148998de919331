// The OS layer for Windows 10 and later, from calls that UWP apps may make too.
#ifdef _WIN32

#define WIN32_LEAN_AND_MEAN
#ifndef NOMINMAX
#define NOMINMAX
#endif
#include <malloc.h>
#include <stdlib.h>
#include <windows.h>

#include "base/memory.h"
#include "base/os.h"
#include "base/wide_path.h"

namespace thimble::os {
namespace {

Status file_error() {
  const DWORD code = GetLastError();
  const char* cause = code == ERROR_FILE_NOT_FOUND || code == ERROR_PATH_NOT_FOUND ? "No such file or directory"
                      : code == ERROR_ACCESS_DENIED     ? "Access is denied, or it is a folder"
                      : code == ERROR_SHARING_VIOLATION ? "Another program is writing it"
                                                        : nullptr;
  if (cause != nullptr) return Status::make(THIMBLE_IO_ERROR, "cannot read the file: {}", {cause});
  return Status::make(THIMBLE_IO_ERROR, "cannot read the file: Windows error {}", {code});
}

Status map_handle(HANDLE file, std::span<const std::byte>& bytes) {
  LARGE_INTEGER size = {};
  if (GetFileSizeEx(file, &size) == 0) return file_error();
  void* address = nullptr;
  if (size.QuadPart != 0) {
    HANDLE mapping = CreateFileMappingFromApp(file, nullptr, PAGE_READONLY, 0, nullptr);
    if (mapping == nullptr) return file_error();
    address = MapViewOfFileFromApp(mapping, FILE_MAP_READ, 0, 0);
    Status status = address == nullptr ? file_error() : Status();
    CloseHandle(mapping);
    if (!status.ok()) return status;
  }
  bytes = {static_cast<const std::byte*>(address), static_cast<size_t>(size.QuadPart)};
  return {};
}

}  // namespace

void* allocate(size_t bytes) { return _aligned_malloc(bytes == 0 ? 1 : bytes, kAlignment); }

void release(void* block) { _aligned_free(block); }

void will_write(void* /*data*/, size_t /*bytes*/) {}

Status widen_path(const char* path, Array<wchar_t>& wide) {
  const int length = MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, path, -1, nullptr, 0);
  if (length == 0) return Status::make(THIMBLE_IO_ERROR, "cannot read the file: its path is not UTF-8", {});
  THIMBLE_TRY(wide.create(length));
  MultiByteToWideChar(CP_UTF8, 0, path, -1, wide.begin(), length);
  return {};
}

Status map_file(const char* path, std::span<const std::byte>& bytes) {
  Array<wchar_t> wide;
  THIMBLE_TRY(widen_path(path, wide));
  HANDLE file = CreateFile2(wide.begin(), GENERIC_READ, FILE_SHARE_READ | FILE_SHARE_DELETE, OPEN_EXISTING, nullptr);
  if (file == INVALID_HANDLE_VALUE) return file_error();
  Status status = map_handle(file, bytes);
  CloseHandle(file);
  return status;
}

void unmap_file(std::span<const std::byte> bytes) {
  if (!bytes.empty()) UnmapViewOfFile(bytes.data());
}

int64_t now_nanoseconds() {
  constexpr int64_t kSecond = 1'000'000'000;
  LARGE_INTEGER ticks = {};
  LARGE_INTEGER rate = {};
  QueryPerformanceCounter(&ticks);
  QueryPerformanceFrequency(&rate);
  return ticks.QuadPart / rate.QuadPart * kSecond + ticks.QuadPart % rate.QuadPart * kSecond / rate.QuadPart;
}

const char* environment(const char* name) { return getenv(name); }

struct Thread {
  static DWORD WINAPI begin(void* self) {
    static_cast<Thread*>(self)->entry(static_cast<Thread*>(self)->argument);
    return 0;
  }

  HANDLE handle;
  void (*entry)(void*);
  void* argument;
};

Thread* start_thread(void (*entry)(void*), void* argument) {
  Owned<Thread> thread;
  if (!make_owned(thread, Thread{nullptr, entry, argument}).ok()) return nullptr;
  thread->handle = CreateThread(nullptr, 0, Thread::begin, thread.get(), 0, nullptr);
  return thread->handle != nullptr ? thread.release() : nullptr;
}

void join_thread(Thread* thread) {
  WaitForSingleObject(thread->handle, INFINITE);
  CloseHandle(thread->handle);
  release(thread);
}

void yield_thread() { SwitchToThread(); }

// Both are ready when zeroed.
struct Monitor {
  SRWLOCK mutex;
  CONDITION_VARIABLE condition;
};

Monitor* create_monitor() {
  void* block = allocate(sizeof(Monitor));
  return block != nullptr ? new (block) Monitor{} : nullptr;
}

void destroy_monitor(Monitor* monitor) { release(monitor); }
void lock(Monitor* monitor) { AcquireSRWLockExclusive(&monitor->mutex); }
void unlock(Monitor* monitor) { ReleaseSRWLockExclusive(&monitor->mutex); }
void wait(Monitor* monitor) { SleepConditionVariableSRW(&monitor->condition, &monitor->mutex, INFINITE, 0); }
void wake_all(Monitor* monitor) { WakeAllConditionVariable(&monitor->condition); }

bool has_arm_feature(ArmFeature /*feature*/) { return false; }

}  // namespace thimble::os

#endif
