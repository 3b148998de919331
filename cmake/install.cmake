# What `cmake --install` lays out. Every path in it is relative, so the prefix can be moved afterwards.
include(CMakePackageConfigHelpers)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/Thimble)

install(TARGETS thimble-shared thimble-static thimble-headers EXPORT ThimbleTargets)
install(DIRECTORY include/thimble TYPE INCLUDE)
# The delegate is built on these, so that it can also be built apart. They are no interface for anything else.
install(DIRECTORY src/base src/ops src/runtime src/graph src/import DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/thimble/internal
        FILES_MATCHING PATTERN *.h PATTERN *.def REGEX "import/(common|onnx|tensorflow|torch|tflite/mappings)$" EXCLUDE)
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/thimble)
if(TARGET thimble-cli)
  install(TARGETS thimble-cli)
endif()

install(EXPORT ThimbleTargets NAMESPACE Thimble:: DESTINATION ${package_dir})
write_basic_package_version_file(ThimbleConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES cmake/ThimbleConfig.cmake ${PROJECT_BINARY_DIR}/ThimbleConfigVersion.cmake DESTINATION ${package_dir})

foreach(folder IN ITEMS LIBDIR INCLUDEDIR)
  file(RELATIVE_PATH pc_${folder} ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_${folder}})
endforeach()
list(TRANSFORM THIMBLE_CXX_LIBRARIES PREPEND -l OUTPUT_VARIABLE pc_private_libraries)
list(APPEND pc_private_libraries ${CMAKE_THREAD_LIBS_INIT})
list(JOIN pc_private_libraries " " pc_private_libraries)
configure_file(cmake/thimble.pc.in thimble.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/thimble.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
