#ifdef _WIN32

#define WIN32_LEAN_AND_MEAN
#ifndef NOMINMAX
#define NOMINMAX
#endif
#include <windows.h>

#include "base/folder.h"
#include "base/wide_path.h"

namespace thimble::os {
namespace {

constexpr int kLongestPath = 32768;
// Of UTF-8, for one unit of UTF-16.
constexpr int kMostBytes = 3;

Status system_error() {
  const DWORD code = GetLastError();
  const bool is_missing = code == ERROR_FILE_NOT_FOUND || code == ERROR_PATH_NOT_FOUND;
  return Status::make(THIMBLE_IO_ERROR, is_missing ? "No such file or directory" : "Windows error {}", {code});
}

void narrow(const wchar_t* wide, std::span<char> utf8) {
  if (WideCharToMultiByte(CP_UTF8, 0, wide, -1, utf8.data(), static_cast<int>(utf8.size()), nullptr, nullptr) == 0) {
    utf8[0] = '\0';
  }
}

}  // namespace

// "C:\..." or "\\server\...". "C:x" and "\x" depend on the working directory.
bool is_absolute_path(std::string_view path) {
  const auto is_slash = [&](size_t at) { return at < path.size() && (path[at] == '/' || path[at] == '\\'); };
  return (is_slash(0) && is_slash(1)) || (is_slash(2) && path[1] == ':');
}

Status list_folder(const char* path, FunctionRef<void(const char* name)> visit) {
  Text pattern;
  pattern.format("{}\\*", {path});
  Array<wchar_t> wide;
  THIMBLE_TRY(widen_path(pattern.c_str(), wide));
  WIN32_FIND_DATAW entry = {};
  HANDLE search = FindFirstFileExW(wide.begin(), FindExInfoBasic, &entry, FindExSearchNameMatch, nullptr, 0);
  if (search == INVALID_HANDLE_VALUE) return system_error();
  do {
    char name[kMostBytes * MAX_PATH];
    narrow(entry.cFileName, name);
    visit(name);
  } while (FindNextFileW(search, &entry) != 0);
  FindClose(search);
  return {};
}

Status canonical_path(const char* path, Text& canonical) {
  Array<wchar_t> wide;
  Array<wchar_t> found;
  Array<char> utf8;
  THIMBLE_TRY(widen_path(path, wide));
  THIMBLE_TRY(found.create(kLongestPath));
  THIMBLE_TRY(utf8.create(kMostBytes * kLongestPath));
  HANDLE file = CreateFile2(wide.begin(), GENERIC_READ, FILE_SHARE_READ | FILE_SHARE_DELETE, OPEN_EXISTING, nullptr);
  if (file == INVALID_HANDLE_VALUE) return system_error();
  Status status = GetFinalPathNameByHandleW(file, found.begin(), kLongestPath, 0) == 0 ? system_error() : Status();
  CloseHandle(file);
  narrow(found.begin(), utf8.span());
  canonical.append(utf8.begin());
  return status;
}

}  // namespace thimble::os

#endif
