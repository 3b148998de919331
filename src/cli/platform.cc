#include "cli/platform.h"

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <memory>

#include "base/os.h"
#include "cli/errors.h"

#ifdef _WIN32
#include <windows.h>
// These need windows.h first.
#include <io.h>
#include <psapi.h>
#include <shellapi.h>
#else
#include <sys/resource.h>
#include <unistd.h>
#endif

namespace thimble::cli {
namespace {

namespace fs = std::filesystem;
using File = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

fs::path native(const std::string& path) { return std::u8string(path.begin(), path.end()); }

std::string utf8(const fs::path& path) {
  const std::u8string text = path.u8string();
  return {text.begin(), text.end()};
}

File open_file(const std::string& path, const char* mode) {
#ifdef _WIN32
  return {_wfopen(native(path).c_str(), native(mode).c_str()), std::fclose};
#else
  return {std::fopen(path.c_str(), mode), std::fclose};
#endif
}

bool flush_to_disk(std::FILE* file) {
#ifdef _WIN32
  return std::fflush(file) == 0 && _commit(_fileno(file)) == 0;
#else
  return std::fflush(file) == 0 && (fsync(fileno(file)) == 0 || errno == EINVAL);
#endif
}

[[noreturn]] void cannot(const char* verb, const std::string& path, const std::string& why = std::strerror(errno)) {
  throw Error(Status::make(THIMBLE_IO_ERROR, "{}: cannot {} it: {}", {path, verb, why}));
}

}  // namespace

std::vector<std::string> command_words(int argc, [[maybe_unused]] char** argv) {
#ifdef _WIN32
  SetConsoleOutputCP(CP_UTF8);
  wchar_t** wide = CommandLineToArgvW(GetCommandLineW(), &argc);
  std::vector<std::string> words;
  for (int index = 1; wide != nullptr && index < argc; ++index) words.push_back(utf8(wide[index]));
  LocalFree(wide);
  return words;
#else
  return {argv + std::min(argc, 1), argv + argc};
#endif
}

bool path_exists(const std::string& path) {
  std::error_code ignored;
  return fs::exists(native(path), ignored);
}

bool is_plain_file(const std::string& path) {
  std::error_code ignored;
  return fs::is_regular_file(native(path), ignored);
}

bool is_same_file(const std::string& path, const std::string& other) {
  std::error_code ignored;
  return fs::equivalent(native(path), native(other), ignored);
}

std::string read_file(const std::string& path) {
  const File file = open_file(path, "rb");
  if (file == nullptr) cannot("read", path);
  std::string bytes;
  std::error_code has_no_size;
  if (const auto size = fs::file_size(native(path), has_no_size); !has_no_size && size < bytes.max_size()) {
    bytes.reserve(static_cast<size_t>(size));
  }
  char block[1 << 16];
  while (std::feof(file.get()) == 0) {
    const size_t count = std::fread(block, 1, sizeof(block), file.get());
    if (std::ferror(file.get()) != 0) cannot("read", path);
    bytes.append(block, count);
  }
  return bytes;
}

void make_folder(const std::string& path) {
  std::error_code error;
  fs::create_directories(native(path), error);
  if (error) cannot("make a folder of", path, error.message());
}

StagedFile::StagedFile(std::string path, std::string_view bytes) : path_(std::move(path)), target_(path_) {
  std::error_code error;
  const fs::file_status old = fs::status(native(path_), error);
  if (fs::exists(old) && !fs::is_regular_file(old)) cannot("replace", path_, "it is not a regular file");
  if (const fs::path followed = fs::canonical(native(path_), error); !error) target_ = utf8(followed);

  const fs::path staged = native(target_).replace_filename(".thimble-" + std::to_string(os::now_nanoseconds()));
  staged_ = utf8(staged);
  while (path_exists(staged_)) staged_ += '+';
#ifdef _WIN32
  File file = open_file(staged_, "wb");  // msvcrt.dll has no "x"
#else
  File file = open_file(staged_, "wbx");
#endif
  if (file == nullptr) cannot("write", path_);
  if (fs::exists(old)) fs::permissions(native(staged_), old.permissions(), error);
  if (std::fwrite(bytes.data(), 1, bytes.size(), file.get()) == bytes.size() && flush_to_disk(file.get())) return;
  const std::string why = std::strerror(errno);
  file.reset();
  fs::remove(native(staged_), error);
  cannot("write", path_, why);
}

StagedFile::~StagedFile() {
  std::error_code ignored;
  if (!staged_.empty()) fs::remove(native(staged_), ignored);
}

void StagedFile::commit() {
  std::error_code error;
  fs::rename(native(staged_), native(target_), error);
  if (error) cannot("write", path_, error.message());
  staged_.clear();
}

uint64_t peak_resident_bytes() {
#ifdef _WIN32
  PROCESS_MEMORY_COUNTERS counters = {};
  K32GetProcessMemoryInfo(GetCurrentProcess(), &counters, sizeof(counters));
  return counters.PeakWorkingSetSize;
#else
  // On Linux, getrusage also counts what the parent held before it started this program.
  const std::string status = path_exists("/proc/self/status") ? read_file("/proc/self/status") : "";
  if (const size_t line = status.find("VmHWM:"); line != std::string::npos) {
    return 1024 * std::strtoull(&status[line + 6], nullptr, 10);
  }
  rusage usage = {};
  getrusage(RUSAGE_SELF, &usage);
#ifdef __APPLE__
  return usage.ru_maxrss;
#else
  return uint64_t{1024} * usage.ru_maxrss;
#endif
#endif
}

}  // namespace thimble::cli
