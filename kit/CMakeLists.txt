# Builds one tailored library and its self-test into out/. `thimble tailor` drives this, and writes what depends on the
# models into generated/. All else is compiled once, and the linker drops what the kernel tables do not reach.
cmake_minimum_required(VERSION 3.25)
project(Thimble VERSION ${THIMBLE_VERSION} LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_SKIP_BUILD_RPATH ON)
set(generated ${PROJECT_BINARY_DIR}/generated)
set(out ${PROJECT_BINARY_DIR}/out)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${out}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${out}/lib)

# The compiler knows its platform, whichever toolchain chose it.
include(CheckCXXSymbolExists)
include(../cmake/isa.cmake)
check_cxx_symbol_exists(__ANDROID__ "" THIMBLE_IS_android)
check_cxx_symbol_exists(__APPLE__ "" THIMBLE_IS_ios)
check_cxx_symbol_exists(_WIN32 "" THIMBLE_IS_windows)
set(platform linux)
foreach(candidate IN ITEMS android ios windows)
  if(THIMBLE_IS_${candidate})
    set(platform ${candidate})
  endif()
endforeach()

include(${generated}/settings.cmake)
include(options.cmake)
add_library(thimble-highway INTERFACE)
target_include_directories(thimble-highway SYSTEM INTERFACE ../highway)
add_library(thimble-system INTERFACE)
if(THIMBLE_LIBCXX)
  include(bare.cmake)
elseif(platform STREQUAL "linux")
  target_link_libraries(thimble-system INTERFACE -pthread ${CMAKE_DL_LIBS})
endif()
include(../cmake/runtime.cmake)
target_sources(thimble-runtime PRIVATE no_importers.cc)
target_include_directories(thimble-runtime PRIVATE ${generated})
target_compile_definitions(thimble-runtime PRIVATE THIMBLE_TAILORED)
optimize_runtime()

add_library(thimble-embedded OBJECT embedded.cc)
target_include_directories(thimble-embedded PRIVATE ${generated} ../include/thimble)
target_compile_definitions(thimble-embedded PRIVATE THIMBLE_EXPORTS)
target_compile_options(thimble-embedded PRIVATE -fno-lto -Wa,-Igenerated)

set(objects ${THIMBLE_RUNTIME_OBJECTS} $<TARGET_OBJECTS:thimble-embedded>)
add_library(thimble SHARED ${objects})
target_link_libraries(thimble PRIVATE thimble-system)

# It has its own copy of src/base, and reaches the library through the C ABI alone.
add_executable(thimble-selftest selftest.cc ${start_sources}
               $<FILTER:$<TARGET_OBJECTS:thimble-runtime>,INCLUDE,/src/base/[a-z_]+[.]cc>)
target_include_directories(thimble-selftest PRIVATE ../include/thimble)
target_compile_options(thimble-selftest PRIVATE ${lean_flags})
target_link_libraries(thimble-selftest PRIVATE thimble-internal thimble-system)

include(link.cmake)

# How to run the self-test: nothing if the toolchain does not say, and otherwise one word of the command to a line.
if(CMAKE_CROSSCOMPILING_EMULATOR OR NOT CMAKE_CROSSCOMPILING)
  string(JOIN "\n" words env ${CMAKE_CROSSCOMPILING_EMULATOR})
endif()
file(WRITE ${PROJECT_BINARY_DIR}/emulator.txt "${words}")
