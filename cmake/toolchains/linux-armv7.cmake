# Needs libstdc++-12-dev-armhf-cross. NEON is used only where the CPU turns out to have it.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR arm)
set(triple arm-linux-gnueabihf)
set(cpu_flags "-mfpu=vfpv3-d16")
include(${CMAKE_CURRENT_LIST_DIR}/clang.cmake)
