# Header-only libraries.
find_package(Threads REQUIRED)
find_path(THIMBLE_HIGHWAY_INCLUDE hwy/highway.h REQUIRED)
add_library(thimble-highway INTERFACE)
target_include_directories(thimble-highway SYSTEM INTERFACE ${THIMBLE_HIGHWAY_INCLUDE})
