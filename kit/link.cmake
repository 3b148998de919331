# How each platform's libraries and self-test are linked.
file(STRINGS ../include/thimble/thimble.h exports REGEX "^THIMBLE_API")
list(TRANSFORM exports REPLACE "^[^(]* (thimble_[a-z0-9_]+)[(].*" "\\1")
list(APPEND exports thimble_embedded_model)
set(archive ${out}/lib/libthimble.a)
set_target_properties(thimble PROPERTIES NO_SONAME ON)

function(link_both)
  target_link_options(thimble-system INTERFACE ${ARGN})
endfunction()

# The static library is one object that holds what the shared one does, with no global symbol but the C ABI.
function(link_elf)
  link_both(-s LINKER:--gc-sections,--as-needed,--build-id,-z,defs,-z,relro,-z,now,-z,noexecstack)
  if(platform STREQUAL "android")
    link_both(LINKER:-z,max-page-size=16384)
  endif()
  if(THIMBLE_LIBCXX)
    link_both(LINKER:--pack-dyn-relocs=android,--hash-style=gnu)
  endif()
  file(CONFIGURE OUTPUT exports.map CONTENT "{ global: thimble_*; Java_*; local: *; };\n")
  # The JNI must call its own copy of the C ABI.
  set(shared LINKER:-soname,libthimble.so,--version-script=exports.map,-Bsymbolic-functions)
  target_link_options(thimble PRIVATE ${shared})
  if(aar)
    target_link_options(thimble-aar PRIVATE ${shared})
  endif()
  set_target_properties(thimble-selftest PROPERTIES BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH $ORIGIN/../lib)
  target_link_libraries(thimble-selftest PRIVATE -Lout/lib -lthimble)

  list(TRANSFORM exports PREPEND -u OUTPUT_VARIABLE roots)
  add_custom_command(
    OUTPUT ${archive} DEPENDS thimble COMMAND_EXPAND_LISTS VERBATIM
    COMMAND ${CMAKE_LINKER} -r --gc-sections --force-group-allocation ${roots} -o thimble.o
            "$<FILTER:${objects};${helper_objects},INCLUDE,[.]o$>"
    COMMAND ${CMAKE_OBJCOPY} --remove-section=.llvm_addrsig --wildcard --keep-global-symbol=thimble_* thimble.o
    COMMAND ${CMAKE_AR} rcs ${archive} thimble.o)
  add_custom_target(thimble-archive ALL DEPENDS ${archive})
endfunction()

function(link_windows)
  link_both(-s -static LINKER:--gc-sections,--no-insert-timestamp)
  set_target_properties(thimble PROPERTIES PREFIX "" SUFFIX .dll RUNTIME_OUTPUT_DIRECTORY ${out}/lib)
  set_target_properties(thimble-selftest PROPERTIES SUFFIX .exe)
  target_link_options(thimble PRIVATE LINKER:--out-implib,out/lib/thimble.lib
                      $<$<BOOL:${app_container}>:LINKER:--appcontainer>)
  if(jni)
    # On x86 a JVM looks for _NAME@BYTES and then for NAME, but never for MinGW's NAME@BYTES.
    target_link_options(thimble PRIVATE LINKER:--kill-at)
  endif()
  if(THIMBLE_LIBCXX)
    # There is nothing to construct or destroy.
    target_link_options(thimble PRIVATE LINKER:-Xlink=-noentry,--entry=)
  endif()
  target_link_libraries(thimble-selftest PRIVATE -Lout/lib -l:thimble.lib)
  # Windows looks for a DLL beside the program.
  add_custom_command(OUTPUT ${out}/bin/thimble.dll DEPENDS thimble VERBATIM
                     COMMAND ${CMAKE_COMMAND} -E copy $<TARGET_FILE:thimble> ${out}/bin)
  add_custom_target(thimble-copy ALL DEPENDS ${out}/bin/thimble.dll)
endfunction()

# The product is the static library. The dynamic one is linked for its object, and to prove that all imports exist.
function(link_apple)
  link_both(-flto LINKER:-dead_strip)
  set_target_properties(thimble PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  # Unless there is a file of that name, lld makes a folder.
  add_custom_command(TARGET thimble PRE_LINK COMMAND ${CMAKE_COMMAND} -E touch thimble.o)
  target_link_options(thimble PRIVATE LINKER:-exported_symbol,_thimble_*,-object_path_lto,thimble.o)
  add_custom_command(OUTPUT ${archive} DEPENDS thimble VERBATIM
                     COMMAND ${CMAKE_COMMAND} -E make_directory ${out}/lib
                     COMMAND ${CMAKE_AR} rcs ${archive} thimble.o $<TARGET_OBJECTS:thimble-embedded>)
  add_custom_target(thimble-archive DEPENDS ${archive})
  add_dependencies(thimble-selftest thimble-archive)
  target_link_libraries(thimble-selftest PRIVATE ${archive})
  set_target_properties(thimble-selftest PROPERTIES MACOSX_BUNDLE OFF)
endfunction()

add_dependencies(thimble-selftest thimble)
if(THIMBLE_LLD)
  link_both(-fuse-ld=lld -nostdlib++ LINKER:--icf=all)
endif()
if(platform STREQUAL "windows")
  link_windows()
elseif(platform STREQUAL "ios")
  link_apple()
else()
  link_elf()
endif()
