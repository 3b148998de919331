# Builds by itself against an installed Thimble: cmake -S examples/plugin -B build/plugin -DCMAKE_PREFIX_PATH=PREFIX
cmake_minimum_required(VERSION 3.20)
project(ThimbleSamplePlugin LANGUAGES C)

if(NOT TARGET Thimble::headers)
  find_package(Thimble 0.1 REQUIRED)
endif()

# The file must be named VENDOR_NAME_backend.so. It needs only the headers.
add_library(Example_Sample_backend MODULE sample_backend.c)
set_target_properties(Example_Sample_backend PROPERTIES PREFIX "" C_VISIBILITY_PRESET hidden
                                                        LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(Example_Sample_backend PRIVATE Thimble::headers)
