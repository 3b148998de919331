# libthimble_jni: the whole of libthimble and the JNI in one library, which the desktop jar holds. It needs no JDK.
add_library(thimble-jni SHARED jni/native.cc ${THIMBLE_RUNTIME_OBJECTS} $<TARGET_OBJECTS:thimble-compiler>)
set_target_properties(thimble-jni PROPERTIES OUTPUT_NAME thimble_jni EXCLUDE_FROM_ALL ON)
target_compile_definitions(thimble-jni PRIVATE THIMBLE_EXPORTS)
target_link_libraries(thimble-jni PRIVATE thimble-internal Threads::Threads ${CMAKE_DL_LIBS})
if(CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF")
  # With the C ABI kept local, another libthimble in the process cannot take its place.
  file(CONFIGURE OUTPUT exports.map CONTENT "{ global: Java_*; local: *; };\n")
  target_link_options(thimble-jni PRIVATE LINKER:--gc-sections
                      LINKER:--version-script=${CMAKE_CURRENT_BINARY_DIR}/exports.map)
endif()
