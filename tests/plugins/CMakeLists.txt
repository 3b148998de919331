# Tests of plug-ins with real shared objects, and of custom operators.
set(fixtures ${CMAKE_CURRENT_BINARY_DIR}/fixtures)
set(built_in ${CMAKE_CURRENT_BINARY_DIR}/built-in)

# lib/plugins/Thimble_Reference_backend.so. It has its own copy of the reference kernels, and exports none of them.
add_library(thimble-reference-plugin MODULE reference/plugin.cc)
set_target_properties(thimble-reference-plugin PROPERTIES OUTPUT_NAME Thimble_Reference_backend PREFIX ""
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/plugins)
target_link_libraries(thimble-reference-plugin PRIVATE thimble-internal thimble-static)
target_link_options(thimble-reference-plugin PRIVATE LINKER:--gc-sections,--exclude-libs=ALL)

# It has built-in folders of its own, so it is a program apart.
file(GLOB sources CONFIGURE_DEPENDS *.cc)
add_executable(thimble-plugin-tests ${sources} ${PROJECT_SOURCE_DIR}/src/backends/plugin/built_in_folders.cc)
thimble_define_folders("${built_in}/b:relative:${built_in}/missing:${built_in}/\"é\" a:${built_in}/b")
target_compile_definitions(thimble-plugin-tests PRIVATE "${definition}" FIXTURES="${fixtures}" BUILT_IN="${built_in}"
                           REFERENCE_PLUGIN="$<TARGET_FILE_DIR:thimble-reference-plugin>")
target_link_libraries(thimble-plugin-tests PRIVATE thimble-test-support thimble-test-main)
add_dependencies(thimble-plugin-tests thimble-reference-plugin)
add_test(NAME plugins COMMAND thimble-plugin-tests WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})

function(fixture name)
  add_library(fixture-${name} MODULE fixture.c)
  set_target_properties(fixture-${name} PROPERTIES OUTPUT_NAME ${name} PREFIX "" C_VISIBILITY_PRESET hidden
                                                   LIBRARY_OUTPUT_DIRECTORY ${fixtures})
  target_compile_definitions(fixture-${name} PRIVATE ${ARGN})
  target_link_libraries(fixture-${name} PRIVATE Thimble::headers)
  add_dependencies(thimble-plugin-tests fixture-${name})
endfunction()

fixture(first)
fixture(second NAME="Second")
fixture(older_major MAJOR=0)
fixture(newer_major MAJOR=2)
fixture(newer_minor MINOR=THIMBLE_BACKEND_MINOR+1)
fixture(empty_name NAME="")
fixture(null_name NAME=NULL)
fixture(unknown_name NAME="Unknown")
fixture(comma_name [[NAME="a\x2c"]])
fixture(named_cpu NAME="cpu")
fixture(named_alias NAME="CpuRef")
fixture(no_entry ENTRY=other)
fixture(null_table TABLE=NULL)
fixture(no_run RUN=NULL)
fixture(arm_nn ENTRY=BackendFactory)
fixture(needs_arm_nn ENTRY=BackendFactory NEEDS_ARM_NN)
fixture(wrong SIGN=1)
fixture(no_device OPEN_RESULT="unplugged")
fixture(failing_prepare PREPARE_RESULT="cramped")
fixture(failing_run RUN_RESULT="overheated")

# The framework tests build this for themselves; here it is kept compiling and linted.
add_library(thimble-test-operators OBJECT operators.c)
target_link_libraries(thimble-test-operators PRIVATE Thimble::headers)

add_test(NAME conformance/Sample COMMAND thimble-conformance --backend Sample --cases "*convolution*,fully*" --models 24
                                         --backend-path $<TARGET_FILE_DIR:Example_Sample_backend>)
# The unit tests run the reference only on models that are not optimized, whose weights are plain.
add_test(NAME conformance/reference COMMAND thimble-conformance --backend reference --models 12)
add_test(NAME conformance/ReferencePlugin COMMAND thimble-conformance --backend ReferencePlugin --models 8
                                                  --backend-path $<TARGET_FILE_DIR:thimble-reference-plugin>)
add_test(NAME conformance/wrong COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/wrong_backend.sh $<TARGET_FILE:thimble-conformance>
                                        ${fixtures})
