# Cross-builds the whole of Thimble for `triple` with clang, against the C and C++ libraries that Debian has for it.
foreach(language IN ITEMS C CXX)
  set(CMAKE_${language}_COMPILER_TARGET ${triple})
  set(CMAKE_${language}_FLAGS_INIT ${cpu_flags})
endforeach()
set(CMAKE_C_COMPILER clang-19)
set(CMAKE_CXX_COMPILER clang++-19)

set(link_flags -fuse-ld=lld)
if(CMAKE_SYSTEM_NAME STREQUAL "Windows")
  set(CMAKE_RC_COMPILER llvm-windres-19)
  # So that no mingw DLL has to ship beside the result.
  string(APPEND link_flags " -static -pthread")
  set(CMAKE_CROSSCOMPILING_EMULATOR wine)
else()
  set(CMAKE_CROSSCOMPILING_EMULATOR qemu-${CMAKE_SYSTEM_PROCESSOR} -L /usr/${triple})
endif()
set(CMAKE_EXE_LINKER_FLAGS_INIT ${link_flags})
set(CMAKE_SHARED_LINKER_FLAGS_INIT ${link_flags})
