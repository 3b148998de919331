# The command. All but its parser is a library, which the unit tests link too.
file(GLOB_RECURSE command_sources CONFIGURE_DEPENDS *.cc ${PROJECT_SOURCE_DIR}/src/tailor/*.cc)
list(REMOVE_ITEM command_sources ${CMAKE_CURRENT_SOURCE_DIR}/main.cc)
# thimble bench takes the delegate's options.
list(APPEND command_sources ${PROJECT_SOURCE_DIR}/src/delegate/options.cc ${PROJECT_SOURCE_DIR}/src/delegate/backends.cc)
add_library(thimble-commands STATIC ${command_sources})
target_link_libraries(thimble-commands PUBLIC thimble-static thimble-internal thimble-json thimble-stb)
set_source_files_properties(benchmark_model/op_profile.cc PROPERTIES COMPILE_OPTIONS "-isystem;${THIMBLE_PROTOZERO_INCLUDE}"
                            SKIP_PRECOMPILE_HEADERS ON)

add_executable(thimble-cli main.cc)
# On Windows a program has an import library too, which must not take the place of the DLL's.
set_target_properties(thimble-cli PROPERTIES OUTPUT_NAME thimble ARCHIVE_OUTPUT_NAME thimble-cli)
target_link_libraries(thimble-cli PRIVATE thimble-commands thimble-cli11)

if(THIMBLE_BUILD_TESTS)
  enable_testing()
  add_subdirectory(${PROJECT_SOURCE_DIR}/tests/cli ${CMAKE_CURRENT_BINARY_DIR}/tests)
endif()
