# Needs g++-mingw-w64-i686-posix. The x87's extra precision would change results.
set(CMAKE_SYSTEM_NAME Windows)
set(CMAKE_SYSTEM_PROCESSOR x86)
set(triple i686-w64-mingw32)
set(cpu_flags "-msse2 -mfpmath=sse")
include(${CMAKE_CURRENT_LIST_DIR}/clang.cmake)
