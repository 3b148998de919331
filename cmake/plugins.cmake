# The folders that plug-ins are looked for in.
set(THIMBLE_BACKEND_PATHS "" CACHE STRING "Absolute folders of plug-ins, with colons between (on Windows, semicolons)")

# Sets `definition` to what src/backends/plugin/built_in_folders.cc is compiled with.
function(thimble_define_folders paths)
  if(NOT WIN32)
    string(REPLACE ":" ";" paths "${paths}")
  endif()
  set(literals "")
  foreach(path IN LISTS paths)
    # Escaped, so that any path stays text.
    string(HEX "${path}" bytes)
    string(REGEX REPLACE ".." "\\\\x\\0" bytes "${bytes}")
    if(bytes)
      string(APPEND literals "\"${bytes}\",")
    endif()
  endforeach()
  set(definition "THIMBLE_BACKEND_FOLDERS=${literals}" PARENT_SCOPE)
endfunction()

thimble_define_folders("${THIMBLE_BACKEND_PATHS}")
set_source_files_properties(src/backends/plugin/built_in_folders.cc PROPERTIES COMPILE_DEFINITIONS "${definition}"
                            SKIP_PRECOMPILE_HEADERS ON)
