cmake_minimum_required(VERSION 3.25)
project(Thimble VERSION 0.1.0 DESCRIPTION "An on-device neural-network runtime" LANGUAGES C CXX)

option(THIMBLE_BUILD_CLI "Build the thimble command" ${PROJECT_IS_TOP_LEVEL})
option(THIMBLE_BUILD_TESTS "Build the tests and examples" ${PROJECT_IS_TOP_LEVEL})
option(THIMBLE_INSTALL "Have `cmake --install` install Thimble" ${PROJECT_IS_TOP_LEVEL})

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
# For iOS, CMake would make each program an app bundle, and then refuse to install the command.
set(CMAKE_MACOSX_BUNDLE OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

include(cmake/ccache.cmake)
include(cmake/dependencies.cmake)
include(cmake/runtime.cmake)

# The compiler half: importers, the Graph and the optimizer.
file(GLOB_RECURSE compiler_sources CONFIGURE_DEPENDS src/graph/*.cc src/import/*.cc src/optimize/*.cc)
add_library(thimble-compiler OBJECT ${compiler_sources})
target_link_libraries(thimble-compiler PRIVATE thimble-internal thimble-flatbuffers thimble-json thimble-protozero
                                               thimble-stb)

include(cmake/libraries.cmake)
include(cmake/plugins.cmake)
include(cmake/tailor.cmake OPTIONAL)

if(THIMBLE_BUILD_CLI)
  add_subdirectory(src/cli)
endif()
if(THIMBLE_INSTALL)
  include(cmake/install.cmake)
endif()
if(THIMBLE_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(examples)
endif()
include(cmake/precompile.cmake)
