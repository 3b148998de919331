# Compiles through ccache, if it is installed. Paths are made relative, so that build/release, pip's build and other
# checkouts share their objects.
option(THIMBLE_USE_CCACHE "Compile through ccache if it is installed" OFF)

if(THIMBLE_USE_CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  find_program(THIMBLE_CCACHE ccache)
  if(THIMBLE_CCACHE)
    set(CMAKE_CXX_COMPILER_LAUNCHER env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR} ${THIMBLE_CCACHE})
  endif()
endif()
