# Builds with no vendor SDK: libc++'s headers, our own C declarations, and stand-ins for the system's libraries that hold
# only the names in imports/. What a link needs beyond its own objects is the target thimble-system.
set(bare ${CMAKE_CURRENT_LIST_DIR}/bare)
set(headers ${PROJECT_BINARY_DIR}/headers)
set(stubs ${PROJECT_BINARY_DIR}/stubs)

if(platform STREQUAL "windows")
  set(declarations win32.h)
else()
  set(declarations posix.h)
endif()
foreach(header IN ITEMS dirent.h dlfcn.h errno.h fcntl.h malloc.h math.h pthread.h sched.h stdio.h stdlib.h string.h
                        sys/auxv.h sys/mman.h sys/stat.h sys/sysctl.h time.h unistd.h windows.h bits/types/mbstate_t.h)
  file(CONFIGURE OUTPUT ${headers}/${header} CONTENT "#include <${declarations}>\n")
endforeach()
foreach(header IN ITEMS features.h mm_malloc.h)
  file(CONFIGURE OUTPUT ${headers}/${header} CONTENT "")
endforeach()
# As flags, since CMake leaves out a folder that the compiler would search by itself.
add_compile_options(-isystem${bare} -isystem${THIMBLE_LIBCXX} -isystem${headers})
add_compile_options(-nostdlibinc -nostdinc++ -fno-stack-protector)
add_compile_definitions(HWY_NO_LIBCXX)
add_link_options(-nostdlib)

# Sets `libraries`, and imports_LIBRARY for each.
set(list_file ${CMAKE_CURRENT_LIST_DIR}/imports/${platform}.txt)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${list_file})
file(STRINGS ${list_file} lines REGEX "^[^#]")
foreach(line IN LISTS lines)
  string(REPLACE " " ";" names ${line})
  list(POP_FRONT names library)
  list(APPEND libraries ${library})
  list(APPEND imports_${library} ${names})
endforeach()
list(REMOVE_DUPLICATES libraries)

function(stub_android library names)
  list(TRANSFORM names REPLACE ".+" ".globl \\0\n.type \\0, %function\n\\0: nop\n")
  string(JOIN "" text ${names})
  file(CONFIGURE OUTPUT ${stubs}/${library}.s CONTENT "${text}")
  add_custom_command(
    OUTPUT ${stubs}/${library} DEPENDS ${stubs}/${library}.s WORKING_DIRECTORY ${stubs} VERBATIM
    COMMAND ${CMAKE_CXX_COMPILER} --target=${CMAKE_CXX_COMPILER_TARGET} -fuse-ld=lld -nostdlib -shared
            -Wl,-soname,${library} ${library}.s -o ${library})
  set(stub ${stubs}/${library} PARENT_SCOPE)
endfunction()

function(stub_windows library names)
  set(machine i386)
  if(THIMBLE_IS_x86_64)
    set(machine i386:x86-64)
    list(TRANSFORM names REPLACE "@.*" "")
  endif()
  list(JOIN names "\n" text)
  file(GENERATE OUTPUT ${stubs}/${library}.def CONTENT "LIBRARY ${library}\nEXPORTS\n${text}\n")
  add_custom_command(OUTPUT ${stubs}/${library}.a DEPENDS ${stubs}/${library}.def WORKING_DIRECTORY ${stubs} VERBATIM
                     COMMAND ${THIMBLE_DLLTOOL} -k -m ${machine} -d ${library}.def -l ${library}.a)
  set(stub ${stubs}/${library}.a PARENT_SCOPE)
endfunction()

function(stub_ios library names)
  list(JOIN names ", _" text)
  string(REGEX REPLACE "apple-ios[0-9.]*" "ios" slice ${CMAKE_CXX_COMPILER_TARGET})
  file(CONFIGURE OUTPUT ${stubs}/${library}.tbd CONTENT "--- !tapi-tbd
tbd-version: 4
targets: [${slice}]
install-name: /usr/lib/${library}.B.dylib
exports:
  - targets: [${slice}]
    symbols: [dyld_stub_binder, _${text}]
...
")
  set(stub ${stubs}/${library}.tbd PARENT_SCOPE)
endfunction()

foreach(library IN LISTS libraries)
  cmake_language(CALL stub_${platform} ${library} "${imports_${library}}")
  list(APPEND stub_files ${stub})
endforeach()
add_custom_target(thimble-stubs DEPENDS ${stub_files})

# Optimizing for size or using built-ins would have some of the helpers call themselves.
add_library(thimble-helpers OBJECT ${bare}/helpers.cc)
target_compile_options(thimble-helpers PRIVATE -O2 -fno-builtin -fno-lto -ffunction-sections)
add_dependencies(thimble-helpers thimble-stubs)
set(helper_objects $<TARGET_OBJECTS:thimble-helpers>)
target_sources(thimble-system INTERFACE ${helper_objects})
target_link_libraries(thimble-system INTERFACE ${stub_files})
set(start_sources ${bare}/start.cc)
