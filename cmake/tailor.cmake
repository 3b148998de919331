# `thimble tailor`, as the library thimble-tailor.
file(GLOB tailor_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/tailor/*.cc)
add_library(thimble-tailor STATIC EXCLUDE_FROM_ALL ${tailor_sources})
target_link_libraries(thimble-tailor PRIVATE thimble-internal thimble-static)
