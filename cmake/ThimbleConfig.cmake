# find_package(Thimble) gives Thimble::thimble (shared) and Thimble::thimble-static.
include(CMakeFindDependencyMacro)
find_dependency(Threads)
include(${CMAKE_CURRENT_LIST_DIR}/ThimbleTargets.cmake)
