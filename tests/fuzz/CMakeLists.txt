# It links only with the flags of the fuzz preset. Other builds know of it so that its source is linted.
add_executable(thimble-fuzz EXCLUDE_FROM_ALL main.cc ../unit/fuzz/mutator.cc ../unit/fuzz/targets.cc)
target_include_directories(thimble-fuzz PRIVATE ../unit)
target_link_libraries(thimble-fuzz PRIVATE thimble-commands thimble-protozero)
target_link_options(thimble-fuzz PRIVATE -fsanitize=fuzzer)
