# A user's project that takes Thimble in with add_subdirectory.
cmake_minimum_required(VERSION 3.25)
project(User LANGUAGES C CXX)

add_subdirectory(../../.. thimble)
add_subdirectory(../../../examples examples)
if(TARGET thimble-tests OR TARGET thimble-cli)
  message(FATAL_ERROR "A subproject should build the libraries alone")
endif()
