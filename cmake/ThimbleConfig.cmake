# find_package(Thimble) gives Thimble::thimble (shared), Thimble::thimble-static and Thimble::headers.
include(CMakeFindDependencyMacro)
find_dependency(Threads)
include(${CMAKE_CURRENT_LIST_DIR}/ThimbleTargets.cmake)
