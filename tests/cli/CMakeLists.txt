# End-to-end tests of the command: each script in cases/ runs in a new folder that make_files.cc has filled.
add_executable(thimble-make-files make_files.cc)
target_link_libraries(thimble-make-files PRIVATE thimble-commands thimble-protozero)

file(GLOB cases CONFIGURE_DEPENDS cases/*.cmake)
if(CMAKE_CROSSCOMPILING)
  # Under wine, this machine's absolute paths are not absolute.
  list(FILTER cases EXCLUDE REGEX "/backends[.]cmake$")
endif()
foreach(case IN LISTS cases)
  cmake_path(GET case STEM name)
  add_test(NAME cli/${name}
           COMMAND ${CMAKE_COMMAND} -DCASE=${case} -DROOT=${PROJECT_SOURCE_DIR} -DHERE=${CMAKE_CURRENT_BINARY_DIR}/${name}
                   "-DEMULATOR=${CMAKE_CROSSCOMPILING_EMULATOR}" -DTHIMBLE=$<TARGET_FILE:thimble-cli>
                   -DSAMPLE_PLUGIN=$<TARGET_FILE:Example_Sample_backend> -DCUSTOM_OPS=$<TARGET_FILE:repeat>
                   -DMAKE_FILES=$<TARGET_FILE:thimble-make-files> -P ${CMAKE_CURRENT_SOURCE_DIR}/run_case.cmake)
endforeach()
