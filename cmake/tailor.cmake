# What `thimble tailor` builds from. It looks in ../share/thimble from its own folder, so a build tree has links there.
set(kit_parts kit include src/api src/backends src/base src/ops src/runtime cmake/isa.cmake cmake/runtime.cmake)
list(APPEND kit_parts cmake/opencl.cmake bindings/dotnet bindings/swift)
list(APPEND kit_parts bindings/java/jni bindings/java/android bindings/java/core/src/main/java)
if(SKBUILD)
  set(kit_destination ${SKBUILD_DATA_DIR}/share/thimble)
elseif(THIMBLE_INSTALL)
  set(kit_destination share/thimble)
endif()

function(thimble_ship source destination)
  cmake_path(GET destination PARENT_PATH folder)
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/thimble/${folder})
  file(CREATE_LINK ${source} ${PROJECT_BINARY_DIR}/share/thimble/${destination} SYMBOLIC)
  if(kit_destination AND IS_DIRECTORY ${source})
    install(DIRECTORY ${source}/ DESTINATION ${kit_destination}/${destination})
  elseif(kit_destination)
    install(FILES ${source} DESTINATION ${kit_destination}/${folder})
  endif()
endfunction()

if(THIMBLE_BUILD_CLI)
  foreach(part IN LISTS kit_parts)
    thimble_ship(${PROJECT_SOURCE_DIR}/${part} ${part})
  endforeach()
  thimble_ship(${THIMBLE_HIGHWAY_DIR} highway/hwy)
  foreach(header IN ITEMS cl.h cl_platform.h cl_version.h)
    thimble_ship(${THIMBLE_OPENCL_DIR}/${header} opencl/CL/${header})
  endforeach()
endif()

if(THIMBLE_BUILD_TESTS)
  add_executable(thimble-cross-models EXCLUDE_FROM_ALL ${PROJECT_SOURCE_DIR}/tests/cross/make_models.cc)
  target_link_libraries(thimble-cross-models PRIVATE thimble-internal thimble-static)

  # The kernel property test without the importers, which take most of the time of a cross build.
  file(GLOB kernel_test_sources CONFIGURE_DEPENDS src/graph/*.cc src/optimize/*.cc tests/unit/main.cc
       tests/unit/backends/*.cc tests/unit/support/*.cc)
  add_executable(thimble-kernel-tests EXCLUDE_FROM_ALL ${kernel_test_sources} kit/no_importers.cc
                 ${THIMBLE_RUNTIME_OBJECTS})
  target_include_directories(thimble-kernel-tests PRIVATE tests/unit)
  target_link_libraries(thimble-kernel-tests PRIVATE thimble-internal thimble-doctest Threads::Threads)
endif()
