#include "base/file_writing.h"

#ifdef _WIN32
#define WIN32_LEAN_AND_MEAN
#ifndef NOMINMAX
#define NOMINMAX
#endif
#include <windows.h>

#include "base/wide_path.h"
#else
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#endif

#include "base/memory.h"

namespace thimble::os {
namespace {

using Pieces = std::span<const std::span<const std::byte>>;

#ifdef _WIN32

constexpr std::string_view kSeparators = "/\\";

Status write_error() {
  return Status::make(THIMBLE_IO_ERROR, "cannot write there: Windows error {}", {GetLastError()});
}

// A folder under a user's own takes its rights from that.
void make_folder(const char* path) {
  Array<wchar_t> wide;
  if (widen_path(path, wide).ok()) CreateDirectoryW(wide.begin(), nullptr);
}

Status write_and_rename(const char* draft, const char* path, Pieces pieces) {
  Array<wchar_t> from;
  Array<wchar_t> to;
  THIMBLE_TRY(widen_path(draft, from));
  THIMBLE_TRY(widen_path(path, to));
  HANDLE file = CreateFile2(from.begin(), GENERIC_WRITE, 0, CREATE_NEW, nullptr);
  if (file == INVALID_HANDLE_VALUE) return write_error();
  Status status;
  for (const auto& piece : pieces) {
    DWORD written = 0;
    if (WriteFile(file, piece.data(), static_cast<DWORD>(piece.size()), &written, nullptr) == 0) status = write_error();
  }
  CloseHandle(file);
  if (status.ok() && MoveFileExW(from.begin(), to.begin(), MOVEFILE_REPLACE_EXISTING) == 0) status = write_error();
  if (!status.ok()) DeleteFileW(from.begin());
  return status;
}

#else

constexpr std::string_view kSeparators = "/";

Status write_error() { return Status::make(THIMBLE_IO_ERROR, "cannot write there: {}", {strerror(errno)}); }

void make_folder(const char* path) { mkdir(path, 0700); }

Status write_all(int descriptor, Pieces pieces) {
  for (std::span<const std::byte> rest : pieces) {
    while (!rest.empty()) {
      const ssize_t written = write(descriptor, rest.data(), rest.size());
      if (written <= 0) return write_error();
      rest = rest.subspan(static_cast<size_t>(written));
    }
  }
  return {};
}

Status write_and_rename(const char* draft, const char* path, Pieces pieces) {
  const int descriptor = open(draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
  if (descriptor < 0) return write_error();
  Status status = write_all(descriptor, pieces);
  if (close(descriptor) != 0 && status.ok()) status = write_error();
  if (status.ok() && rename(draft, path) != 0) status = write_error();
  if (!status.ok()) unlink(draft);
  return status;
}

#endif

}  // namespace

void make_folders(const char* path) {
  const std::string_view whole = path;
  for (size_t end = 1; end <= whole.size(); ++end) {
    if (end < whole.size() && kSeparators.find(whole[end]) == std::string_view::npos) continue;
    Text folder;
    folder.append({path, end});
    make_folder(folder.c_str());
  }
}

Status replace_file(const char* path, Pieces pieces) {
  // Should two writers pick one name, the second fails to create it.
  Text draft;
  draft.format("{}.{}.part", {path, now_nanoseconds()});
  return write_and_rename(draft.c_str(), path, pieces);
}

}  // namespace thimble::os
