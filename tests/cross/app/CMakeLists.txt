# An app that uses a tailored library's CMake package.
cmake_minimum_required(VERSION 3.16)
project(App C)
find_package(Thimble REQUIRED)
add_executable(client client.c)
target_link_libraries(client PRIVATE ${LIBRARY})
