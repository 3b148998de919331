# Builds by itself against an installed Thimble: cmake -S examples -B build/examples -DCMAKE_PREFIX_PATH=PREFIX
cmake_minimum_required(VERSION 3.20)
project(ThimbleExamples LANGUAGES C CXX)

if(NOT TARGET Thimble::thimble)
  find_package(Thimble 0.1 REQUIRED)
endif()
set(THIMBLE_LIBRARY Thimble::thimble CACHE STRING "Thimble::thimble (shared) or Thimble::thimble-static")

add_executable(read-digit-c read_digit.c)
target_link_libraries(read-digit-c PRIVATE ${THIMBLE_LIBRARY})

add_executable(read-digit-cpp read_digit.cc)
target_compile_features(read-digit-cpp PRIVATE cxx_std_20)
target_link_libraries(read-digit-cpp PRIVATE ${THIMBLE_LIBRARY})

add_subdirectory(custom_operator)
add_subdirectory(plugin)
