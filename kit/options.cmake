# How a tailored library is compiled, beyond what cmake/runtime.cmake says.
if(CMAKE_CXX_COMPILER_ID MATCHES "Clang")
  set(smallest -Oz)
  # So that one precompiled header serves files built for speed and for size. Ninja keeps it up to date.
  set(any_header -Xclang=-fno-validate-pch)
else()
  set(smallest -Os)
  add_compile_options(-fno-gnu-unique)
endif()

# For reference kernels and the tuned ones' planners: on a phone, bytes count for more.
set(usual -O2)
if(platform MATCHES "android|ios")
  set(usual -Os)
endif()

add_compile_definitions(NDEBUG)
add_compile_options(${usual} -g0 -fno-exceptions)
# Windows walks the stack with these tables.
if(NOT platform STREQUAL "windows")
  add_compile_options(-fno-asynchronous-unwind-tables -fno-unwind-tables)
endif()
# Apple's linkers give back an object with the dead code gone only when they optimize at link time.
if(platform STREQUAL "ios")
  add_compile_options(-flto)
endif()

if(THIMBLE_IS_i386)
  add_compile_options(-msse2 -mfpmath=sse)
elseif(THIMBLE_IS_arm AND THIMBLE_LLD)
  # Code for every CPU must not assume NEON, and copies go to the C library by their standard names.
  add_compile_options(-mthumb -mfpu=vfpv3-d16 "SHELL:-meabi gnu")
elseif(THIMBLE_IS_aarch64 AND THIMBLE_LLD)
  add_compile_options(-mno-outline-atomics)
endif()

# Tuned kernels keep their own flags.
function(optimize_runtime)
  get_target_property(sources thimble-runtime SOURCES)
  foreach(source IN LISTS sources)
    set(level ${smallest})
    if(source MATCHES "/src/(ops/strided_copy|base/thread_pool)[.]cc$")
      set(level -O2)
    elseif(source MATCHES "/src/((ops|backends/cpu)/[a-z0-9_]+|base/dtype|runtime/frame)[.]cc$")
      set(level ${usual})
    endif()
    set_source_files_properties(${source} PROPERTIES COMPILE_OPTIONS ${level})
  endforeach()
  # Reading headers is most of the work.
  target_compile_options(thimble-runtime PRIVATE ${any_header})
  target_precompile_headers(thimble-runtime PRIVATE <bit> <cmath> <runtime/planner.h>)
  foreach(isa IN LISTS THIMBLE_ISAS)
    target_precompile_headers(thimble-kernels-${isa} PRIVATE <algorithm> <cmath> <hwy/highway.h>)
  endforeach()
endfunction()
