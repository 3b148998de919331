# Header-only libraries, each as a target thimble-NAME whose include folder is THIMBLE_<NAME>_INCLUDE.
find_package(Threads REQUIRED)
include(FetchContent)

set(THIMBLE_DEPENDENCY_DIR ${PROJECT_BINARY_DIR}/deps CACHE PATH "Where libraries that are not installed are fetched to")

function(thimble_check_highway result folder)
  file(STRINGS ${folder}/base.h version REGEX "^#define HWY_M(AJ|IN)OR ")
  string(REGEX REPLACE "#define HWY_MAJOR ([0-9]+);#define HWY_MINOR ([0-9]+)" "\\1.\\2" version "${version}")
  if(NOT version VERSION_GREATER_EQUAL 1.4)
    message(STATUS "Passing over the Highway in ${folder}: 1.4 or newer is needed")
    set(${result} FALSE PARENT_SCOPE)
  endif()
endfunction()

function(thimble_fetch_from_conda package prefix)
  find_program(THIMBLE_MICROMAMBA micromamba NO_CMAKE_FIND_ROOT_PATH)
  if(THIMBLE_MICROMAMBA AND NOT EXISTS ${prefix}/include)
    message(STATUS "Fetching ${package} from conda-forge")
    # Only headers are used, so one platform's package serves every host and target.
    execute_process(COMMAND ${THIMBLE_MICROMAMBA} create --yes --quiet --no-deps --platform linux-64 --prefix ${prefix}
                            --channel conda-forge ${package})
  endif()
endfunction()

# Finds HEADER in an installed copy, else in the CONDA package, else in the UPSTREAM archive. Setting THIMBLE_<NAME>_DIR
# to the folder that holds the header skips the search.
function(thimble_dependency name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "HEADER;CONDA;UPSTREAM;VALIDATOR" "")
  string(TOUPPER THIMBLE_${name} variable)
  cmake_path(GET arg_HEADER PARENT_PATH folder)
  cmake_path(GET arg_HEADER FILENAME header)
  # Headers suit any target, so the host's are used when cross-compiling too.
  set(search ${variable}_DIR ${header} PATH_SUFFIXES ${folder} include/${folder} include NO_CMAKE_FIND_ROOT_PATH)
  if(arg_VALIDATOR)
    list(APPEND search VALIDATOR ${arg_VALIDATOR})
  endif()

  if(${variable}_DIR AND NOT EXISTS ${${variable}_DIR}/${header})
    unset(${variable}_DIR CACHE)
  endif()
  find_path(${search} PATHS /usr/local /usr)
  if(NOT ${variable}_DIR)
    thimble_fetch_from_conda(${arg_CONDA} ${THIMBLE_DEPENDENCY_DIR}/${name})
    find_path(${search} PATHS ${THIMBLE_DEPENDENCY_DIR}/${name} NO_DEFAULT_PATH)
  endif()
  if(NOT ${variable}_DIR)
    message(STATUS "Fetching ${arg_UPSTREAM}")
    # SOURCE_SUBDIR names no folder, so the library's own build is left out.
    FetchContent_Declare(thimble-${name} URL ${arg_UPSTREAM} SOURCE_SUBDIR headers-only DOWNLOAD_EXTRACT_TIMESTAMP OFF)
    FetchContent_MakeAvailable(thimble-${name})
    find_path(${search} PATHS ${thimble-${name}_SOURCE_DIR} NO_DEFAULT_PATH REQUIRED)
  endif()

  # A folder with one link in it keeps the rest of /usr/include out of a cross build.
  set(include ${PROJECT_BINARY_DIR}/headers/${name})
  file(MAKE_DIRECTORY ${include})
  file(CREATE_LINK ${${variable}_DIR} ${include}/${folder} SYMBOLIC)
  add_library(thimble-${name} INTERFACE)
  target_include_directories(thimble-${name} SYSTEM INTERFACE ${include})
  set(${variable}_INCLUDE ${include} PARENT_SCOPE)
endfunction()

thimble_dependency(highway HEADER hwy/highway.h VALIDATOR thimble_check_highway CONDA libhwy=1.4
                   UPSTREAM https://github.com/google/highway/archive/refs/tags/1.4.0.tar.gz)
thimble_dependency(flatbuffers HEADER flatbuffers/flatbuffers.h CONDA flatbuffers
                   UPSTREAM https://github.com/google/flatbuffers/archive/refs/tags/v2.0.8.tar.gz)
thimble_dependency(protozero HEADER protozero/pbf_reader.hpp CONDA protozero
                   UPSTREAM https://github.com/mapbox/protozero/archive/refs/tags/v1.7.1.tar.gz)
thimble_dependency(json HEADER nlohmann/json.hpp CONDA nlohmann_json
                   UPSTREAM https://github.com/nlohmann/json/archive/refs/tags/v3.11.2.tar.gz)
thimble_dependency(stb HEADER stb/stb_image.h CONDA stb
                   UPSTREAM https://github.com/nothings/stb/archive/8b5f1f3.tar.gz)
thimble_dependency(opencl HEADER CL/cl.h CONDA opencl-headers
                   UPSTREAM https://github.com/KhronosGroup/OpenCL-Headers/archive/refs/tags/v2023.02.06.tar.gz)
if(THIMBLE_BUILD_CLI OR THIMBLE_BUILD_TESTS)
  thimble_dependency(cli11 HEADER CLI/CLI.hpp CONDA cli11
                     UPSTREAM https://github.com/CLIUtils/CLI11/archive/refs/tags/v2.1.2.tar.gz)
endif()
if(THIMBLE_BUILD_TESTS)
  thimble_dependency(doctest HEADER doctest/doctest.h CONDA doctest
                     UPSTREAM https://github.com/doctest/doctest/archive/refs/tags/v2.4.9.tar.gz)
endif()
