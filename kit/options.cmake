# How a tailored library is compiled, beyond what cmake/runtime.cmake says.
if(CMAKE_CXX_COMPILER_ID MATCHES "Clang")
  set(is_clang ON)
  set(smallest -Oz)
  add_compile_options(-faddrsig)
else()
  set(smallest -Os)
  add_compile_options(-fno-gnu-unique)
endif()

add_compile_definitions(NDEBUG)
add_compile_options(-Os -g0 -fno-exceptions)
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
    if(source MATCHES "/src/(ops/strided_copy|base/thread_pool)[.]cc$")
      set_source_files_properties(${source} PROPERTIES COMPILE_OPTIONS -O2 SKIP_PRECOMPILE_HEADERS ON)
    elseif(NOT source MATCHES "/src/(ops|backends/cpu)/[a-z0-9_]+[.]cc$")
      set_source_files_properties(${source} PROPERTIES COMPILE_OPTIONS ${smallest})
    endif()
  endforeach()
  # Reading headers is most of the work.
  target_precompile_headers(thimble-runtime PRIVATE <bit> <cmath> <runtime/planner.h>)
endfunction()
