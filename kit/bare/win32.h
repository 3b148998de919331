// What the OS layer and the self-test need of Windows.
#pragma once

#include "iso_c.h"

#define WINAPI __stdcall
#define INVALID_HANDLE_VALUE (reinterpret_cast<HANDLE>(-1))

using BOOL = int;
using DWORD = unsigned long;
using HANDLE = void*;
using HMODULE = void*;

struct LARGE_INTEGER {
  long long QuadPart;
};
struct SRWLOCK {
  void* opaque;
};
struct CONDITION_VARIABLE {
  void* opaque;
};

inline constexpr int MAX_PATH = 260;
struct WIN32_FIND_DATAW {
  DWORD before[11];
  wchar_t cFileName[MAX_PATH];
  wchar_t after[14];
};
enum FINDEX_INFO_LEVELS { FindExInfoBasic = 1 };
enum FINDEX_SEARCH_OPS { FindExSearchNameMatch = 0 };

inline constexpr DWORD CP_UTF8 = 65001;
inline constexpr DWORD ERROR_FILE_NOT_FOUND = 2;
inline constexpr DWORD ERROR_PATH_NOT_FOUND = 3;
inline constexpr DWORD ERROR_ACCESS_DENIED = 5;
inline constexpr DWORD ERROR_SHARING_VIOLATION = 32;
inline constexpr DWORD FILE_MAP_READ = 4;
inline constexpr DWORD FILE_SHARE_READ = 1;
inline constexpr DWORD FILE_SHARE_DELETE = 4;
inline constexpr DWORD GENERIC_READ = 0x80000000;
inline constexpr DWORD GENERIC_WRITE = 0x40000000;
inline constexpr DWORD INFINITE = 0xFFFFFFFF;
inline constexpr DWORD LOAD_LIBRARY_SEARCH_DLL_LOAD_DIR = 0x100;
inline constexpr DWORD LOAD_LIBRARY_SEARCH_DEFAULT_DIRS = 0x1000;
inline constexpr DWORD MB_ERR_INVALID_CHARS = 8;
inline constexpr DWORD MOVEFILE_REPLACE_EXISTING = 1;
inline constexpr DWORD CREATE_NEW = 1;
inline constexpr DWORD OPEN_EXISTING = 3;
inline constexpr DWORD PAGE_READONLY = 2;
inline constexpr DWORD SEM_FAILCRITICALERRORS = 1;

extern "C" {

void _aligned_free(void*);
void* _aligned_malloc(size_t, size_t);

void WINAPI AcquireSRWLockExclusive(SRWLOCK*);
BOOL WINAPI CloseHandle(HANDLE);
BOOL WINAPI CreateDirectoryW(const wchar_t*, void*);
HANDLE WINAPI CreateFile2(const wchar_t*, DWORD, DWORD, DWORD, void*);
HANDLE WINAPI CreateFileMappingFromApp(HANDLE, void*, DWORD, unsigned long long, const wchar_t*);
HANDLE WINAPI CreateThread(void*, size_t, DWORD(WINAPI*)(void*), void*, DWORD, DWORD*);
BOOL WINAPI FindClose(HANDLE);
HANDLE WINAPI FindFirstFileExW(const wchar_t*, FINDEX_INFO_LEVELS, void*, FINDEX_SEARCH_OPS, void*, DWORD);
BOOL WINAPI FindNextFileW(HANDLE, WIN32_FIND_DATAW*);
BOOL WINAPI DeleteFileW(const wchar_t*);
BOOL WINAPI FreeLibrary(HMODULE);
BOOL WINAPI GetFileSizeEx(HANDLE, LARGE_INTEGER*);
DWORD WINAPI GetFinalPathNameByHandleW(HANDLE, wchar_t*, DWORD, DWORD);
DWORD WINAPI GetLastError();
DWORD WINAPI GetModuleFileNameW(HANDLE, wchar_t*, DWORD);
void* WINAPI GetProcAddress(HMODULE, const char*);
HMODULE WINAPI LoadLibraryExW(const wchar_t*, HANDLE, DWORD);
void* WINAPI MapViewOfFileFromApp(HANDLE, DWORD, unsigned long long, size_t);
BOOL WINAPI MoveFileExW(const wchar_t*, const wchar_t*, DWORD);
BOOL WINAPI WriteFile(HANDLE, const void*, DWORD, DWORD*, void*);
int WINAPI MultiByteToWideChar(unsigned, DWORD, const char*, int, wchar_t*, int);
BOOL WINAPI QueryPerformanceCounter(LARGE_INTEGER*);
BOOL WINAPI QueryPerformanceFrequency(LARGE_INTEGER*);
void WINAPI ReleaseSRWLockExclusive(SRWLOCK*);
BOOL WINAPI SetThreadErrorMode(DWORD, DWORD*);
BOOL WINAPI SleepConditionVariableSRW(CONDITION_VARIABLE*, SRWLOCK*, DWORD, DWORD);
BOOL WINAPI SwitchToThread();
BOOL WINAPI UnmapViewOfFile(const void*);
DWORD WINAPI WaitForSingleObject(HANDLE, DWORD);
void WINAPI WakeAllConditionVariable(CONDITION_VARIABLE*);
int WINAPI WideCharToMultiByte(unsigned, DWORD, const wchar_t*, int, char*, int, const char*, BOOL*);
}
