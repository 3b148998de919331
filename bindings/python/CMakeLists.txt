# The Python package's extension module. pip builds it, by pyproject.toml.
find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module NumPy)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS src/*.cc)
nanobind_add_module(thimble-python NOMINSIZE NB_SUPPRESS_WARNINGS ${sources})
set_target_properties(thimble-python PROPERTIES OUTPUT_NAME _core)
target_compile_options(thimble-python PRIVATE -Wall -Wextra -Wshadow)
target_link_libraries(thimble-python PRIVATE thimble-static Python::NumPy)
if(CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF")
  # The C ABI stays inside, where it cannot be mixed up with another copy in the process.
  target_link_options(thimble-python PRIVATE LINKER:--exclude-libs,ALL)
endif()

if(SKBUILD)
  install(TARGETS thimble-python DESTINATION thimble)
  # The program itself, so that no interpreter has to start. The kit goes to ../share from there.
  install(TARGETS thimble-cli DESTINATION ${SKBUILD_SCRIPTS_DIR})
endif()
