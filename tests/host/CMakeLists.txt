# What Thimble does to the process that it lives in. These are programs of their own, since one takes over the
# allocator, and the other is built with ThreadSanitizer.
add_executable(thimble-memory-tests allocations.cc failure_test.cc memory_test.cc ../unit/api/models.cc ../unit/main.cc)
target_link_libraries(thimble-memory-tests PRIVATE thimble-test-support)
target_link_options(thimble-memory-tests PRIVATE LINKER:--wrap=posix_memalign,--wrap=free)
add_test(NAME unit/memory COMMAND thimble-memory-tests WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})

# The kernels are one source, so one instruction set shows their races. The others are never called, and GNU ld
# lets them be left out.
list(GET THIMBLE_ISAS 0 isa)
add_executable(thimble-thread-tests EXCLUDE_FROM_ALL threads_test.cc ${PROJECT_SOURCE_DIR}/kit/no_importers.cc
               $<TARGET_OBJECTS:thimble-runtime> $<TARGET_OBJECTS:thimble-kernels-${isa}>)
target_compile_definitions(thimble-thread-tests PRIVATE THIMBLE_TESTED_ISA="${isa}")
target_link_libraries(thimble-thread-tests PRIVATE thimble-internal thimble-doctest Threads::Threads ${CMAKE_DL_LIBS})
target_link_options(thimble-thread-tests PRIVATE -no-pie -fuse-ld=bfd LINKER:--unresolved-symbols=ignore-all)
