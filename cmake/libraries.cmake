# libthimble, as Thimble::thimble (shared) and Thimble::thimble-static.
include(GNUInstallDirs)

# What a C program must add when it links the static library.
set(THIMBLE_CXX_LIBRARIES ${CMAKE_CXX_IMPLICIT_LINK_LIBRARIES})
list(REMOVE_ITEM THIMBLE_CXX_LIBRARIES ${CMAKE_C_IMPLICIT_LINK_LIBRARIES})

foreach(kind IN ITEMS static shared)
  string(TOUPPER ${kind} library_type)
  add_library(thimble-${kind} ${library_type} ${THIMBLE_RUNTIME_OBJECTS} $<TARGET_OBJECTS:thimble-compiler>)
  set_target_properties(thimble-${kind} PROPERTIES OUTPUT_NAME thimble LINKER_LANGUAGE CXX)
  target_include_directories(thimble-${kind} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                                    $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  target_link_libraries(thimble-${kind} PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
endforeach()

# For plug-ins and libraries of custom operators, which link to nothing.
add_library(thimble-headers INTERFACE)
set_target_properties(thimble-headers PROPERTIES EXPORT_NAME headers)
target_include_directories(thimble-headers INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                                     $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
add_library(Thimble::headers ALIAS thimble-headers)
add_library(Thimble::thimble ALIAS thimble-shared)
add_library(Thimble::thimble-static ALIAS thimble-static)

foreach(library IN LISTS THIMBLE_CXX_LIBRARIES)
  target_link_libraries(thimble-static INTERFACE $<$<LINK_LANGUAGE:C>:${library}>)
endforeach()

set_target_properties(thimble-shared PROPERTIES EXPORT_NAME thimble VERSION ${PROJECT_VERSION}
                                                SOVERSION ${PROJECT_VERSION_MAJOR})
if(CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF")
  # Hidden visibility alone still exports the standard library's templates.
  set(export_list ${CMAKE_CURRENT_LIST_DIR}/exports.map)
  target_link_options(thimble-shared PRIVATE LINKER:--gc-sections LINKER:--version-script=${export_list})
  set_property(TARGET thimble-shared APPEND PROPERTY LINK_DEPENDS ${export_list})
endif()
