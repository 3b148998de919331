# Optimizing test code takes far longer than running it.
add_library(thimble-test-options INTERFACE)
target_include_directories(thimble-test-options INTERFACE unit)
target_link_libraries(thimble-test-options INTERFACE thimble-internal thimble-static thimble-doctest)
target_compile_options(thimble-test-options INTERFACE $<$<NOT:$<CONFIG:Quick>>:-O0>)

file(GLOB support_sources CONFIGURE_DEPENDS unit/support/*.cc)
add_library(thimble-test-support STATIC ${support_sources})
target_link_libraries(thimble-test-support PUBLIC thimble-test-options)

add_library(thimble-test-main OBJECT unit/main.cc)
target_link_libraries(thimble-test-main PRIVATE thimble-test-options)

# These are both unit tests and a program for the makers of backends.
file(GLOB conformance_sources CONFIGURE_DEPENDS unit/backends/conformance_test.cc unit/backends/random_*.cc)
add_library(thimble-conformance-cases OBJECT ${conformance_sources})
target_link_libraries(thimble-conformance-cases PUBLIC thimble-test-support)
add_executable(thimble-conformance conformance/main.cc)
target_link_libraries(thimble-conformance PRIVATE thimble-conformance-cases thimble-cli11)
if(THIMBLE_INSTALL)
  install(TARGETS thimble-conformance OPTIONAL)
endif()

file(GLOB_RECURSE test_sources CONFIGURE_DEPENDS unit/*.cc)
list(REMOVE_ITEM test_sources ${CMAKE_CURRENT_SOURCE_DIR}/unit/main.cc ${support_sources} ${conformance_sources})
add_executable(thimble-tests ${test_sources})
target_link_libraries(thimble-tests PRIVATE thimble-test-main thimble-conformance-cases thimble-flatbuffers
                                            thimble-protozero $<TARGET_NAME_IF_EXISTS:thimble-commands>)

# One CTest test for each entry of unit/, run from the root of the checkout.
file(GLOB groups CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} unit/*)
list(REMOVE_ITEM groups unit/main.cc unit/support)
foreach(group IN LISTS groups)
  add_test(NAME ${group} COMMAND thimble-tests --source-file=*tests/${group}* WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(${group} PROPERTIES FAIL_REGULAR_EXPRESSION "test cases: +0 ")
endforeach()

add_executable(thimble-binding-models EXCLUDE_FROM_ALL bindings/make_models.cc)
target_include_directories(thimble-binding-models PRIVATE unit)
target_link_libraries(thimble-binding-models PRIVATE thimble-internal thimble-static thimble-protozero)

if(CMAKE_SYSTEM_NAME STREQUAL "Linux" AND NOT CMAKE_CROSSCOMPILING)
  add_subdirectory(plugins)
endif()

if(THIMBLE_INSTALL AND NOT CMAKE_CROSSCOMPILING)
  add_test(NAME install COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/install/run ${PROJECT_BINARY_DIR})
  # Configuring shows that the targets resolve; building would compile everything a second time.
  add_test(NAME subproject COMMAND ${CMAKE_COMMAND} -S ${CMAKE_CURRENT_SOURCE_DIR}/install/subproject -B subproject
                                   -DTHIMBLE_HIGHWAY_DIR=${THIMBLE_HIGHWAY_DIR}
                                   -DTHIMBLE_FLATBUFFERS_DIR=${THIMBLE_FLATBUFFERS_DIR}
                                   -DTHIMBLE_PROTOZERO_DIR=${THIMBLE_PROTOZERO_DIR})
  set_tests_properties(install subproject PROPERTIES ENVIRONMENT "CC=${CMAKE_C_COMPILER};CXX=${CMAKE_CXX_COMPILER}")
endif()

if(MINGW)
  # Unoptimized, the importers need more than the default stack to reach their limits on nesting.
  target_link_options(thimble-tests PRIVATE LINKER:--stack,8388608)
endif()

# They need an OpenCL driver, so they are for ./dev test opencl.
add_executable(thimble-opencl-tests EXCLUDE_FROM_ALL unit/main.cc opencl/backend_test.cc)
target_link_libraries(thimble-opencl-tests PRIVATE thimble-test-support)

if(LINUX AND NOT CMAKE_CROSSCOMPILING)
  add_subdirectory(host)
endif()
if(TARGET thimble-commands AND CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  add_subdirectory(fuzz)
endif()
