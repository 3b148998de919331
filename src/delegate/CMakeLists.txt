# libthimble_delegate.so, as Thimble::delegate. This folder also builds on its own, against an installed Thimble.
if(CMAKE_SOURCE_DIR STREQUAL CMAKE_CURRENT_SOURCE_DIR)
  cmake_minimum_required(VERSION 3.25)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "")
  project(ThimbleDelegate LANGUAGES C CXX)
  include(GNUInstallDirs)
  find_package(Thimble REQUIRED)
  set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
  set(THIMBLE_INSTALL ON)

  # Only this folder's headers come from the source tree, so that the others are those of the installed library.
  get_target_property(installed Thimble::thimble-static INTERFACE_INCLUDE_DIRECTORIES)
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/headers)
  file(CREATE_LINK ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR}/headers/delegate SYMBOLIC)
  add_library(thimble-internal INTERFACE)
  target_include_directories(thimble-internal INTERFACE ${PROJECT_BINARY_DIR}/headers ${installed}/thimble/internal)
endif()

file(GLOB sources CONFIGURE_DEPENDS *.cc)
add_library(thimble-delegate SHARED ${sources})
if(NOT TARGET Thimble::delegate)
  add_library(Thimble::delegate ALIAS thimble-delegate)
endif()
set_target_properties(thimble-delegate PROPERTIES OUTPUT_NAME thimble_delegate EXPORT_NAME delegate CXX_STANDARD 20
                      CXX_VISIBILITY_PRESET hidden LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_link_libraries(thimble-delegate PRIVATE thimble-internal Thimble::thimble-static)
target_link_options(thimble-delegate PRIVATE LINKER:--gc-sections
                    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_include_directories(thimble-delegate INTERFACE
                           $<TARGET_PROPERTY:Thimble::thimble-static,INTERFACE_INCLUDE_DIRECTORIES>)

if(THIMBLE_INSTALL)
  install(TARGETS thimble-delegate EXPORT ThimbleTargets)
endif()
