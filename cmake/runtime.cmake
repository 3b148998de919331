# The runtime half, as THIMBLE_RUNTIME_OBJECTS. It needs no C++ runtime library.
include(${CMAKE_CURRENT_LIST_DIR}/isa.cmake)
cmake_path(GET CMAKE_CURRENT_LIST_DIR PARENT_PATH root)

# What all of Thimble's own code is built with. Contraction would make integer results depend on the CPU.
add_library(thimble-internal INTERFACE)
target_include_directories(thimble-internal INTERFACE ${root}/include ${root}/src)
target_compile_options(thimble-internal INTERFACE -Wall -Wextra -Wshadow -ffp-contract=off -fno-math-errno
                                                  -ffunction-sections -fdata-sections)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  # g++ 12 gives these for its own headers once it has inlined them.
  target_compile_options(thimble-internal INTERFACE -Wno-maybe-uninitialized -Wno-array-bounds -Wno-stringop-overflow
                                                    -Wno-free-nonheap-object -Wno-restrict)
endif()

file(GLOB kernel_sources CONFIGURE_DEPENDS ${root}/src/backends/cpu/kernels/*.cc)
file(GLOB runtime_sources CONFIGURE_DEPENDS ${root}/src/base/*.cc ${root}/src/ops/*.cc ${root}/src/runtime/*.cc
     ${root}/src/backends/*.cc ${root}/src/backends/*/*.cc ${root}/src/api/*.cc)
list(FILTER runtime_sources EXCLUDE REGEX "/src/backends/opencl/[^/]*$")
set(lean_flags -fno-exceptions -fno-rtti -fno-threadsafe-statics)

add_library(thimble-runtime OBJECT ${runtime_sources})
target_link_libraries(thimble-runtime PRIVATE thimble-internal)
target_compile_options(thimble-runtime PRIVATE ${lean_flags} $<$<CONFIG:Quick>:-O1>)
target_compile_definitions(thimble-runtime PRIVATE THIMBLE_EXPORTS)
set_source_files_properties(${root}/src/api/version.cc PROPERTIES COMPILE_DEFINITIONS
                            THIMBLE_VERSION="${PROJECT_VERSION}" SKIP_PRECOMPILE_HEADERS ON)
set(THIMBLE_RUNTIME_OBJECTS $<TARGET_OBJECTS:thimble-runtime>)

foreach(isa IN LISTS THIMBLE_ISAS)
  set(sources ${kernel_sources})
  if(DEFINED THIMBLE_ISA_KERNELS_${isa})
    list(TRANSFORM THIMBLE_ISA_KERNELS_${isa} PREPEND ${root}/src/backends/cpu/kernels/ OUTPUT_VARIABLE sources)
  endif()
  add_library(thimble-kernels-${isa} OBJECT ${sources})
  target_link_libraries(thimble-kernels-${isa} PRIVATE thimble-internal thimble-highway)
  # Always optimized: otherwise the linker may hand an inline function with wide instructions to baseline code.
  target_compile_options(thimble-kernels-${isa} PRIVATE ${lean_flags} -O2 ${THIMBLE_ISA_FLAGS_${isa}})
  target_compile_definitions(thimble-kernels-${isa} PRIVATE HWY_COMPILE_ONLY_STATIC HWY_DISABLE_PCLMUL_AES)
  list(APPEND THIMBLE_RUNTIME_OBJECTS $<TARGET_OBJECTS:thimble-kernels-${isa}>)
endforeach()
