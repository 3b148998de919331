# Builds by itself against an installed or a tailored Thimble; see docs/custom-operators.md.
cmake_minimum_required(VERSION 3.20)
project(ThimbleCustomOperator LANGUAGES C CXX)

if(NOT TARGET Thimble::thimble)
  find_package(Thimble REQUIRED)
endif()

# For `thimble --custom-ops`. It needs only the headers.
add_library(repeat MODULE repeat.c)
set_target_properties(repeat PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(repeat PRIVATE Thimble::headers)

add_executable(repeat-c app.c repeat.c)
target_link_libraries(repeat-c PRIVATE Thimble::thimble)

add_executable(repeat-cpp app.cc)
target_compile_features(repeat-cpp PRIVATE cxx_std_20)
target_link_libraries(repeat-cpp PRIVATE Thimble::thimble)
